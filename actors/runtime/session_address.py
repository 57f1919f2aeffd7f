"""The address of the session for a browser."""

import hashlib

import msgspec

from tabwright.actors.runtime.actor import Spawner
from tabwright.core.settings import Session


def session_for(supervisor: Spawner, spec: Session) -> str:
    """Start the session's actor if needed, and return its address. No browser is contacted yet."""
    address = f"session/{hashlib.sha256(msgspec.json.encode(spec)).hexdigest()[:8]}"
    supervisor.spawn(address, spec)
    return address
