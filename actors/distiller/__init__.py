"""The distiller: makes a member of what an explorer found, proves it, and saves it."""

from tabwright.actors.distiller.actor import Distiller

__all__ = ["Distiller"]
