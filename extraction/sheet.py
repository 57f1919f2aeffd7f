"""The results of reading a page, as `js/read/sheet.js` returns them."""

from tabwright.core.errors import Debug
from tabwright.core.masking import mask_urls
from tabwright.messages.account import Account
from tabwright.messages.base import Value
from tabwright.messages.doubt import DoubtCode
from tabwright.messages.tab import Loaded

Cell = list[list[str]]
"""What each of a field's rules read: nothing, one value, rival values, or a list's items."""


class Facts(Value, frozen=True):
    url: str
    title: str = ""
    heading: str = ""
    excerpt: str = ""
    prose: int = 0
    """Characters of text outside forms, short links and site furniture, counted up to 2000."""
    links: int = 0
    empty: str = ""
    """The page's "no results" text, if it shows one."""
    password: bool = False
    challenge: bool = False
    charset: str = ""
    canonical: str = ""
    echoes: bool = False
    """It repeats the query, if there is one."""
    reworded: str = ""
    """Its words, if it says that it searched for something else."""

    @property
    def names(self) -> str:
        return f"{self.title}\n{self.heading}"

    @property
    def debug(self) -> Debug:
        return Debug(mask_urls(self.url), mask_urls(self.title), mask_urls(self.excerpt))


class NextPage(Value, frozen=True):
    """The control that leads to a list's next page. A button has no `url`."""

    url: str
    label: str
    is_doubtful: bool = False
    """Only its place suggests that it brings more."""


class Identity(Value, frozen=True):
    """What tells a row from another with the same values."""

    text: str
    links: str = ""
    node: str = ""
    """An id of the row's element, valid while that element exists."""


class Objection(Value, frozen=True):
    """Why what a rule found does not count: its context is not the taught value's."""

    row: int
    field: int
    rule: int
    code: DoubtCode
    text: str = ""
    """If given, no rule's reading of this value counts."""


class Locale(Value, frozen=True):
    """What a page says of its dates and money. See `js/read/locale.js`."""

    language: str = ""
    host: str = ""
    dates: tuple[str, ...] = ()
    """Some of the dates that it writes in digits."""
    declared: tuple[str, ...] = ()
    """The currencies in its metadata."""
    named: tuple[str, ...] = ()
    """The words in its text that may be codes of currencies."""


class Caveat(Value, frozen=True):
    """A doubt about a reading that is returned all the same."""

    row: int
    field: int
    code: DoubtCode
    text: str


class Rows(Value, frozen=True, kw_only=True):
    rows: list[list[Cell]] = []
    objections: list[Objection] = []
    caveats: list[Caveat] = []
    inner: "list[InnerRows]" = []


class InnerRows(Rows, frozen=True, kw_only=True):
    """All that the page has of one field's list of objects."""

    field: int
    owners: list[int]
    """For each of these rows, the outer row that it belongs to, or -1."""
    accounts: list[Account]
    """For each outer row."""


class Sheet(Rows, frozen=True, kw_only=True):
    facts: Facts
    locale: Locale = Locale()
    classes: str = ""
    """A digest of the page's classes, if one of its lists is empty."""
    landmarks: list[bool] = []
    layout: str = ""
    """See `js/check/layout.js`."""
    status: int = 0
    failed_request: int = 0
    """The status of a request for data that the site answered with an error."""
    failed_url: str = ""
    retry_after: str = ""
    identities: list[Identity] = []
    next_page: NextPage | None = None
    account: Account = Account()
    scripted: bool = False
    stated: tuple[str, ...] = ()
    """The arguments that the page repeats."""
    marks: list[str] = []
    """Of a fetched page: see `js/check/marks.js`."""


def failed_request(page: Loaded | Sheet) -> str:
    url = mask_urls(page.failed_url)[:200]
    return f"The page's own request to {url} got HTTP {page.failed_request}."
