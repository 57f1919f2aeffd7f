"""Installs the peers and the real sites, apart from the project's own environment."""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / ".peers"
PLAYWRIGHT, NPM = "playwright==1.66.1", ("agent-browser@0.27.0", "verdaccio@6.8.0")


def install():
    FOLDER.mkdir(exist_ok=True)
    here = {"cwd": FOLDER, "check": True, "stdout": sys.stderr}
    if not (FOLDER / "python").exists():
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-qt", "python", PLAYWRIGHT], **here
        )
    if not (FOLDER / "node_modules").exists():
        subprocess.run(["npm", "install", "--prefix", ".", "--ignore-scripts", *NPM], **here)
    if not (FOLDER / "docs").exists():
        subprocess.run(
            ["apt-get", "download", "python3.11-doc", "libjs-jquery", "libjs-underscore"], **here
        )
        for package in FOLDER.glob("*.deb"):
            subprocess.run(["dpkg", "--extract", package, "docs"], **here)
    sys.path.append(str(FOLDER / "python"))
