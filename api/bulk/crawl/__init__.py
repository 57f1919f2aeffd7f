"""Visits a site's pages by their links, each once."""
