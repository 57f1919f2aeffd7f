"""What a member is for, and when two members are for the same thing."""

import msgspec

from tabwright.core.url_patterns import parse_pattern


class Intent(msgspec.Struct, frozen=True):
    pattern: str
    fields: tuple[str, ...] = ()
    many: bool | None = None
    way: str = ""
    """Its steps and its layout, if they set it apart from others with these pages and fields."""
    searches: bool | None = None
    """None for code, which does not say."""

    @property
    def pages(self) -> object:
        """`*.shop.example*` and `shop.example` are two people's ways to name one site."""
        parsed = parse_pattern(self.pattern) if self.pattern else None
        return parsed and (parsed.host, parsed.port, parsed.segments)

    def serves(self, other: "Intent") -> bool:
        """Whether it can stand in for the other. With no fields, only the pattern tells."""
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
