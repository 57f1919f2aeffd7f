"""Gathers the settings: arguments first, then `TABWRIGHT_*` variables, then `config.toml`."""

import os
import shlex
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from tabwright.core.errors import CommandError
from tabwright.core.home import find_home
from tabwright.core.settings import Session, Settings
from tabwright.core.text_files import lines_of

Home = str | os.PathLike[str] | None
SessionLike = Session | Mapping[str, Any] | None

_NAMES = [name for name in Settings.__struct_fields__ if name != "home"]


def load_settings(home: Home, session: SessionLike, arguments: Mapping[str, Any]) -> Settings:
    """Also creates the home folder, readable by its owner only."""
    folder = Path(find_home(home))
    values: dict[str, Any] = {"home": str(folder)}
    variables = {name: os.environ.get(f"TABWRIGHT_{name.upper()}") for name in _NAMES}
    for name, value in _read_config(config := folder / "config.toml").items():
        values[name] = _checked(name, value, f"`{name}` in {config}")
    for name, value in variables.items():
        if value:
            values[name] = _checked(name, value, f"TABWRIGHT_{name.upper()}")
    for name, value in arguments.items():
        if value is not None:
            values[name] = _checked(name, value, f"the argument `{name}`")
    settings = Settings(**values)
    if session is not None:
        spec = settings.session(_session(session))
        settings = msgspec.structs.replace(
            settings,
            session_mode=spec.mode,
            cdp_host=spec.host,
            cdp_port=spec.port,
            cdp_url=spec.url,
            user_data_dir=spec.user_data_dir,
        )
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A sticky folder, such as /tmp, is shared by all users, so its mode is left alone.
        if (mode := folder.stat().st_mode) & 0o077 and not mode & 0o1000:
            folder.chmod(0o700)
    except OSError as error:
        raise _invalid(f"The home {folder} cannot be used: {error}", "Choose another.") from None
    return settings


def _invalid(message: str, hint: str) -> CommandError:
    return CommandError("invalid_settings", message, hint)


def _read_config(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads("".join(lines_of(path)))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise _invalid(f"{path} cannot be read: {error}", "It must be TOML, in UTF-8.") from None


def _checked(name: str, value: Any, origin: str) -> Any:
    if name not in _NAMES:
        raise _invalid(f"There is no such setting as {origin}.", f"There are: {', '.join(_NAMES)}.")
    try:
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        if name == "browser_args" and isinstance(value, str):
            # On Windows a backslash belongs to a path, and escapes nothing.
            value = shlex.split(value.replace("\\", "\\\\") if os.name == "nt" else value)
        if name == "stream_addresses" and isinstance(value, str):
            value = value.replace(",", " ").split()
        if name in ("site_paces", "ice_servers") and isinstance(value, str):
            value = msgspec.json.decode(value)
        return getattr(msgspec.convert({"home": "", name: value}, Settings, strict=False), name)
    except ValueError as error:
        problem = str(error).partition(" - at ")[0]
        raise _invalid(f"Cannot use {origin}: {problem}.", "See docs/settings.md.") from None


def _session(session: Session | Mapping[str, Any]) -> Session:
    try:
        return msgspec.convert(msgspec.to_builtins(session, enc_hook=os.fspath), Session)
    except (TypeError, ValueError) as error:
        raise _invalid(
            f"Cannot use the argument `session`: {error}",
            'Give one such as {"mode": "attach", "port": 9222}. The modes are auto, attach, '
            "launch_headless and launch_headed.",
        ) from None
