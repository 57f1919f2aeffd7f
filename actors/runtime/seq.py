"""The counter that numbers an engine's messages, events and replies."""

from collections import deque

LIMIT = 2**53  # above this, JavaScript clients would round


class Seq:
    """Hands out growing numbers from blocks that were reserved for it.

    The registry reserves the blocks, because that is slow and must outlive the process.
    """

    def __init__(self) -> None:
        self.last = 0
        self._blocks: deque[range] = deque()

    def extend(self, block: range) -> None:
        highest = self._blocks[-1][-1] if self._blocks else self.last
        if not block or block.start <= highest or block.stop > LIMIT:
            raise ValueError(f"{block} must lie between {highest} and 2**53")
        self._blocks.append(block)

    @property
    def remaining(self) -> int:
        return sum(block.stop - max(block.start, self.last + 1) for block in self._blocks)

    def next(self) -> int:
        while self._blocks:
            block = self._blocks[0]
            if self.last + 1 < block.stop:
                self.last = max(block.start, self.last + 1)
                return self.last
            self._blocks.popleft()
        raise RuntimeError("seq has used up its reserved numbers")
