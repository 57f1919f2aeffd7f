"""The daemon: one engine for a home, behind HTTP on loopback."""
