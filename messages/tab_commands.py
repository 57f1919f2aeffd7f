"""The commands that act on one tab.

A docstring's first line is the command's help. An agent's tool is described by all of it.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta

from tabwright.core.settings import Seconds, Session
from tabwright.messages.base import Message, Value

Reply = dict[str, Any]

TabId = Annotated[str, Meta(description="the tab's id, from `tab list`")]
Ref = Annotated[str | int | None, Meta(description="a ref from `snap`, such as 8 or @8")]
Selector = Annotated[str | None, Meta(description="a CSS selector")]
Reveal = Annotated[bool, Meta(description="do not mask passwords, cookies and tokens")]
Size = Annotated[int, Meta(ge=200, description="the most characters to return")]
Diff = Annotated[bool, Meta(description="also return what changed")]
Pixels = Annotated[float, Meta(ge=-100_000, le=100_000)]
Share = Annotated[float, Meta(ge=0, le=1)]
Side = Annotated[int, Meta(ge=100, le=10_000)]
Positive = Annotated[int, Meta(ge=1)]


class CommandMessage(
    Message[Reply], frozen=True, kw_only=True, forbid_unknown_fields=True, rename="camel"
):
    """A command from outside."""

    timeout: Annotated[Seconds | None, Meta(description="in seconds")] = None


class OnTab(CommandMessage, frozen=True, kw_only=True):
    tab: TabId


class OnElement(OnTab, frozen=True, kw_only=True):
    ref: Ref = None
    selector: Selector = None


class Action(OnElement, frozen=True, kw_only=True):
    diff: Diff = False


class AtPoint(Action, frozen=True, kw_only=True):
    x: Annotated[Pixels | None, Meta(description="from the left of the element, or viewport")] = (
        None
    )
    y: Pixels | None = None
    modifiers: Annotated[list[str] | str, Meta(description="such as Shift")] = []


class Open(CommandMessage, frozen=True, kw_only=True):
    """Open a URL in a new background tab, or in the given one, and wait for the page.

    Then use `snap` with the `tab` that this returns.
    """

    url: str
    tab: Annotated[str | None, Meta(description="the tab to reuse")] = None
    session: Session | None = None


class Login(CommandMessage, frozen=True, kw_only=True):
    """Give a site the user name and password that it asks for by HTTP, as with Basic."""

    url: Annotated[str | None, Meta(description="by default, the tab's page")] = None
    username: str
    password: str
    tab: Annotated[str | None, Meta(description="the tab to do it in")] = None
    session: Session | None = None


class Back(OnTab, frozen=True, kw_only=True):
    """Go back in the tab's history."""

    diff: Diff = False


class Forward(OnTab, frozen=True, kw_only=True):
    """Go forward in the tab's history."""

    diff: Diff = False


class Reload(OnTab, frozen=True, kw_only=True):
    """Load the page again."""

    diff: Diff = False


class Close(OnTab, frozen=True, kw_only=True):
    """Close the tab."""

    ask: Annotated[bool, Meta(description="let a page with unsaved work ask, by a dialog")] = False


class Point(OnTab, frozen=True, kw_only=True):
    """Say which value is at a place of the page, as the viewer asks. The page gets no input."""

    x: Annotated[Share | None, Meta(description="from 0 to 1, of the viewport")] = None
    y: Share | None = None
    element: Annotated[str | None, Meta(description="from an earlier reply")] = None
    move: Literal["next", "previous", "wider"] | None = None
    marks: Annotated[list[str], Meta(max_length=200, description="elements to locate")] = []
    values: Annotated[bool, Meta(description="also the examples that it could be")] = False
    choices: Annotated[bool, Meta(description="only the options of the focused drop-down")] = False


