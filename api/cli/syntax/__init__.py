"""Parses command lines. For the commands in `COMMANDS`, this runs in the daemon."""
