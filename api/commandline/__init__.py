"""What a command line means, and how its reply is shown. This runs in the daemon."""
