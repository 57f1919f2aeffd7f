"""The commands that navigate, evaluate and inspect."""
