"""`tabwright skill install`: puts the Agent Skill where a coding agent looks for it."""

import hashlib
from importlib.resources import files
from pathlib import Path
from typing import Any

from tabwright.core.errors import CommandError

DEFAULT_FOLDER = "~/.claude/skills"


def install(path: str | None, force: bool) -> dict[str, Any]:
    """`path` is a folder of skills. The reply's `state` says what became of the file."""
    skill = Path(path or DEFAULT_FOLDER).expanduser().absolute() / "tabwright" / "SKILL.md"
    # The digest of what was last installed tells an older copy from an edited one.
    receipt = skill.with_name(".installed")
    ours = files(__name__).joinpath("SKILL.md").read_bytes()
    try:
        state = _state(skill, receipt, ours)
        if state == "replaced" and not force:
            raise CommandError(
                "skill_edited",
                f"{skill} has been edited, or was not installed by tabwright.",
                "Add --force to replace it.",
            )
        if state != "unchanged":
            skill.parent.mkdir(parents=True, exist_ok=True)
            draft = skill.with_name(".draft")
            draft.write_bytes(ours)
            draft.replace(skill)
        receipt.write_bytes(_digest(ours))
    except OSError as error:
        raise CommandError(
            "storage", f"The skill cannot be installed: {error}", "Give another --path."
        ) from None
    return {"path": str(skill), "state": state}


def _state(skill: Path, receipt: Path, ours: bytes) -> str:
    if not skill.exists():
        return "installed"
    found = _digest(skill.read_bytes())
    if found == _digest(ours):
        return "unchanged"
    return "upgraded" if receipt.exists() and receipt.read_bytes() == found else "replaced"


def _digest(text: bytes) -> bytes:
    """Git may have changed the line ends, which is no edit."""
    return hashlib.sha256(text.replace(b"\r\n", b"\n")).hexdigest().encode()
