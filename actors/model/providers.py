"""Wraps the official SDKs in the `Model` callable that a host could also supply."""

import importlib
import os
from contextlib import AsyncExitStack
from functools import partial
from typing import Any

import msgspec
from anyio import to_thread

from tabwright.core.errors import CommandError
from tabwright.core.settings import Settings
from tabwright.messages.model import Model

REPLY_TOKENS = 8192

Json = dict[str, Any]


async def connect(settings: Settings, clients: AsyncExitStack) -> Model:
    provider, _, name = (settings.model or "").partition(":")
    try:
        sdk = await to_thread.run_sync(importlib.import_module, provider)
    except ImportError:
        raise CommandError(
            "needs_model",
            f"The model {settings.model} needs the {provider} package.",
            f"Run `pip install 'tabwright[{provider}]'`.",
        ) from None
    options: Json = {"base_url": settings.model_base_url, "timeout": settings.model_seconds}
    variable = provider.upper()
    if (settings.model_base_url or os.environ.get(f"{variable}_BASE_URL")) and not (
        os.environ.get(f"{variable}_API_KEY") or os.environ.get(f"{variable}_AUTH_TOKEN")
    ):
        options["api_key"] = "none"  # a local server needs no key, but the SDKs insist on one
    client = (sdk.AsyncOpenAI if provider == "openai" else sdk.AsyncAnthropic)(**options)
    clients.push_async_callback(client.close)
    return partial(_ask_openai if provider == "openai" else _ask_anthropic, client, name)


async def _ask_openai(client: Any, name: str, messages: list[Json], tools: list[Json]) -> object:
    reply = await client.chat.completions.create(model=name, messages=messages, tools=tools)
    return getattr((getattr(reply, "choices", None) or [None])[0], "message", None)


async def _ask_anthropic(client: Any, name: str, messages: list[Json], tools: list[Json]) -> object:
    system, *rest = messages
    turns: list[Json] = []
    for message in rest:
        role = "assistant" if message["role"] == "assistant" else "user"
        if not turns or turns[-1]["role"] != role:
            turns.append({"role": role, "content": []})
        turns[-1]["content"] += _blocks(message)
    reply = await client.messages.create(
        model=name,
        max_tokens=REPLY_TOKENS,
        system=system["content"],
        messages=turns,
        tools=[
            {"name": f["name"], "description": f["description"], "input_schema": f["parameters"]}
            for f in (tool["function"] for tool in tools)
        ],
    )
    blocks = getattr(reply, "content", None) or []
    return {
        "content": "".join(block.text for block in blocks if block.type == "text"),
        "tool_calls": [
            {"id": block.id, "function": {"name": block.name, "arguments": block.input}}
            for block in blocks
            if block.type == "tool_use"
        ],
    }


def _blocks(message: Json) -> list[Json]:
    content = message["content"]
    if message["role"] == "tool":
        return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": content}]
    if isinstance(content, list):
        pictures = (part["image_url"]["url"].partition(",")[2] for part in content)
        source = {"type": "base64", "media_type": "image/png"}
        return [{"type": "image", "source": source | {"data": data}} for data in pictures]
    blocks: list[Json] = [{"type": "text", "text": content}] if content else []
    for call in message.get("tool_calls", ()):
        use = {"type": "tool_use", "id": call["id"], "name": call["function"]["name"]}
        blocks.append(use | {"input": _input(call["function"]["arguments"])})
    return blocks


def _input(arguments: str) -> Json:
    try:
        return msgspec.json.decode(arguments, type=Json)
    except msgspec.MsgspecError:
        return {}
