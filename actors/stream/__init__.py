"""The stream actor: it manages the streamer, a child process that sends a tab's video."""

from tabwright.actors.stream.actor import StreamActor

__all__ = ["StreamActor"]
