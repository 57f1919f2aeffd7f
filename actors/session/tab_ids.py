"""Short names for tabs."""


class TabIds:
    """A tab is named by the end of its target's id, so the name outlasts a restart of the engine.

    A name that another target has had is made longer, so that it never means two tabs.
    """

    def __init__(self) -> None:
        self._owners: dict[str, int] = {}

    def new(self, target_id: str) -> str:
        owner, digits = hash(target_id), target_id.lower()
        endings = (digits[-length:] for length in range(4, len(digits) + 1))
        return next(e for e in endings if self._owners.setdefault(e, owner) == owner)
