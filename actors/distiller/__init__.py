"""The distiller: turns an explorer's finding into a member, self-tests it, and saves it."""

from tabwright.actors.distiller.actor import Distiller

__all__ = ["Distiller"]
