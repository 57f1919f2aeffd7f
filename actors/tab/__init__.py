"""A tab: one page, its events, and the scripts that run in it."""

from tabwright.actors.tab.actor import TabActor

__all__ = ["TabActor"]
