"""Runs the watches."""

from tabwright.actors.watcher.actor import Watcher

__all__ = ["Watcher"]
