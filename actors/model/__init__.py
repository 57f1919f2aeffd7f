"""The model: the host's own callable, or a provider's SDK. It runs only if one is set."""

from tabwright.actors.model.actor import ModelActor

__all__ = ["ModelActor"]
