"""Who makes the calls of a batch or a crawl: this machine's daemon, or a fleet."""

import os
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from tabwright.bulk.retries import LocalRetrier, Retrier
from tabwright.bulk.state_file import StateFile
from tabwright.cli.output.terminal_text import print_note
from tabwright.core.settings import MOST_AT_ONCE, Settings
from tabwright.daemon_client.async_client import DaemonClient


def daemon_for(kind: str, settings: Settings, flags: dict[str, Any]) -> DaemonClient:
    name = os.fsencode(os.path.basename(os.path.abspath(flags["out"]))).decode(errors="replace")
    return DaemonClient(settings.home, {"id": secrets.token_hex(4), "kind": kind, "name": name})


@asynccontextmanager
async def opened(
    state: StateFile, daemon: DaemonClient, settings: Settings, flags: dict[str, Any]
) -> AsyncIterator[tuple[Retrier, int, str | None]]:
    """With the calls to make at once, and what identifies a fleet's member store."""
    if "nats" not in flags:
        retrier = LocalRetrier(daemon.command, flags["retries"])
        yield retrier, flags.get("concurrency") or settings.max_tabs, None
        return
    from tabwright.fleet.submitter import open_submitter

    async with open_submitter(
        settings, flags.get("label", ""), flags["retries"], print_note
    ) as submitter:
        if earlier := state.fact("queued"):
            await submitter.withdraw_earlier(earlier)
        state.note("queued", submitter.subject)
        yield submitter, flags.get("concurrency") or MOST_AT_ONCE, submitter.store
