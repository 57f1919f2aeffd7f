"""What a member is for, and when two members are for the same thing."""

import msgspec

from tabwright.core.url_patterns import parse_pattern


class Intent(msgspec.Struct, frozen=True):
    pattern: str
    fields: tuple[str, ...] = ()
    many: bool | None = None
    way: str = ""
    """What tells the member from others with these pages and fields: steps, layout or purpose."""
    searches: bool | None = None
    """None for an adapter or script, which does not declare whether it searches."""

    @property
    def pages(self) -> object:
        """The pattern as a key for comparing, in which `*.shop.example*` equals `shop.example`."""
        parsed = parse_pattern(self.pattern) if self.pattern else None
        return parsed and (parsed.host, parsed.port, parsed.segments)

    def serves(self, other: "Intent") -> bool:
        """Whether this member can replace `other`. One that lists no fields may have any."""
        return (
            bool(self.pattern and other.pattern)
            and self.pages == other.pages
            and self.way == other.way
            and len({self.many, other.many} - {None}) < 2
            and (not self.fields or set(other.fields) <= set(self.fields))
            and not (other.searches and self.searches is False)
        )

    def overlaps(self, other: "Intent") -> bool:
        return self.serves(other) or other.serves(self)
