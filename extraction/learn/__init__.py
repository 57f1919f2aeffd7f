"""Learns a recipe for a page: from examples, from field names, or from demonstrated steps."""
