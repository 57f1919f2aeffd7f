"""A small actor runtime.

`Seq` numbers everything. The `Bus` carries messages into bounded mailboxes and keeps recent
events in a `Ring`. An `Actor` answers its messages, and the `Supervisor` keeps it alive.
`bridge` lets other event loops in and out.
"""

from tabwright.actors.runtime.actor import Actor, Context
from tabwright.actors.runtime.bus import Bus, current_call
from tabwright.actors.runtime.ring import Ring
from tabwright.actors.runtime.seq import Seq
from tabwright.actors.runtime.supervisor import Role, Supervisor

__all__ = [
    "Actor",
    "Bus",
    "Context",
    "Ring",
    "Role",
    "Seq",
    "Supervisor",
    "current_call",
]
