"""Fits extraction/scores.json. docs/learning.md says how to run it."""

import sys
from pathlib import Path

# The tests' loopback server and bare browser tab are all that it needs to show pages.
sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "support"))