class Snap(OnTab, frozen=True, kw_only=True):
    """Show the page as roles, names and states, with a ref for each control."""

    interactive: Annotated[bool, Meta(description="only what can be acted on")] = False
    compact: Annotated[bool, Meta(description="leave out unnamed structure")] = False
    max_depth: Annotated[Positive | None, Meta(description="levels of nesting to show")] = None
    selector: Annotated[str | None, Meta(description="only this part of the page")] = None
    max_chars: Size = 20_000
    offset: Annotated[int, Meta(ge=0, description="go on from where the last one was cut")] = 0
    diff: Annotated[bool, Meta(description="only what changed since the last such snapshot")] = (
        False
    )
    links: Annotated[bool, Meta(description="add each link's address")] = False
    reveal: Reveal = False


class Read(CommandMessage, frozen=True, kw_only=True):
    """Read a URL or an open tab as Markdown: its main content, without menus."""

    url: str | None = None
    tab: Annotated[str | None, Meta(description="read this tab instead")] = None
    format: Literal["markdown", "text"] = "markdown"
    selector: Annotated[str | None, Meta(description="only this part of the page")] = None
    whole: Annotated[bool, Meta(description="all that the page shows")] = False
    max_chars: Annotated[int, Meta(ge=1)] = 20_000
    offset: Annotated[int, Meta(ge=0, description="the last reply's nextOffset")] = 0
    session: Session | None = None


class Screenshot(OnTab, frozen=True, kw_only=True):
    """Save a picture of the page."""

    path: Annotated[str | None, Meta(description="a .png, .jpg or .webp file")] = None
    full_page: Annotated[bool, Meta(description="also what is scrolled out of view")] = False
    annotate: Annotated[bool, Meta(description="draw the refs on it")] = False


class Get(OnElement, frozen=True, kw_only=True):
    """Read something of the page or of an element."""

    attribute: Annotated[
        str, Meta(description="text, url, title, value, html, box, or an attribute")
    ]
    reveal: Reveal = False


class Eval(OnTab, frozen=True, kw_only=True):
    """Run JavaScript in the page's own world, and return its value. Promises are awaited."""

    script: str


class Click(AtPoint, frozen=True, kw_only=True):
    """Click an element, or a point."""

    button: Literal["left", "right", "middle"] = "left"
    count: Annotated[int, Meta(ge=1, le=3, description="2 for a double click")] = 1


class Hover(AtPoint, frozen=True, kw_only=True):
    """Move the pointer over an element, or a point."""


class Drag(AtPoint, frozen=True, kw_only=True):
    """Drag an element, or from a point: to another element, or by `dx` and `dy`."""

    to: Annotated[str | int | None, Meta(description="a ref or a selector")] = None
    dx: Pixels | None = None
    dy: Pixels | None = None


class Check(Action, frozen=True, kw_only=True):
    """Tick a checkbox or radio button, unless it is ticked."""


class Uncheck(Action, frozen=True, kw_only=True):
    """Clear a checkbox, unless it is clear."""


class Fill(Action, frozen=True, kw_only=True):
    """Replace the text of a field or an editor. Give a date picker a date as 2026-03-31."""

    text: str
    submit: Annotated[bool, Meta(description="then press Enter")] = False


class FormField(Value, frozen=True, kw_only=True, forbid_unknown_fields=True):
    ref: str | int | None = None
    selector: str | None = None
    value: str | bool | int | float | list[str]


class FillForm(OnTab, frozen=True, kw_only=True):
    """Set several controls of any kind, and read them all back."""

    fields: Annotated[list[FormField], Meta(min_length=1, max_length=200)]
    diff: Diff = False


class Type(Action, frozen=True, kw_only=True):
    """Add to a field's text, key by key."""

    text: str


class Select(Action, frozen=True, kw_only=True):
    """Choose from a list, a combobox or an autocomplete."""

    value: Annotated[str | list[str], Meta(description="an option's value or label")]


class Upload(Action, frozen=True, kw_only=True):
    """Give files to a file field, or to the button that opens one."""

    paths: Annotated[list[str], Meta(min_length=1)]


