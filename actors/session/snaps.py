"""Profiles for a browser that is a snap, as Ubuntu's Chromium is.

A snap may use the user's home folder, but not its hidden top-level folders, such as ~/.local.
"""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from tabwright.actors.session.discovery import find_browser, no_browser
from tabwright.core.errors import CommandError
from tabwright.core.settings import Settings


def profiles_folder(settings: Settings) -> Path:
    """Where `profile` and `throwaway` are: the home, unless the browser cannot use that."""
    home, folder = settings.home_path, _own_folder(settings)
    if folder is None or (home.is_relative_to(Path.home().resolve()) and not _is_hidden(home)):
        return home
    return folder / "tabwright" / hashlib.sha256(bytes(home)).hexdigest()[:12]


def check_profile(settings: Settings, profile: Path) -> None:
    if _is_hidden(profile) and (folder := _own_folder(settings)):
        raise no_browser(
            f"The browser is a snap, and so cannot use the hidden folder {profile}.",
            f"Choose another `user_data_dir`, such as one in {folder}.",
        )


def _is_hidden(path: Path) -> bool:
    top = Path.home().resolve()
    return path.is_relative_to(top) and str(path.relative_to(top)).startswith(".") and path != top


def _own_folder(settings: Settings) -> Path | None:
    """None if the browser is no snap. Its command is a link to `snap`, or a script around that."""
    with suppress(CommandError, OSError):
        program = Path(find_browser(settings.browser))
        with program.open("rb") as file:
            wrapped = re.match(rb"#!.*?\bexec /snap/bin/([\w-]+)", file.read(2**14), re.DOTALL)
        if wrapped or program.resolve().name == "snap":
            name = wrapped[1].decode() if wrapped else program.name
            return Path.home().resolve() / "snap" / name / "common"
    return None
