"""What a command line means. For a command of the table, this runs in the daemon."""
