"""The stream actor: it keeps the streamer, a child process that sends a tab's video."""

from tabwright.actors.stream.actor import StreamActor

__all__ = ["StreamActor"]
