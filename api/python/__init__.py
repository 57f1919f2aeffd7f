"""The Python door: `Engine`, `Tab`, and the process in which a script member runs."""
