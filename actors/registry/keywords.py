"""Finding a member's keywords in a request's text."""

import re

_EDGE = r"[0-9a-z\u00c0-\u052f]"


def plain_text(text: str) -> str:
    return " ".join(text.casefold().split())


def has_keyword(text: str, keyword: str) -> bool:
    """Whole words only, in the scripts that have spaces between words."""
    if keyword not in text:
        return False
    start = rf"(?<!{_EDGE})" if re.match(_EDGE, keyword[0]) else ""
    end = rf"(?!{_EDGE})" if re.match(_EDGE, keyword[-1]) else ""
    return bool(re.search(start + re.escape(keyword) + end, text))


def word_starts(text: str) -> list[int]:
    """The offsets at which `has_keyword` could match in the text."""
    return [piece.start() for piece in re.finditer(rf"{_EDGE}+|\S", text)]
