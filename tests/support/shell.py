"""The `tabwright` command, as a user runs it."""

import json
import subprocess
import sys

COMMAND = [sys.executable, "-P", "-m", "tabwright"]


def tabwright(*words, **options):
    return subprocess.run(
        [*COMMAND, *map(str, words)], capture_output=True, encoding="utf-8", timeout=120, **options
    )


def reply(*words, **options):
    done = tabwright("--json", *words, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
