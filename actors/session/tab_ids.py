"""Short names for tabs."""


class TabIds:
    """Hands out the end of a target's id, as short as it can be without ever repeating one."""

    def __init__(self) -> None:
        self._used: set[str] = set()

    def new(self, target_id: str) -> str:
        target_id = target_id.lower()
        endings = (target_id[-length:] for length in range(4, len(target_id) + 1))
        name = next((e for e in endings if e not in self._used), f"{target_id}{len(self._used)}")
        self._used.add(name)
        return name
