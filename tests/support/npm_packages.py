"""Installs the packages of npm/package.json, once for all workers."""

import shutil
import subprocess

from filelock import FileLock
from paths import SUPPORT

FOLDER = SUPPORT / "npm"
MODULES = FOLDER / "node_modules"


def install():
    MODULES.mkdir(exist_ok=True)
    stamp, wanted = MODULES / ".installed", (FOLDER / "package.json").read_text()
    with FileLock(MODULES / ".lock"):
        if not (stamp.exists() and stamp.read_text() == wanted):
            flags = ("--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund")
            npm = shutil.which("npm") or "npm"
            subprocess.run([npm, "install", *flags], cwd=FOLDER, check=True)
            stamp.write_text(wanted)
