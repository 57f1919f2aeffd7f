"""Tells when a page's console messages and errors have become a flood."""

from dataclasses import dataclass

NOISY = ("Runtime.consoleAPICalled", "Runtime.exceptionThrown")

BURST = 5000
BURST_MS = 10_000
"""`BURST` messages within this time, by the page's clock, are a flood."""
ENDLESS_AFTER = 100_000
"""This many more mean an endless loop, in which the page never handles the command to mute it."""


@dataclass
class FloodMeter:
    known_through: float = 0
    """Messages up to this time are repeats: on unmuting, the browser resends its last 1000."""
    newest: float = 0
    muted: bool = False
    _began: float = 0
    _count: int = 0

    def admits(self, at: float) -> bool:
        """Counts a message. False for one that has been seen before."""
        if at <= self.known_through:
            return False
        if not self.muted and at - self._began > BURST_MS:
            self._began, self._count = at, 0
        self.newest, self._count = at, self._count + 1
        return True

    @property
    def is_flood(self) -> bool:
        return self._count >= BURST

    @property
    def is_endless(self) -> bool:
        return self._count >= BURST + ENDLESS_AFTER
