"""The time that the current task has left."""

import anyio


def time_left() -> float:
    """Seconds until the nearest deadline, which in a handler is that of its message."""
    return max(0, anyio.current_effective_deadline() - anyio.current_time())
