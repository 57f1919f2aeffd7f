"""Runs the work that takes many calls."""

from tabwright.actors.bulk.actor import BulkActor

__all__ = ["BulkActor"]
