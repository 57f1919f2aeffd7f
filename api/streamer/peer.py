"""The WebRTC peer. aiortc runs on asyncio, and this module wraps it for trio."""

import asyncio
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import aioice.ice
import aiortc
import msgspec
import trio
from aiortc.codecs import vpx
from aiortc.sdp import candidate_from_sdp

from tabwright.actors.runtime.bridge import AsyncioThread
from tabwright.core.errors import CommandError
from tabwright.core.settings import IceServer
from tabwright.messages.streams import Candidate
from tabwright.messages.tab_commands import Reply
from tabwright.streamer.track import PageTrack

INPUT_QUEUED = 10_000

# A browser hides its addresses behind mDNS `.local` names. Its connectivity checks reach us anyway,
# so those candidates are dropped. So is `end-of-candidates`, which would end the wait for them.
_HIDDEN = re.compile(r"^(a=)?(candidate:.* \S+\.local .*|end-of-candidates\s*)$\n?", re.MULTILINE)


@cache
def tune(addresses: tuple[str, ...]) -> None:
    """Patch aiortc, which has no options for these. Nothing else in this process uses it."""
    found = aioice.ice.get_host_addresses
    # aioice leaves out loopback, which is all that a machine without a network has.
    aioice.ice.get_host_addresses = lambda use_ipv4, use_ipv6: (
        list(addresses) or ["127.0.0.1", *found(use_ipv4, use_ipv6)]
    )
    # The default rates suit faces. Small print needs more, and the viewer's estimate still caps it.
    vpx.DEFAULT_BITRATE, vpx.MIN_BITRATE, vpx.MAX_BITRATE = 3_000_000, 1_000_000, 6_000_000


class Peer:
    def __init__(self, loop: AsyncioThread) -> None:
        self._loop, self._trio = loop, trio.lowlevel.current_trio_token()
        self._arrive, self._arrived = trio.open_memory_channel[bytes](INPUT_QUEUED)
        self._track = PageTrack()
        self._connection: aiortc.RTCPeerConnection | None = None
        self._channel: aiortc.RTCDataChannel | None = None
        self._unsent: list[dict[str, Any]] = []

    def show(self, jpeg: bytes) -> None:
        self._loop.loop.call_soon_threadsafe(self._track.show, jpeg)

    def tell(self, notice: dict[str, Any]) -> None:
        self._loop.loop.call_soon_threadsafe(self._tell, notice)

    async def receive(self) -> bytes | None:
        """The viewer's next message. None once it has gone."""
        return await anext(self._arrived, None)

    async def offer(self, ice: Sequence[IceServer]) -> Reply:
        return await self._loop.run(self._offer(ice))

    async def accept(self, sdp: str, candidates: Sequence[Candidate]) -> None:
        await self._loop.run(self._accept(sdp, candidates))

    async def close(self, reason: str) -> None:
        await self._loop.run(self._close(reason))

    async def _offer(self, ice: Sequence[IceServer]) -> Reply:
        # An empty list, since None would mean a public STUN server.
        servers = [aiortc.RTCIceServer(**msgspec.structs.asdict(server)) for server in ice]
        self._connection = connection = aiortc.RTCPeerConnection(
            aiortc.RTCConfiguration(servers, bundlePolicy=aiortc.RTCBundlePolicy.MAX_BUNDLE)
        )
        try:
            video = connection.addTransceiver(self._track, "sendonly")
        except ValueError as error:
            hint = "Write one as stun:HOST:PORT or turn:HOST:PORT."
            raise CommandError("invalid_settings", f"`ice_servers`: {error}", hint) from None
        codecs = aiortc.RTCRtpSender.getCapabilities("video").codecs
        video.setCodecPreferences([c for c in codecs if c.mimeType in ("video/VP8", "video/rtx")])
        self._channel = channel = connection.createDataChannel("input")
        channel.on("message", lambda message: self._to_trio(message))
        channel.on("close", lambda: self._to_trio(None))
        channel.on("open", self._flush)
        await connection.setLocalDescription(await connection.createOffer())
        sdp = connection.localDescription.sdp
        if not (found := dict.fromkeys(re.findall(r"^a=(candidate:.*?)\r?$", sdp, re.MULTILINE))):
            message = "None of `stream_addresses` is an address of this machine."
            raise CommandError("invalid_settings", message, "Correct it, or leave it out.")
        return {
            "offer_sdp": sdp,
            "candidates": [{"candidate": c, "sdpMLineIndex": 0} for c in found],
        }

    async def _accept(self, sdp: str, candidates: Sequence[Candidate]) -> None:
        assert self._connection
        try:
            answer = aiortc.RTCSessionDescription(_HIDDEN.sub("", sdp), "answer")
            await self._connection.setRemoteDescription(answer)
            for given in candidates:
                if text := _HIDDEN.sub("", given.candidate).partition(":")[2]:
                    candidate = candidate_from_sdp(text)
                    candidate.sdpMLineIndex = given.line or 0
                    await self._connection.addIceCandidate(candidate)
        except Exception as error:  # aiortc's parser raises all kinds of exception
            message = f"The answer cannot be used: {error or type(error).__name__}"
            raise CommandError("invalid_params", message, "Start a new stream.") from None

    async def _close(self, reason: str) -> None:
        if self._channel and self._channel.readyState == "open":
            self._tell({"type": "closed", "reason": reason})
            await asyncio.sleep(0.1)  # closing would drop it unsent
        self._track.stop()
        if self._connection:
            await self._connection.close()

    def _tell(self, notice: dict[str, Any]) -> None:
        self._unsent = [*self._unsent[-20:], notice]
        self._flush()

    def _flush(self) -> None:
        while self._unsent and self._channel and self._channel.readyState == "open":
            self._channel.send(json.dumps(self._unsent.pop(0)))

    def _to_trio(self, message: object) -> None:
        def deliver() -> None:
            if message is None:
                self._arrive.close()
            elif isinstance(message, bytes):
                with suppress(trio.WouldBlock, trio.ClosedResourceError):
                    self._arrive.send_nowait(message)

        with suppress(trio.RunFinishedError):
            self._trio.run_sync_soon(deliver)
