"""What every layer uses and none owns: errors, URL patterns, masking, limits and settings."""
