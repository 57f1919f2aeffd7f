"""The patrol: the library's health, and canary runs that meet a fault before a user does."""

from tabwright.actors.patrol.actor import PatrolActor

__all__ = ["PatrolActor"]
