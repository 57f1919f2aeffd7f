"""The registry: the library's only writer. It matches requests to members and counts their runs."""

from tabwright.actors.registry.actor import Registry

__all__ = ["Registry"]
