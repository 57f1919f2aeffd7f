"""Messages for a session and its tabs."""

from typing import Any, Literal

from tabwright.messages.base import Message, Value

TabKind = Literal["fetch", "render", "user"]
Buffer = Literal["network", "console", "errors"]

OWN_REQUEST = "#tabwright"
"""The fragment of a request that tabwright makes from a page. Its failure is not the page's."""


class Lease(Message[str], frozen=True):
    """Borrow one of the engine's own tabs. The answer is its address.

    The borrower names the lease, so that it can give it back even if the answer never arrived.
    """

    lease: int
    kind: TabKind
    origin: str
    fresh: bool = False
    keeps_page: bool = False
    """The page stays loaded after a run that went well, for the next such lease on its origin."""


class Release(Message[None], frozen=True):
    lease: int
    reusable: bool


class Loaded(Value, frozen=True):
    url: str
    status: int
    waiting: bool = False
    """The page has asked its own site for data, and has no answer yet."""
    failed_request: int = 0
    """The status of such a request that was refused or failed."""
    pending: tuple[str, ...] = ()
    """The ids of the unfinished requests that may yet change the page."""
    refusals: int = 0
    """How many of the page's requests for data have failed or been refused."""
    blocked: str = ""
    """The last request that was blocked since the last `Confine`."""
    retry_after: str = ""
    failed_url: str = ""
    """The address of the `failed_request`."""


class Load(Message[Loaded], frozen=True):
    """Go to a URL, and answer when its document has been parsed."""

    url: str


class Park(Message[None], frozen=True):
    """Show an empty document of this origin, without asking the site for anything."""

    origin: str


class Settle(Message[bool], frozen=True):
    """Wait, `limit` seconds at most, until the page has loaded and been still for `quiet` seconds.

    The answer is whether it was.
    """

    quiet: float
    limit: float


class Invoke(Message[str], frozen=True):
    """Call a function of a page-side module in the isolated world. JSON goes in and comes out."""

    module: str
    function: str
    argument: str
    frame: tuple[str, ...] = ()
    """The selector of each `iframe` on the way to the document."""
    shadows: bool = False
    """Reveal closed shadow roots to the isolated world first."""
    origin: str = ""
    """`Park` on this origin first."""


class Confine(Message[None], frozen=True):
    """Until the tab is released, block writes, and navigation away from this URL's site.

    Until the next document loads, POST requests are allowed only with `asks`.
    """

    url: str
    asks: bool


class Exchange(Value, frozen=True):
    """A request that a page's script made, and its reply. Nothing in it is masked."""

    method: str
    url: str
    headers: dict[str, str]
    body: str
    reply: str


class Exchanges(Message[list[Exchange]], frozen=True):
    """The tab's requests since `cursor` that were answered with JSON."""

    cursor: int


class Where(Message[Loaded], frozen=True):
    """The tab's document now, which a script may have changed since `Load`."""


class RunAdapter(Message[dict[str, Any]], frozen=True):
    helper: str
    function: str
    arguments: dict[str, str]


class OpenPrompts(Message[dict[str, Any]], frozen=True):
    """The `dialog` that the tab shows and the `login` that it asks for, if any."""


class PopupOpened(Message[None], frozen=True):
    tab: str
    url: str


class Adopt(Message[bool], frozen=True):
    """Give one of the browser's tabs an actor. The answer is whether this browser has it."""

    tab: str


class CleanUpBrowsers(Message[None], frozen=True):
    """Take over, or clear away, the browsers that a dead engine left on this home."""


class Connected(Value, frozen=True):
    mode: str
    host: str
    port: int
    headless: bool
    started_by: Literal["tabwright", "user"]
    note: str | None


class Describe(Message[Connected | None], frozen=True):
    """The session's browser, if it is connected to one."""
