"""What a member's id or name may be."""

import re

from tabwright.core.errors import CommandError, invalid

LONGEST = 80
ID_RULE = f"letters, digits, `-`, `_` and `.`, from a letter or digit, and at most {LONGEST}"

_ID = re.compile(r"[^\W_][\w.-]*(?<!\.)")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_LEARNED_ID = re.compile(r"[a-z0-9-]+-(?!\d{8})[0-9a-f]{8}")
"""Eight decimal digits are more likely a date than a digest."""


def is_id(text: str) -> bool:
    """An id names a folder in the home, on any system, and so must never lead out of it."""
    return len(text) <= LONGEST and bool(_ID.fullmatch(text)) and not _DEVICE.fullmatch(text)


def check_name(name: str) -> None:
    """Refuse what no member may be called. A name stands where an id does, so has an id's form."""
    if not name.strip():
        problem = "The name is empty."
    elif len(name) > LONGEST:
        problem = f"The name is too long: it has {len(name)} characters."
    elif _DEVICE.fullmatch(name):
        problem = f"The name {name!r} is reserved for a device on Windows."
    elif not is_id(name):
        problem = f"{name!r} cannot be a name."
    elif _LEARNED_ID.fullmatch(name):
        raise invalid(
            f"The name {name!r} looks like a member's id.",
            "Choose one that does not end in eight hex digits. To run a member, give `member`.",
        )
    else:
        return
    raise invalid(problem, f"Choose one such as shop-items: {ID_RULE}.")


def name_taken(name: str, holder: str) -> CommandError:
    """`holder` is the id of the member that has `name`, as its name or as its id."""
    if name == holder:
        return invalid(f"The name {name!r} is another member's id.", "Choose another name.")
    return invalid(
        f"The name {name!r} is taken, by the member {holder}.",
        f"Choose another, or free it with `tabwright member name {holder}`. "
        "To use or teach that member, give `member`.",
    )
