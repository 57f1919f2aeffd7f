"""Members on their way in and out: export, import, and a fleet's copies."""
