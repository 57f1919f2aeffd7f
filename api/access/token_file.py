"""A token that lasts, kept in a file."""

import os
import re
import secrets
from contextlib import suppress
from functools import partial
from pathlib import Path

from tabwright.core.errors import CommandError
from tabwright.core.text_files import lines_of


def token_from(path: Path) -> str:
    """A file that is not there is made, with a new token, for its owner alone."""
    try:
        with (
            suppress(FileExistsError),
            open(path, "x", opener=partial(os.open, mode=0o600), encoding="ascii") as new,
        ):
            new.write(secrets.token_urlsafe(32) + "\n")
        token = "".join(lines_of(path)).strip()
    except (OSError, UnicodeError) as error:
        raise _unusable(path, str(error)) from None
    if not re.fullmatch("[!-~]{1,1000}", token):
        raise _unusable(path, "it must hold one token, of printable ASCII with no spaces")
    return token


def _unusable(path: Path, why: str) -> CommandError:
    hint = "Correct it, or name a file that does not exist, and one is made."
    return CommandError("invalid_settings", f"The token file {path} cannot be used: {why}.", hint)
