"""How a reply is printed. For a command of the table, this runs in the daemon."""
