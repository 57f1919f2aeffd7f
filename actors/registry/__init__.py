"""The registry: the library's only writer. It matches requests to members and keeps their score."""

from tabwright.actors.registry.actor import Registry

__all__ = ["Registry"]