class Press(Action, frozen=True, kw_only=True):
    """Press a key, in the focused element or the given one."""

    key: Annotated[str, Meta(description="such as Enter, ArrowDown or Control+a")]
    repeat: Annotated[int, Meta(ge=1, le=1000)] = 1


class Scroll(Action, frozen=True, kw_only=True):
    """Scroll the page, or the area that an element is in."""

    direction: Literal["up", "down", "left", "right"] = "down"
    pixels: Positive = 600


class Wait(OnTab, frozen=True, kw_only=True):
    """Wait for an element, a text or a URL; with none of them, for the page to load."""

    selector: Selector = None
    text: Annotated[str | None, Meta(description="a text of the page")] = None
    url: Annotated[str | None, Meta(description="a part of the URL, in which * is anything")] = None
    state: Literal["visible", "hidden", "attached", "detached"] = "visible"


class Dialog(OnTab, frozen=True, kw_only=True):
    """Answer the alert, confirm, prompt or leave-page dialog that is open."""

    action: Literal["accept", "dismiss"]
    text: Annotated[str | None, Meta(description="the answer to a prompt")] = None
    diff: Diff = False


class Viewport(OnTab, frozen=True, kw_only=True):
    """Give the page another size, or a dark theme. What is left out stays as it is."""

    width: Side | None = None
    height: Side | None = None
    scale: Annotated[
        Annotated[float, Meta(ge=0.25, le=5)] | None,
        Meta(description="device pixels for each of the page's"),
    ] = None
    mobile: Annotated[bool | None, Meta(description="lay it out as a phone does, with touch")] = (
        None
    )
    color_scheme: Literal["light", "dark"] | None = None
    reset: Annotated[bool, Meta(description="first go back to the browser's own")] = False


class Pdf(OnTab, frozen=True, kw_only=True):
    """Print the page to a PDF file."""

    path: Annotated[str | None, Meta(description="a .pdf file")] = None


class StateSave(OnTab, frozen=True, kw_only=True):
    """Save the cookies and storage of the tab's site. The file holds your login."""

    path: str


class StateLoad(OnTab, frozen=True, kw_only=True):
    """Put the cookies and storage of a state file into the tab's browser."""

    path: str


class Observe(OnTab, frozen=True, kw_only=True):
    since: Annotated[int | Literal["last_action"], Meta(description="a cursor, or last_action")] = 0
    limit: Annotated[Positive | None, Meta(description="the most entries to return")] = None
    clear: Annotated[bool, Meta(description="empty the buffer afterwards")] = False
    reveal: Reveal = False


class Network(Observe, frozen=True, kw_only=True):
    """List the tab's requests."""

    filter: Annotated[str | None, Meta(description="a part of the URL")] = None
    http_method: Annotated[str | None, Meta(description="such as POST")] = None
    status: Annotated[
        Annotated[str, Meta(pattern="^[1-5][0-9xX]{2}$")] | int | None,
        Meta(description="such as 404 or 4xx"),
    ] = None
    with_body: Annotated[bool, Meta(description="add headers and bodies")] = False


class Console(Observe, frozen=True, kw_only=True):
    """List the tab's console messages."""


class Errors(Observe, frozen=True, kw_only=True):
    """List the tab's uncaught JavaScript errors."""


class Trace(OnTab, frozen=True, kw_only=True):
    """Record what the agent and the person do in the tab, with the requests that it causes."""

    action: Literal["start", "stop", "status", "events"]
    learn: Annotated[
        bool | dict[str, Any], Meta(description="on stop: make a member that does the same")
    ] = False
    request: Annotated[
        dict[str, Any], Meta(description="what that member is to give, as JSON or a file of it")
    ] = {}


class Source(OnTab, frozen=True, kw_only=True):
    """Show the page's HTML as it is now."""

    selector: Selector = None
    max_chars: Size = 20_000
    reveal: Reveal = False


class Inspect(OnTab, frozen=True, kw_only=True):
    """Gather the page's address, text, HTML and a screenshot, to see what went wrong."""
