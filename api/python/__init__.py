"""The Python API: `Engine`, `Tab`, and the process in which a script member runs."""
