"""Folders of the project that tests read."""

from pathlib import Path

SUPPORT = Path(__file__).resolve().parent
FORMATS = SUPPORT / "formats"
ROOT = SUPPORT.parents[1]
