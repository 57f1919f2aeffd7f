"""The dispatcher: takes each request along its path. Resolve, run; on a miss explore, distill."""

from tabwright.actors.dispatcher.actor import Dispatcher

__all__ = ["Dispatcher"]
