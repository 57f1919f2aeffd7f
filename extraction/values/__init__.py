"""What a value is worth, what it looks like, and when two values are the same."""
