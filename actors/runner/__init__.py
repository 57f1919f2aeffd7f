"""The runner: runs one member in a borrowed tab, and checks its answer."""

from tabwright.actors.runner.actor import Runner

__all__ = ["Runner"]
