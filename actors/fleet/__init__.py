"""Keeps a worker's library in step with its fleet's."""

from tabwright.actors.fleet.actor import FleetActor

__all__ = ["FleetActor"]
