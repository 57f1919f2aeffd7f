"""The pacer: spaces out the requests to each site, and pauses them when the site objects."""

from tabwright.actors.pacer.actor import Pacer

__all__ = ["Pacer"]
