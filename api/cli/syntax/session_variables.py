"""The variables that choose a browser. A client sends its own, as the daemon's may differ."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tabwright.core.settings import Session

_VARIABLES = {
    "mode": "TABWRIGHT_SESSION_MODE",
    "host": "TABWRIGHT_CDP_HOST",
    "port": "TABWRIGHT_CDP_PORT",
    "url": "TABWRIGHT_CDP_URL",
    "user_data_dir": "TABWRIGHT_USER_DATA_DIR",
}


def session_variables(session: Session) -> dict[str, str]:
    """The variables that would choose this browser."""
    return {name: str(getattr(session, key) or "") for key, name in _VARIABLES.items()}


def session_of(variables: Mapping[str, str], folder: Path) -> dict[str, Any]:
    """The `session` that these variables choose. Empty if they choose none."""
    session: dict[str, Any] = {k: v for k, name in _VARIABLES.items() if (v := variables.get(name))}
    if "user_data_dir" in session:
        with suppress(RuntimeError, ValueError):  # `~nobody`: the session reports the error
            session["user_data_dir"] = str(folder / Path(session["user_data_dir"]).expanduser())
    if re.fullmatch("[0-9]{1,5}", session.get("port", "")):
        session["port"] = int(session["port"])
    return session
