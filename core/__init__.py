"""Code that all layers share: errors, URL patterns, masking, limits and settings."""
