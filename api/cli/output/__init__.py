"""Formats replies for printing. For the commands in `COMMANDS`, this runs in the daemon."""
