"""Tells when a page's console messages and errors have become a flood."""

import math
from dataclasses import dataclass

NOISY = ("Runtime.consoleAPICalled", "Runtime.exceptionThrown")

BURST = 5000
BURST_MS = 10_000
"""`BURST` messages within this time, by the page's clock, are a flood."""
ENDLESS_AFTER = 15_000
"""This many, logged after the command to mute the page was sent, mean an endless loop, in which
the page never handles it. A page logs faster than the browser sends, and other tabs' replies wait
behind the difference, so a higher limit stalls them for longer."""


@dataclass
class FloodMeter:
    known_through: float = 0
    """Messages up to this time are repeats: on unmuting, the browser resends its last 1000."""
    newest: float = 0
    _began: float = 0
    _count: int = 0
    _clock_offset: float = math.inf
    """Our clock minus the page's, from the message that waited least."""
    _muted_at: float = math.inf
    _since_muted: int = 0

    def admits(self, at: float, now: float) -> bool:
        """Counts a message logged `at` and received `now`, in ms. False for a repeated one."""
        if at <= self.known_through:
            return False
        self._clock_offset = min(self._clock_offset, now - at)
        self._since_muted += at > self._muted_at
        if not self.muted and at - self._began > BURST_MS:
            self._began, self._count = at, 0
        self.newest, self._count = at, self._count + 1
        return True

    def mute(self, now: float) -> None:
        self._muted_at = now - self._clock_offset

    @property
    def muted(self) -> bool:
        return self._muted_at < math.inf

    @property
    def is_flood(self) -> bool:
        return self._count >= BURST

    @property
    def is_endless(self) -> bool:
        return self._since_muted >= ENDLESS_AFTER
