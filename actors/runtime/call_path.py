"""The actors that one call's messages have reached."""

from dataclasses import dataclass
from time import perf_counter


@dataclass(slots=True)
class RoleTimer:
    """One role. Asks that overlap are timed once, so that no role takes longer than the call."""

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
        """Also of asks that are still open, as they are when a call is cancelled."""
        return round((self._seconds + (perf_counter() - self._since if self._asks else 0)) * 1000)


class CallPath:
    def __init__(self) -> None:
        self._stops: dict[str, RoleTimer] = {}

    def reach(self, address: str) -> RoleTimer:
        """Count a message. To time the wait for its answer, enter what this returns."""
        role = address.partition("/")[0]
        if (stop := self._stops.get(role)) is None:
            stop = self._stops[role] = RoleTimer()
        stop.messages += 1
        return stop

    def path(self) -> list[dict[str, object]]:
        """In order of first contact."""
        return [
            {"actor": role, "messages": stop.messages, "ms": stop.ms}
            for role, stop in self._stops.items()
        ]
