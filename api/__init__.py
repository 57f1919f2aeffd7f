"""tabwright turns websites into APIs for AI agents, through your own Chrome.

The names in `__all__` are the public API, with `tabwright.tools`. Other submodules are private.
"""

TYPE_CHECKING = False  # `typing` takes longer to import than a command takes to run

if TYPE_CHECKING:
    from tabwright.core.errors import CommandError
    from tabwright.core.settings import Session
    from tabwright.messages.base import Event
    from tabwright.messages.request import ExamplePage, Follow, Outcome, Request, Result, Target
    from tabwright.python.crawl import Crawl
    from tabwright.python.engine import CapabilityEngine, Engine, capability_call
    from tabwright.python.tab import Tab

__version__ = "0.1.0"

__all__ = [
    "CapabilityEngine",
    "CommandError",
    "Crawl",
    "Engine",
    "Event",
    "ExamplePage",
    "Follow",
    "Outcome",
    "Request",
    "Result",
    "Session",
    "Tab",
    "Target",
    "capability_call",
]

# Loaded on first use, so that importing the package costs nothing.
_MODULE_OF = {
    "CapabilityEngine": "python.engine",
    "CommandError": "core.errors",
    "Crawl": "python.crawl",
    "Follow": "messages.request",
    "Engine": "python.engine",
    "Event": "messages.base",
    "Outcome": "messages.request",
    "Request": "messages.request",
    "Result": "messages.request",
    "Session": "core.settings",
    "Tab": "python.tab",
    "ExamplePage": "messages.request",
    "Target": "messages.request",
    "capability_call": "python.engine",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _MODULE_OF:
            raise AttributeError(f"module 'tabwright' has no attribute {name!r}")
        return getattr(import_module(f"tabwright.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return sorted([*globals(), *__all__])
