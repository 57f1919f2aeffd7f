"""A session: one browser, the connection to it, its tabs' ids, and leases on warm tabs."""

from tabwright.actors.session.actor import SessionActor
from tabwright.actors.session.tab_ids import TabIds

__all__ = ["SessionActor", "TabIds"]
