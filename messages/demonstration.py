"""What a trace has seen of the controls that were used, and of a write."""

from typing import Literal

from tabwright.messages.base import Message, Value
from tabwright.messages.recipe import Option, Step, WriteRequest


class RowAround(Value, frozen=True):
    """The row of a list that a control is in."""

    selector: str
    """Of all the rows."""
    control: str
    cells: tuple[tuple[str, str], ...]
    """The selector and the text of each cell that no other row has the same."""


class ControlDetails(Value, frozen=True):
    """As `detailsOf` in `extraction/js/navigate/control_details.js` gives them."""

    kind: Literal["text", "select", "radio", "checkbox", "link", "other"] = "other"
    key: str = ""
    """Its name in a form, or the key of the query that it sets."""
    hints: str = ""
    """All else that names it or its group."""
    label: str = ""
    value: str | None = ""
    options: tuple[Option, ...] = ()
    peers: str = ""
    """A selector of it and its alternatives."""
    is_first: bool = False
    """Of its peers."""
    others: tuple[str, ...] = ()
    """The labels of a few of them."""
    is_furniture: bool = False
    """It is a tab, or is in the site's menus."""
    row: RowAround | None = None
    secret: bool = False


class FormState(Value, frozen=True):
    """A page before or after a write, as `extraction/js/write/form_state.js` gives it."""

    url: str = ""
    controls: tuple[str, ...] = ()
    """The type and name of each control that the form shows."""
    held: tuple[str, ...] = ()
    """What the page's controls hold."""
    invalid: tuple[tuple[str, str], ...] = ()
    """The name of each control that the browser will not send, and why."""
    text: str = ""
    heading: str = ""
    errors: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    successes: tuple[str, ...] = ()


class SeenRequest(Value, frozen=True):
    step: int
    method: str
    url: str
    body: str
    is_document: bool
    status: int
    reply: str
    in_foreign_frame: bool


class Demonstration(Value, frozen=True):
    """A trace, as steps that can be taken again."""

    url: str
    steps: tuple[Step, ...]
    details: tuple[ControlDetails, ...] = ()
    """For each step. The rest is only for a demonstration that writes."""
    tab: str = ""
    requests: tuple[SeenRequest, ...] = ()
    pages: tuple[str, ...] = ()
    """The address at which each step was taken."""
    forms: dict[int, FormState] = {}
    """The page before each step that caused a request."""
    dialogs: frozenset[int] = frozenset()
    """The steps that opened one."""


class GetDemonstration(Message[Demonstration], frozen=True):
    """The steps of the tab's last trace. Without `write`, one that changed anything is refused."""

    write: bool = False


class GuardWrite(Message[None], frozen=True):
    """Until the tab is released, stop these requests. `AllowWrite` lets each through once."""

    requests: tuple[WriteRequest, ...]
    values: tuple[str, ...]
    """The texts that the first request must have."""
    accepts_dialog: bool


class WriteProgress(Value, frozen=True):
    is_sent: bool = False
    """Any of the guarded requests has left the tab."""
    has_left: bool = False
    """The write itself has."""
    status: int = 0
    failure: str = ""
    """Why no answer came."""
    reply: str | None = None
    """The answer's body, once all of it has come. Empty for a page."""
    stopped: str = ""
    """Why a request that might have been the write was not sent."""
    dialog: str = ""
    """What a dialog that was not accepted said."""


class AllowWrite(Message[WriteProgress], frozen=True):
    """Open or shut the way for the guarded requests, and say what has become of the write."""

    is_allowed: bool
