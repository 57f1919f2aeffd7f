"""Finds tabwright's home folder. Every CLI run loads this module, so it imports very little."""

import os


def find_home(home: str | os.PathLike[str] | None = None) -> str:
    if not (chosen := home or os.environ.get("TABWRIGHT_HOME")):
        import platformdirs

        chosen = platformdirs.user_data_dir("tabwright", appauthor=False)
    return os.path.realpath(os.path.expanduser(chosen))
