"""The explorer: works one page out, from example records."""

from tabwright.actors.explorer.actor import Explorer

__all__ = ["Explorer"]
