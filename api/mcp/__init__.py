"""`tabwright mcp`: the tools, for a client of the Model Context Protocol."""

from tabwright.mcp.server import serve

__all__ = ["serve"]
