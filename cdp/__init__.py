"""One Chrome DevTools Protocol connection. It knows nothing of pages or actors."""

from tabwright.cdp.connection import CdpError, Channel, Connection, Disconnected, Inbox, connect

__all__ = ["CdpError", "Channel", "Connection", "Disconnected", "Inbox", "connect"]
