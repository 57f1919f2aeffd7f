"""The commands as tools for a model: functions, definitions, and a way to run its calls.

The names in `__all__` are public. The modules of this package are private.
"""

from tabwright.tools.toolset import Toolset

__all__ = ["Toolset"]
