"""The streamer's watchdog, and its reading of input messages."""

import json
import math

import anyio
import anyio.lowlevel
import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st

import tabwright
from tabwright.core import extras
from tabwright.streamer import stream
from tabwright.streamer.input_events import PING, command_of


class Viewer:
    """Stands in for the peer and the screen, so that minutes pass on a mock clock."""

    size = (100, 100)

    def __init__(self):
        self.send, self._sent = trio.open_memory_channel(math.inf)
        self.ended = None

    async def receive(self):
        return await self._sent.receive()

    async def offer(self, ice):
        return {}

    async def close(self, reason):
        self.ended = (reason, anyio.current_time())

    def show(self, jpeg): ...

    def tell(self, news): ...


async def test_the_watchdog_ends_a_stream_45_s_after_its_last_ping(
    nursery, autojump_clock, monkeypatch
):
    monkeypatch.setattr(stream.Screen, "show", lambda *_: anyio.lowlevel.checkpoint())
    viewer = Viewer()
    streamer = stream.Streamer(nursery, lambda: viewer)
    await streamer.command("connect", {"cdpUrl": "ws://127.0.0.1:1/"})
    for message in (PING, PING, PING, b'\x04{"text": "input is no ping"}'):
        await anyio.sleep(40)
        await viewer.send.send(message)
    await anyio.sleep(1000)
    assert viewer.ended == ("inactive", 3 * 40 + 45)
    with pytest.raises(tabwright.CommandError, match="has ended"):
        await streamer.command("switch", {"cdpUrl": "ws://127.0.0.1:1/"})


VALUES = st.one_of(st.floats(), st.integers(), st.text(max_size=3), st.sampled_from(["down", "up"]))
KEYS = st.sampled_from(["type", "x", "y", "dx", "key", "text", "modifiers", "count"])


@given(
    st.integers(0, 9),
    st.binary(max_size=9) | st.dictionaries(KEYS, VALUES).map(lambda d: json.dumps(d).encode()),
)
def test_any_message_gives_input_within_the_page_or_nothing(opcode, body):
    if command := command_of(bytes([opcode]) + body, (800, 600)):
        method, params = command
        assert method.startswith("Input.")
        assert 0 <= params.get("x", 0) <= 800
        json.dumps(params, allow_nan=False, ensure_ascii=False).encode()


async def test_a_missing_extra_names_the_install_command(visit, engine, monkeypatch):
    tab = await visit("<h1>Hi</h1>")
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(tabwright.CommandError) as refusal:
        await engine.command("stream.start", tab=tab.id)
    assert "pip install '.[view]'" in refusal.value.hint
