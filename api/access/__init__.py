"""Who may call a door, and what they may ask for."""
