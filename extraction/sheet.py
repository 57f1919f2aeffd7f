"""The results of reading a page, as `js/read/sheet.js` returns them."""

from tabwright.core.errors import Debug
from tabwright.core.masking import mask_urls
from tabwright.messages.base import Value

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

    @property
    def debug(self) -> Debug:
        return Debug(mask_urls(self.url), mask_urls(self.title), mask_urls(self.excerpt))


class NextPage(Value, frozen=True):
    """The control that leads to a list's next page. A button has no `url`."""

    url: str
    label: str


class Identity(Value, frozen=True):
    """What tells a row from another with the same values."""

    text: str
    links: str = ""
    node: str = ""
    """An id of the row's element, valid while that element exists."""


class Sheet(Value, frozen=True):
    facts: Facts
    rows: list[list[Cell]]
    landmarks: list[bool] = []
    status: int = 0
    failed_request: int = 0
    """The status of a request for data that the site answered with an error."""
    retry_after: str = ""
    identities: list[Identity] = []
    next_page: NextPage | None = None
    scripted: bool = False
