#!/usr/bin/env python3
"""Runs tabwright from a bare clone, setting up what it needs the first time.

    python3 run.py [--yes]            the console
    python3 run.py [--yes] demo       learn a small shop on this machine, and replay it
    python3 run.py [--yes] test       run the tests; further arguments go to pytest
    python3 run.py [--yes] COMMAND    any tabwright command; `--help` lists them

It makes an environment in .venv. If there is no browser, it installs one with the system's
package manager: at once with --yes, else after asking.
"""

# Only the standard library, and no syntax that would stop an old Python from saying what is wrong.
from __future__ import annotations

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
SOURCES = ("api", "actors", "cdp", "core", "extraction", "members", "messages")
EXTRAS = ("test", "mcp", "view")  # each is installed for the command of its name
PYTEST = ("pytest", "--numprocesses=4", "--dist=worksteal")

BROWSER_INSTALLS = {
    "apt-get": "apt-get install -y chromium",
    "dnf": "dnf install -y chromium",
    "pacman": "pacman -S --needed --noconfirm chromium",
    "zypper": "zypper --non-interactive install chromium",
    "apk": "apk add chromium",
    "brew": "brew install --cask google-chrome",
    "winget": "winget install --exact --id Google.Chrome --accept-source-agreements",
}
FIND_BROWSER = """
from tabwright.actors.session.discovery import find_browser
from tabwright.core.settings_loader import load_settings
print(load_settings(None, None, {}).browser or find_browser(None))
"""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(command: list[str], quiet: bool = False) -> bool:
    """Run a set-up step. Its output goes to stderr, since stdout is for results."""
    output = subprocess.DEVNULL if quiet else sys.stderr
    return subprocess.run(command, stdout=output, stderr=output, cwd=ROOT).returncode == 0


def install_from_system(what: str, line: str, yes: bool) -> bool:
    steps = [line.split()]
    if line.startswith("apt-get"):
        steps = [["apt-get", "update"], ["env", "DEBIAN_FRONTEND=noninteractive", *steps[0]]]
    if not line.startswith(("brew", "winget")) and os.geteuid() != 0:
        if not shutil.which("sudo"):
            say(f"{what} is missing. As root, run:\n  {line}")
            return False
        steps = [["sudo", *step] for step in steps]
    say(f"{what} is missing. This installs it:\n  {' && '.join(map(shlex.join, steps))}")
    if not yes:
        if not sys.stdin.isatty():
            say("Run that, or run this again with --yes.")
            return False
        say("Run it now? [y/N]")
        if not sys.stdin.readline().strip().lower().startswith("y"):
            return False
    return all(map(succeeds, steps))


def suitable_python() -> str:
    if sys.version_info >= (3, 11):  # noqa: UP036
        return sys.executable
    for minor in range(20, 10, -1):
        found = shutil.which(f"python3.{minor}")
        if found and succeeds([found, "-c", ""], quiet=True):
            return found
    sys.exit(f"tabwright needs Python 3.11 or later, and this is {sys.version.split()[0]}.")


def make_environment(yes: bool) -> None:
    if PYTHON.exists() and succeeds([str(PYTHON), "-m", "pip", "--version"], quiet=True):
        return
    python = suitable_python()
    if not succeeds([python, "-c", "import ensurepip"], quiet=True) and shutil.which("apt-get"):
        # Debian and Ubuntu ship this part of the standard library apart.
        install_from_system("Python's venv module", "apt-get install -y python3-venv", yes)
    if not succeeds([python, "-m", "venv", "--clear", str(VENV)]):
        sys.exit(f"Could not make an environment in {VENV}.")


def fingerprint() -> str:
    """Changes when the install must be redone. It links to the files, so edits do not count."""
    files = sorted(
        str(path)
        for folder in SOURCES
        for path in (ROOT / folder).rglob("*")
        if "__pycache__" not in path.parts
    )
    digest = hashlib.sha256("\n".join(files).encode())
    for name in ("pyproject.toml", "constraints.txt"):
        digest.update((ROOT / name).read_bytes())
    return digest.hexdigest()


def install(extra: str, yes: bool) -> None:
    stamp, wanted = VENV / f"installed-{extra or 'plain'}", fingerprint()
    links = any((ROOT / "build").glob("__editable__*"))
    if links and PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    say(f"Setting up {VENV} ...")
    make_environment(yes)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    pip += ["--constraint", "constraints.txt", "--config-settings", "editable_mode=strict"]
    if not succeeds([*pip, "--editable", f".[{extra}]" if extra else "."]):
        sys.exit("Installing failed: see pip's message above.")
    for done in {stamp, VENV / "installed-plain"}:
        done.write_text(wanted)


def extra_for(words: list[str]) -> str:
    if words[:1] and words[0] in EXTRAS:
        return words[0]
    flags = [word.partition("=")[0] for word in words]
    if words[:1] in (["worker"], ["fleet"]) or "--nats" in flags:
        return "fleet"
    joins_hub = "daemon" in words and "--hub" in flags
    return "hub" if joins_hub or os.environ.get("TABWRIGHT_HUB_URL") else ""


def has_browser() -> bool:
    stamp = VENV / "browser"
    if stamp.exists() and shutil.which(stamp.read_text(encoding="utf-8")):
        return True
    search = subprocess.run(
        [str(PYTHON), "-P", "-X", "utf8", "-c", FIND_BROWSER], capture_output=True
    )
    stamp.write_bytes(search.stdout.strip())
    # Any other failure, such as a bad setting, is the command's own to report.
    return b"No Chrome" not in search.stderr


def install_browser(yes: bool) -> bool:
    for manager, line in BROWSER_INSTALLS.items():
        if shutil.which(manager):
            return install_from_system("A browser", line, yes)
    say("Install Chrome, Chromium or Edge, or set TABWRIGHT_BROWSER to its path.")
    return False


def main(words: list[str]) -> int:
    yes = words[:1] == ["--yes"]
    words = words[yes:]
    testing = words[:1] == ["test"]
    install(extra_for(words), yes)
    asks_only = {"-h", "--help", "--version"} & set(words)
    if not (asks_only or has_browser() or install_browser(yes)) and words[:1] in (
        ["demo"],
        ["test"],
    ):
        return 69  # other commands may be meant for a browser that runs elsewhere
    if testing:
        os.chdir(ROOT)
    command = [
        str(PYTHON),
        "-P",
        "-m",
        *([*PYTEST, *words[1:]] if testing else ["tabwright", *words]),
    ]
    if os.name == "nt":
        return subprocess.run(command).returncode
    return os.execv(command[0], command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
