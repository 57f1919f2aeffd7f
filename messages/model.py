"""Messages for the model. A conversation has the form of OpenAI's chat completions."""

from collections.abc import Awaitable, Callable
from typing import Any

from tabwright.messages.base import Message, Value

Model = Callable[[list[dict[str, Any]], list[dict[str, Any]]], Awaitable[Any]]
"""Takes the messages and the tools, and gives the assistant's next message."""


class ToolCall(Value, frozen=True):
    id: str
    name: str
    arguments: str


class Turn(Value, frozen=True):
    """A model's reply. A reply that could not be understood has no calls."""

    calls: tuple[ToolCall, ...]
    message: dict[str, Any]
    """As it is to stand in the conversation."""


class Consult(Message[Turn], frozen=True):
    messages: tuple[dict[str, Any], ...]
    tools: tuple[dict[str, Any], ...]
