"""The pacer: one pace for each site, and a pause for everyone when the site objects."""

from tabwright.actors.pacer.actor import Pacer

__all__ = ["Pacer"]
