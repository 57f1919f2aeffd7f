"""`tabwright serve`: chosen members as an HTTP service."""

from tabwright.serve.lifecycle import serve

__all__ = ["serve"]
