"""The `member` and `site` commands, and the patrol's audit."""
