"""A bounded buffer that is read by cursor."""

from collections import deque
from typing import Generic, TypeVar

ItemT = TypeVar("ItemT")


class Ring(Generic[ItemT]):
    """Keeps the newest items, each under its `seq`, and counts those that it dropped."""

    def __init__(self, size: int) -> None:
        self._items: deque[tuple[int, ItemT]] = deque(maxlen=size)
        self.dropped = 0
        self.dropped_through = 0
        """The `seq` of the newest item that was dropped."""

    def add(self, seq: int, item: ItemT) -> None:
        if len(self._items) == self._items.maxlen:
            self.dropped += 1
            self.dropped_through = self._items[0][0]
        self._items.append((seq, item))

    def since(self, cursor: int) -> list[ItemT]:
        newer = []
        for seq, item in reversed(self._items):
            if seq <= cursor:
                break
            newer.append(item)
        return newer[::-1]
