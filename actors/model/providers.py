"""Wraps the official SDKs in the `Model` callable that a host could also supply."""

import importlib
import os
from contextlib import AsyncExitStack
from functools import partial
from typing import Any

from anyio import to_thread

from tabwright.actors.model import anthropic_messages, openai_chat, openai_responses
from tabwright.core.errors import CommandError
from tabwright.core.settings import Settings
from tabwright.messages.model import Model

_APIS = {
    "anthropic": anthropic_messages.ask,
    "openai-chat": openai_chat.ask,
    "openai-responses": openai_responses.ask,
}


async def connect(settings: Settings, clients: AsyncExitStack) -> Model:
    prefix, _, name = (settings.model or "").partition(":")
    provider = prefix.partition("-")[0]
    try:
        sdk = await to_thread.run_sync(importlib.import_module, provider)
    except ImportError:
        raise CommandError(
            "needs_model",
            f"The model {settings.model} needs the {provider} package.",
            f"In tabwright's folder, run: pip install '.[{provider}]'",
        ) from None
    options: dict[str, Any] = {
        "base_url": settings.model_base_url,
        "timeout": settings.model_seconds,
    }
    variable = provider.upper()
    if (settings.model_base_url or os.environ.get(f"{variable}_BASE_URL")) and not (
        os.environ.get(f"{variable}_API_KEY") or os.environ.get(f"{variable}_AUTH_TOKEN")
    ):
        options["api_key"] = "none"  # a local server needs no key, but the SDKs insist on one
    client = (sdk.AsyncOpenAI if provider == "openai" else sdk.AsyncAnthropic)(**options)
    clients.push_async_callback(client.close)
    return partial(_APIS[api_of(prefix, client.base_url.host)], client, name)


def api_of(prefix: str, host: str) -> str:
    """OpenAI's reasoning models take tools only by Responses, which many other servers lack."""
    if prefix != "openai":
        return prefix
    is_openai = f".{host}".endswith((".api.openai.com", ".openai.azure.com"))
    return "openai-responses" if is_openai else "openai-chat"
