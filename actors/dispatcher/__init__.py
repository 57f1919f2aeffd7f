"""The dispatcher: takes each request through its stages. `pipeline` is the place to start."""

from tabwright.actors.dispatcher.actor import Dispatcher

__all__ = ["Dispatcher"]
