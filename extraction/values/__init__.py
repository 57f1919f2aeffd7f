"""Parses, converts and compares the values that are read from pages."""
