"""The actors that one call's messages have reached."""

from dataclasses import dataclass
from time import perf_counter


@dataclass(slots=True)
class RoleTimer:
    """Times the asks to one role. Overlaps count once, so no role takes longer than the call."""

    messages: int = 0
    _asks: int = 0
    _since: float = 0
    _seconds: float = 0

    def __enter__(self) -> None:
        if not self._asks:
            self._since = perf_counter()
        self._asks += 1

    def __exit__(self, *_: object) -> None:
        self._asks -= 1
        if not self._asks:
            self._seconds += perf_counter() - self._since

    @property
    def ms(self) -> int:
        """Includes asks that are still open, as they are when a call is cancelled."""
        return round((self._seconds + (perf_counter() - self._since if self._asks else 0)) * 1000)


class CallPath:
    def __init__(self) -> None:
        self._timers: dict[str, RoleTimer] = {}

    def reach(self, address: str) -> RoleTimer:
        """Count a message. To time the wait for its answer, enter what this returns."""
        role = address.partition("/")[0]
        if (timer := self._timers.get(role)) is None:
            timer = self._timers[role] = RoleTimer()
        timer.messages += 1
        return timer

    def path(self) -> list[dict[str, object]]:
        """Each role's message count and time, in order of first contact."""
        return [
            {"actor": role, "messages": timer.messages, "ms": timer.ms}
            for role, timer in self._timers.items()
        ]
