"""The root of the actors: it starts them, and takes each command to the one that owns it."""
