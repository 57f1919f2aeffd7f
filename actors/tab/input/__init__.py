"""Finding elements, and giving them real mouse and keyboard input."""
