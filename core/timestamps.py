"""How a moment is written in replies."""

from datetime import UTC, datetime


def timestamp(seconds: float) -> str:
    """Seconds since the epoch, as ISO 8601 in UTC."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
