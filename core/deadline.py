"""The time that the current task has left, and when to stop waiting."""

import anyio


def time_left() -> float:
    """Seconds until the nearest deadline, which in a handler is that of its message."""
    return max(0, anyio.current_effective_deadline() - anyio.current_time())


class Patience:
    """For a loop that looks for a change, and gives up only on a look that began too late.

    On a busy machine one look can take all the time, and show how things were before it.
    """

    def __init__(self) -> None:
        self._began, self._was_late = anyio.current_time(), False

    def has_run_out(self, seconds: float) -> bool:
        """Ask once after each look that failed."""
        was_late, self._was_late = self._was_late, anyio.current_time() - self._began > seconds
        return was_late and self._was_late
