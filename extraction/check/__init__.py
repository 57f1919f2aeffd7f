"""The checks that what was read must pass before it is an answer."""
