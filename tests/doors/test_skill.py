"""The Agent Skill, and the command that installs it."""

import re
import shlex
from importlib.resources import files
from pathlib import Path
from typing import get_args

import pytest
import shell

import tabwright.skill
from tabwright import CommandError
from tabwright.cli.syntax.parser import NAMES, parse
from tabwright.messages.request import Reason
from tabwright.skill import install

pytestmark = pytest.mark.headless_shell


TEXT = files("tabwright.skill").joinpath("SKILL.md").read_text(encoding="utf-8")


def test_the_skill_is_well_formed_and_covers_every_reason():
    header = re.match(r"---\nname: tabwright\ndescription: (.{1,1024})\n---\n", TEXT)
    assert ": " not in header[1], "that would not be a plain YAML string"
    assert set(re.findall(r"^\| `(\w+)` \|", TEXT, re.MULTILINE)) == {"reason", *get_args(Reason)}


@pytest.mark.parametrize("line", re.findall(r"^tabwright (.*)", TEXT, re.MULTILINE))
def test_the_skill_shows_only_real_command_lines(line, tmp_path):
    words = shlex.split(line, comments=True)
    assert parse(words, tmp_path, {}).method == (NAMES.get(" ".join(words[:2])) or NAMES[words[0]])


def test_the_command_installs_for_the_user_or_in_a_given_folder(tmp_path):
    for flags, folder in (((), ".claude/skills"), (("--path", "skills"), "skills")):
        skill = tmp_path / folder / "tabwright" / "SKILL.md"
        reply = shell.reply("skill", "install", *flags, cwd=tmp_path)
        assert reply == {"path": str(skill), "state": "installed"}
        assert skill.read_text(encoding="utf-8") == TEXT


def test_an_older_copy_is_upgraded_and_an_edited_one_is_kept(tmp_path, monkeypatch):
    (tmp_path / "SKILL.md").write_text("An older release's.\n")
    with monkeypatch.context() as older:
        older.setattr(tabwright.skill, "files", lambda _: tmp_path)
        skill = Path(install(None, False)["path"])
    assert [install(None, False)["state"] for _ in range(2)] == ["upgraded", "unchanged"]
    assert skill.read_text(encoding="utf-8") == TEXT

    skill.write_text("My own rules.")
    with pytest.raises(CommandError, match="has been edited"):
        install(None, False)
    assert skill.read_text() == "My own rules."
    assert install(None, True)["state"] == "replaced"
    assert skill.read_text(encoding="utf-8") == TEXT
    with pytest.raises(CommandError, match="cannot be installed"):
        install(str(skill), False)
