"""Why a command on a page was refused, and what to do about each cause."""

from tabwright.core.errors import CommandError

_SNAP = "Run `snap` and use a ref from it."
_HINTS = {
    "ambiguous_selector": "Narrow the selector, or use a ref from `snap`.",
    "claimed": "Try again.",
    "covered": "Close or answer what covers it; `snap` shows that too.",
    "detached": _SNAP,
    "dialog_open": "Answer it first, with `dialog accept` or `dialog dismiss`.",
    "disabled": "Fill in or change whatever the page needs before it enables this.",
    "element_not_found": "Check the selector, `wait` for it, or use a ref from `snap`.",
    "eval_failed": "Correct the script.",
    "invalid_params": "See the command's --help.",
    "invalid_selector": "Write it as CSS, such as `form button.primary`, or use a ref from `snap`.",
    "no_dialog": "If one opened before the first command on this tab, only `close` ends it.",
    "no_history": "Use `open` instead.",
    "no_such_option": "Give one of its values or labels.",
    "not_applied": "Look at the page with `snap` before you try again.",
    "not_visible": "Open or expand what holds it, or `wait` for it.",
    "stale_ref": _SNAP,
    "tab_closed": "Run 'tabwright tab list'",
    "tab_crashed": "Use `reload`, or close the tab.",
    "unknown_ref": _SNAP,
    "wrong_element": "Check the ref with `snap`. Use `click` on a widget of the page's own.",
}


def refusal(code: str, message: str) -> CommandError:
    return CommandError(code, message, _HINTS[code])
