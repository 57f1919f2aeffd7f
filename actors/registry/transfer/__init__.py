"""Moves members in and out of the library: export, import, and a fleet's copies."""
