"""The explorer: finds the way to a page's records, and learns rules that read them."""

from tabwright.actors.explorer.actor import Explorer

__all__ = ["Explorer"]
