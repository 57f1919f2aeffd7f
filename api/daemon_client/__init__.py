"""A client's side of the daemon: finding it, starting it, and sending it commands."""
