"""A page's pictures as a video track. It lives on the asyncio loop."""

import asyncio
import time
from contextlib import suppress

import av
from aiortc import MediaStreamTrack
from aiortc.mediastreams import VIDEO_CLOCK_RATE, VIDEO_TIME_BASE, MediaStreamError

SHARPENING_FRAMES = 12
"""A picture that has stopped changing is sent a few times more, and the encoder refines it."""
SHARPENING_SECONDS = 0.08
IDLE_SECONDS = 1
"""A still picture is resent this often, or a viewer that lost a packet would wait for ever."""


class PageTrack(MediaStreamTrack):
    kind = "video"

    def __init__(self) -> None:
        super().__init__()
        self._jpeg, self._repeats = b"", 0
        self._changed = asyncio.Event()
        self._frame: av.VideoFrame | None = None
        self._began = time.monotonic()

    def show(self, jpeg: bytes) -> None:
        """Only the latest is kept, so a slow encoder skips pictures and never lags."""
        if jpeg != self._jpeg:
            self._jpeg = jpeg
            self._changed.set()

    async def recv(self) -> av.VideoFrame:
        while self.readyState == "live":
            with suppress(TimeoutError):
                is_sharp = self._repeats >= SHARPENING_FRAMES
                async with asyncio.timeout(IDLE_SECONDS if is_sharp else SHARPENING_SECONDS):
                    await self._changed.wait()
            self._repeats += 1
            if self._changed.is_set():
                self._changed.clear()
                with suppress(av.FFmpegError, IndexError):
                    self._frame, self._repeats = await asyncio.to_thread(_decoded, self._jpeg), 0
            if frame := self._frame:
                frame.pts = int((time.monotonic() - self._began) * VIDEO_CLOCK_RATE)
                frame.time_base = VIDEO_TIME_BASE
                # JPEGs are key frames, and the encoder would make each a key frame too.
                frame.pict_type = av.video.frame.PictureType.NONE
                return frame
        raise MediaStreamError


def _decoded(jpeg: bytes) -> av.VideoFrame:
    frame = av.CodecContext.create("mjpeg", "r").decode(av.Packet(jpeg))[0]
    assert isinstance(frame, av.VideoFrame)
    return frame.reformat(format="yuv420p", src_color_range="JPEG", dst_color_range="MPEG")
