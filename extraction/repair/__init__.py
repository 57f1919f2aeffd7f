"""Decides what to do when a member fails, and finds its fields again in a changed page."""
