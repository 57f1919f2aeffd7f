"""Installs the peers and the real sites, apart from the project's own environment."""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / ".peers"
PLAYWRIGHT, NPM = "playwright==1.66.1", ("agent-browser@0.27.0", "verdaccio@6.8.0")
CRAWLERS = ("crawl4ai==0.9.5", "crawlee[playwright]==1.11.0", "scrapy==2.19.0", PLAYWRIGHT)


def crawlers_python():
    """The crawlers need so much that they have an environment of their own."""
    python = FOLDER / "crawlers/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", FOLDER / "crawlers"], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *CRAWLERS], check=True)
    return python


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
