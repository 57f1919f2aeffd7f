"""The distiller: makes a member of what an explorer found, and saves it once it has proved itself."""

from tabwright.actors.distiller.actor import Distiller

__all__ = ["Distiller"]
