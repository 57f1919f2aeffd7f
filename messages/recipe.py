"""A recipe: data that says how to get a kind of page and where its values are.

These shapes are stored in users' libraries. `actors/js/reading/types.js` mirrors them.
"""

from typing import Any, Literal

import msgspec

RECIPE_FORMAT = 2
WITHHELD = " "
"""For `taught`, in a fleet's copy. No value is this, as spaces are folded away."""

Kind = Literal["string", "number", "integer", "boolean"]
Route = Literal["json", "fetch", "render", "model"]
Path = tuple[str | int, ...]
Action = Literal[
    "open", "click", "hover", "fill", "press", "select", "check", "uncheck", "scroll", "wait"
]
Source = Literal[
    "query", "page", "clock", "cookie", "storage", "element", "script", "request", "count", "cursor"
]


class _Part(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class _Locator(_Part, frozen=True, tag_field="by", tag=str.lower):
    """Finds elements or JSON values, in the page or in one record of it."""


class Css(_Locator, frozen=True):
    selector: str
    """Empty for the record's own element."""
    root: int | None = None
    """Which of a record's sibling elements to look in."""
    has: str = ""
    """Text that the element must contain."""


class Label(_Locator, frozen=True):
    """From a text, `up` ancestors, then `step` siblings on to a `tag`, then `within` it.

    A `step` of 0 takes every such sibling, up to the next heading.
    """

    text: str
    up: int
    step: int
    tag: str
    within: str = ""


class Column(_Locator, frozen=True):
    header: str
    within: str = ""


class Preceding(_Locator, frozen=True):
    """The last match before the record, such as the heading of its group."""

    selector: str


class Microdata(_Locator, frozen=True):
    type: str
    path: tuple[str, ...]


class LinkedData(_Locator, frozen=True):
    """JSON-LD."""

    type: str
    path: tuple[str | int, ...]


class Json(_Locator, frozen=True):
    """JSON in a script or an attribute; or, with no `selector`, the record itself."""

    path: tuple[str | int, ...]
    selector: str = ""
    attribute: str = ""
    marker: str = ""
    """The name that a script assigns the JSON to."""


class ScriptKey(_Locator, frozen=True):
    """`key: "value"` in a script that is not JSON."""

    key: str


class Address(_Locator, frozen=True):
    """The page's URL."""


Locator = Css | Label | Column | Preceding | Microdata | LinkedData | Json | ScriptKey | Address


class Cut(_Part, frozen=True):
    """The part of a text between two marks. A negative count is from the text's end."""

    after: str = ""
    after_count: int = 1
    before: str = ""
    before_count: int = 1
    below: bool = False
    """The value begins on the line after its mark."""


class NumberPick(_Part, frozen=True):
    """Which of a text's numbers, and how it is written."""

    prefix: str = ""
    suffix: str = ""
    index: int | None = None
    setting: str = ""
    """The currency sign and unit that it had, and whether a word led up to it."""
    decimal: str = ""
    unit: bool = False
    """A trailing k or M is a unit here, and does not multiply."""


class Rule(_Part, frozen=True):
    """One way to read one field."""

    find: Locator
    weight: float = 1
    source: int = 0
    """Rules with the same source read the same place, so they are not independent evidence."""
    index: int | None = None
    among: int = 0
    """How many matches there must be for `index` to mean what it did."""
    central: bool = False
    """Pass over matches in menus, comments, related items and the like."""
    attribute: str = ""
    drop: tuple[str, ...] = ()
    """Selectors of descendants whose text is left out."""
    spaced: bool = False
    markup: bool = False
    standing: bool = False
    """Leave out text that is struck through or hidden."""
    link: bool = False
    case: Literal["", "upper", "lower"] = ""
    cut: Cut | None = None
    split: str = ""
    headed: bool = False
    """Items that end in a colon are the headings of groups, and are left out."""
    number: NumberPick | None = None


class Shape(_Part, frozen=True):
    """What a field's values looked like when it was learned."""

    form: Literal["link", "numeric", "text", "any"] = "any"
    longest: int = 0


class Field(_Part, frozen=True):
    name: str
    kind: Kind = "string"
    is_list: bool = False
    rules: tuple[Rule, ...] = ()
    shape: Shape = Shape()
    taught: str = ""
    """The taught value as read. A rule that gives it on every page is reading the template."""
    placeholders: tuple[str, ...] = ()
    """What the rules read before the page's scripts had filled it in."""
    neighbours: tuple[str, ...] = ()
    """How a record's other lines begin. One of them takes this field's place if it is missing."""
    lost: bool = False
    """It had rules, and was not found again when the site changed."""


class Records(_Part, frozen=True):
    """Where a list's records are: elements that `selectors` vote on, or a JSON array."""

    selectors: tuple[str, ...] = ()
    span: int = 1
    """The most sibling elements that make up one record."""
    array: LinkedData | Json | None = None


class Template(_Part, frozen=True):
    """How to read one layout. With no `records`, the page is one record."""

    fields: tuple[Field, ...]
    records: Records | None = None
    frame: tuple[str, ...] = ()
    """The selector of each `iframe` on the way to the document that is read."""
    shadows: bool = False
    """Read the document as it is shown, with its shadow roots."""
    landmarks: tuple[str, ...] = ()
    """Selectors of parts from all over the taught page."""


class Step(_Part, frozen=True):
    """Something to do on the way to the records."""

    action: Action
    selector: str = ""
    name: str = ""
    """What the control says."""
    text: str = ""
    """The address, text, key, option or direction."""
    is_query: bool = False
    """It enters the search term, or opens an address with `QUERY_MARK`."""
    asks: bool = False
    """The control searches or pages, so what it posts is a question and changes nothing."""


class Paging(_Part, frozen=True):
    """How a list was seen to go on."""

    way: Literal["", "link", "click"] = ""
    scrolls: bool = False
    whole: int = 0
    """The most records that a page had when there was no way on."""


class Slot(_Part, frozen=True):
    """A part of a request that is worked out anew each time."""

    at: Path
    source: Source
    key: str = ""
    """The part of the page's address, the cookie, the storage key, the selector or the URL."""
    attribute: str = ""
    path: Path = ()
    """Where the value is, if the source holds JSON."""
    before: str = ""
    after: str = ""
    start: int = 0
    """A count's value on the second page. For the clock, its ticks in a second."""
    step: int = 0
    is_number: bool = False
    lower: bool = False


class Pick(_Part, frozen=True):
    """Where a JSON record has a field, and what the page puts around it."""

    path: Path
    before: str = ""
    after: str = ""
    markup: bool = False
    link: bool = False


class Feed(_Part, frozen=True):
    """The JSON request behind a page."""

    request: dict[str, Any]
    """As `feeds/parts.py` takes it apart, with nothing in its slots."""
    slots: tuple[Slot, ...]
    page: dict[str, str]
    """The parts of the page's address that it was made for."""
    rows: Path | None
    picks: dict[str, tuple[Pick, ...]]
    usual: tuple[str, ...]
    """The kinds of value that replies had while the page agreed with them."""
    audited: int = 0
    """When the page last agreed with it, in seconds since 1970."""
    free: tuple[str, ...] = ()
    """The parts of the address that have been seen to change nothing but their slots."""
    turn: tuple[Slot, ...] = ()
    """What changes from the second page on."""
    whole: int = 0
    """The most records that a reply had when the page had no others."""
    ahead: bool = False
    """A reply holds more than the page shows at first."""
    first: int = 0
    """How many of those make the first page, if the page divides them."""


class Recipe(_Part, frozen=True):
    format: int
    route: Route
    template: Template
    url: str
    """The page that it was taught on."""
    lands: str = ""
    """The pattern of where that page redirected to."""
    query_parameter: str = ""
    charset: str = ""
    quiet: float = 0.1
    """Seconds without a change after which a rendered page is taken to be complete."""
    usual_signs: tuple[str, ...] = ()
    """Signs of trouble that the taught page showed too, and that therefore mean nothing."""
    steps: tuple[Step, ...] = ()
    shortcut: str = ""
    """The address that the steps lead to from `url`."""
    guided: bool = False
    """A model or a person chose the steps, for what one request's `text` asked."""
    guessed: bool = False
    """No example confirms its fields."""
    empty: str = ""
    """What the page said to a search that found nothing."""
    paging: Paging | None = None
    feed: Feed | None = None
    playbook: tuple[str, ...] = ()
    """For the `model` route: what a model is to do, in words."""
    variants: "tuple[Recipe, ...]" = ()
    """For the site's other layouts of the same fields. They are tried in turn."""

    @property
    def searches_by_steps(self) -> bool:
        return any(step.is_query for step in self.steps)

    @property
    def is_pinned(self) -> bool:
        """It goes to an address of its own, which is right only for the page it was taught on."""
        return any(step.action == "open" for step in self.steps)
