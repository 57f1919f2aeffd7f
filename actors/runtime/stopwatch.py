"""How long something has taken."""

from time import perf_counter


class Stopwatch:
    """Starts when it is created."""

    def __init__(self) -> None:
        self._began = perf_counter()

    @property
    def ms(self) -> int:
        return round((perf_counter() - self._began) * 1000)
