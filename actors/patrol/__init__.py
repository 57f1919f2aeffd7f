"""The patrol: checks the library's health, and runs members to find faults before a user does."""

from tabwright.actors.patrol.actor import PatrolActor

__all__ = ["PatrolActor"]
