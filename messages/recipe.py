"""A recipe: data that says how to get a kind of page and where its values are.

These shapes are stored in users' libraries. `extraction/js/read/types.js` mirrors them.
"""

from typing import Any, Literal

import msgspec

RECIPE_FORMAT = 4
WITHHELD = " "
"""Replaces `Field.taught` in a fleet's copy. No real value equals it, as `fold` removes spaces."""

Kind = Literal[
    "string",
    "number",
    "integer",
    "boolean",
    "date",
    "date-time",
    "duration",
    "money",
    "markdown",
    "object",
]
Order = Literal["", "dmy", "mdy", "ymd", "hm", "ms"]
"""Of the day, month and year in 04/02/26, or what the parts of a duration such as 3:45 are."""
Lines = Literal["", "paragraphs", "all", "single", "source"]
Route = Literal["json", "fetch", "render", "model", "write"]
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
    """Find `text`, go `up` ancestors and `step` siblings on to a `tag`, then select `within` it.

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
    """The taught number's context, as `word|currency|unit`. See `settingOf` in the page code."""
    decimal: str = ""
    unit: bool = False
    """A trailing k or M is a unit here, and does not multiply."""
    brackets: bool = False
    """A number that stands alone in brackets is negative."""
    money: bool = False
    """It may be in any currency."""


class Context(_Part, frozen=True):
    """What surrounded the taught value, where a rule reads it. A value must have the same."""

    label: str = ""
    """Its label, or its column's header."""
    named: bool = False
    """The rule's selector names the field, so a reworded label does not refute it."""
    measures: tuple[str, ...] = ()
    """The currency, unit, sign and qualifier beside an amount, such as `unit:kg`."""
    legend: tuple[str, ...] = ()
    """The scale, currency and unit that a note on its table or list gave for all amounts."""
    depth: int = 0
    """How far below its row's root it was."""
    shown: bool = False
    """It was on the screen, and had nothing hidden or struck out in it."""
    box: int = 0
    """How many of its ancestors showed nothing else."""
    in_card: bool = False
    """It was in one of several cards, as a related item's value is."""
    shortened: Literal["", "some", "taught"] = ""
    """Whether some records, or the examples themselves, ended in an ellipsis."""
    gated: bool = False
    """A call to log in or subscribe followed it."""
    gates: tuple[str, ...] = ()
    """Digests of the links to log in or pay that its page had."""
    wording: tuple[str, ...] = ()
    """The loose words before and after a number or date."""
    peers: tuple[str, ...] = ()
    """For a value that only its position tells from its neighbours: a digest of each of them."""
    place: int = 0
    """Which of the `peers` it was."""
    byline: bool = False
    """It was the only name of a byline, which may have several on another page."""


class Rule(_Part, frozen=True):
    """One way to read one field."""

    find: Locator
    weight: float = 1
    """0.4 times the square root of the odds that it is right on another page."""
    source: int = 0
    """Rules with the same source read the same place, so they are not independent evidence."""
    index: int | None = None
    among: int = 0
    """How many matches the taught page had. With any other number, the rule reads nothing."""
    central: bool = False
    """Pass over matches in menus, comments, related items and the like."""
    attribute: str = ""
    """One that begins with `::` is worked out, by `js/values/drawn.js`."""
    drop: tuple[str, ...] = ()
    """Selectors of descendants whose text is left out."""
    spaced: bool = False
    markup: bool = False
    standing: bool = False
    """Leave out text that is struck through or hidden."""
    link: bool = False
    lines: Lines = ""
    """Which of the text's line breaks are kept. See `js/dom/paragraphs.js`."""
    case: Literal["", "upper", "lower"] = ""
    cut: Cut | None = None
    split: str = ""
    headed: bool = False
    """Items that end in a colon are the headings of groups, and are left out."""
    number: NumberPick | None = None
    context: Context | None = None
    strayed: bool = False
    """On some page it read another value than the rest did, and so lost most of its weight."""


class Shape(_Part, frozen=True):
    """What a field's values looked like when it was learned."""

    form: Literal["link", "numeric", "text", "any"] = "any"
    longest: int = 0


class Field(_Part, frozen=True):
    name: str
    """The fields of an object that is in a record stand beside the others, as `seller›name`."""
    kind: Kind = "string"
    is_list: bool = False
    rules: tuple[Rule, ...] = ()
    shape: Shape = Shape()
    taught: str = ""
    """The taught value. A rule that gives it on other pages too may be reading fixed text."""
    placeholders: tuple[str, ...] = ()
    """What the rules read before the page's scripts had filled in the field."""
    neighbours: tuple[str, ...] = ()
    """The first words of a record's other lines, which a rule may read if the field is missing."""
    lost: bool = False
    """The field had rules, but was not found again after the site changed."""
    confidence: float = 1
    """That the value it was learned from was the right one. Below 1 after a guess or a repair."""
    order: Order = ""
    currencies: tuple[str, ...] = ()
    """The taught currency, then the others that the taught page named."""
    language: str = ""
    """The taught page's. On a page in another, `order` and `currencies` do not hold."""
    items: "Template | None" = None
    """For a list of objects: how to read all of them on the page, whichever record they are in."""

    @property
    def is_taught(self) -> bool:
        return bool(self.rules or (self.items and self.items.records))


class Survey(_Part, frozen=True):
    """What the taught list was like. On other pages, rows that are unlike it are examined."""

    beside: bool = False
    """It was itself in a sidebar, or under a heading of related items."""
    grouped: bool = False
    """Its rows were under several headings."""
    hidden: bool = False
    adverts: bool = False
    sums: bool = False
    """Like `hidden` and `adverts`: such rows were among its records."""
    others: tuple[str, ...] = ()
    """The tag and classes of what stood before its first row, and was no record."""
    mixed: bool = False
    """A few of its rows had another class and another kind of link than the rest."""
    noun: str = ""
    """The word that the page counted its records by, as in "12 vacancies"."""
    gates: tuple[str, ...] = ()
    """As in `Context`."""
    nested: bool = False
    """Its rows held others of their own kind, which were no records."""


class Records(_Part, frozen=True):
    """Where a list's records are: elements that `selectors` vote on, or a JSON array."""

    selectors: tuple[str, ...] = ()
    span: int = 1
    """The most sibling elements that make up one record."""
    array: LinkedData | Json | None = None
    of_kind: bool = False
    """The request named one kind of row, so rows of other kinds are no records."""
    survey: Survey | None = None
    apart: str = ""
    """For a list in a record, a selector of the lookalikes that the examples passed over."""


class Template(_Part, frozen=True):
    """How to read one layout. With no `records`, the page is one record."""

    fields: tuple[Field, ...]
    records: Records | None = None
    frame: tuple[str, ...] = ()
    """The selector of each `iframe` on the way to the document that is read."""
    shadows: bool = False
    """Read the document as it is shown, with its shadow roots."""
    landmarks: tuple[str, ...] = ()
    """Selectors sampled from all over the taught page, to notice a page with another layout."""


class Option(_Part, frozen=True):
    label: str
    value: str | None = ""
    """What the site calls it in an address or a request. None leaves the query's key out."""


class Parameter(_Part, frozen=True):
    """An argument that the member takes."""

    name: str
    kind: Literal["string", "integer", "number", "boolean", "date"] = "string"
    value: str = ""
    """The taught value, which is the default. A member that writes keeps none."""
    label: str = ""
    """Its control's."""
    secret: bool = False
    options: tuple[Option, ...] = ()
    by_value: bool = False
    """Callers name an option by its value, and not by its label."""
    chooser: str = ""
    """A selector of the drop-down, or of all the links or buttons, that have the options."""
    spelling: Literal["", "lower", "upper", "slug"] = ""
    """How an address writes the value."""
    field: str = ""
    """The field in which every record had the value."""
    is_field: bool = False
    """That field had nothing else."""
    stated: bool = False
    """The page repeated the value, in a control or a heading."""
    kept: bool = False
    """The site left the value in the address."""
    other: str | None = None
    """A value that was seen to give other records."""


class Blank(_Part, frozen=True):
    """A part of an address that arguments fill in."""

    at: int | str
    """The index of a segment of the path, or a key of the query. `#` is the fragment."""
    pieces: tuple[str, ...]
    """Fixed text and the names of parameters in turn, from fixed text to fixed text."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.pieces[1::2]


class Row(_Part, frozen=True):
    """Of the rows that `selector` finds, the one whose `cell` holds an argument."""

    argument: str
    selector: str
    cell: str
    text: str = ""
    """The argument's value, during a run."""


class Step(_Part, frozen=True):
    """Something to do on the way to the records."""

    action: Action
    selector: str = ""
    name: str = ""
    """The control's accessible name."""
    text: str = ""
    """The address, text, key, option or direction."""
    is_query: bool = False
    """The step enters the search term, or opens an address with `QUERY_MARK`."""
    asks: bool = False
    """The control searches or pages, so its POST requests are allowed as reads."""
    argument: str = ""
    """The parameter that it types, chooses, or ticks a box by."""
    among: bool = False
    """`selector` finds several controls, and the argument names one."""
    partly: bool = False
    """The argument is a part of the control's name; or only its start is typed."""
    first: bool = False
    """Of the controls that `selector` finds, or of those that the query names, the first."""
    row: Row | None = None
    """`selector` is then within that row."""
    fleeting: bool = False
    """Its control no longer held the value at the step that writes, and is not read back."""

    @property
    def arguments(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.argument, self.row.argument if self.row else "")))


class WriteRequest(_Part, frozen=True):
    method: str
    shape: str
    """Of its address. See `core/url_shapes.py`."""


class Write(_Part, frozen=True):
    """What a recipe's last step sends, and how the site answered when it took that."""

    requests: tuple[WriteRequest, ...]
    """Each may be sent once. The first is the write, and the rest go with it."""
    carries: tuple[str, ...] = ()
    """The parameters whose text was in the write."""
    accepts_dialog: bool = False
    form: tuple[str, ...] = ()
    """The type and name of each control that the form showed."""
    redirects: bool = False
    lands: str = ""
    """The shape of the answer's address. Empty if that was the form's own."""
    shows: tuple[str, ...] = ()
    """The parameters whose values the answer showed."""
    notices: tuple[str, ...] = ()
    """The words in which it said that all went well."""
    clears: bool = False
    """The form was gone or empty afterwards."""
    usual_errors: tuple[str, ...] = ()
    """Digests of the texts in it that only looked like errors."""
    reply: dict[str, bool | None] = {}
    """The keys of its JSON, with the value of each flag."""
    picks: dict[str, Path] = {}
    """By field, where it is in the answer's `url`, `path`, `query` or JSON `reply`."""


class Paging(_Part, frozen=True):
    """How a list was seen to continue past its first page."""

    way: Literal["", "link", "click"] = ""
    scrolls: bool = False
    whole: int = 0
    """The most records seen on a page that had no next page."""
    size: int = 0
    """The fewest records seen on a page that had more, with no sign of it that the route sees."""
    idle: tuple[str, ...] = ()
    """The labels of doubtful controls that were tried, and brought no records."""


class Earned(_Part, frozen=True):
    """The evidence that a cheap route gives what the rendered page gives."""

    pages: tuple[str, ...] = ()
    """A digest of the address of each of the first pages on which the two agreed."""
    marks: tuple[str, ...] = ()
    """Digests of the query keys, classes, attributes and scripts of the pages on which they did."""
    audited: int = 0
    """When they last did, in seconds since 1970."""


class MissingPage(_Part, frozen=True):
    """Digests of the page that the site gave for an id or query that does not exist."""

    records: str = ""
    heading: str = ""
    """Empty if it was the taught page's too."""
    taught: str = ""
    """In place of the others, if the site gave the taught page itself."""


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
    """A count's value on the second page. For the clock, ticks per second."""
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
    currency: Path = ()
    """For money, where the record has its code. With none, `after` is the code."""


class Feed(_Part, frozen=True):
    """The JSON request behind a page."""

    request: dict[str, Any]
    """The tree that `extraction/json_api/request_tree.py` makes, with its slots left empty."""
    slots: tuple[Slot, ...]
    page: dict[str, str]
    """The parts of the URL of the page that made the request."""
    rows: Path | None
    picks: dict[str, tuple[Pick, ...]]
    usual: tuple[str, ...]
    """The kinds of value seen in replies that matched the rendered page."""
    audited: int = 0
    """When a reply last matched the rendered page, in seconds since 1970."""
    free: tuple[str, ...] = ()
    """The keys of `page` that may vary, since they were seen to change only their slots."""
    turn: tuple[Slot, ...] = ()
    """The slots that change from the second page on."""
    whole: int = 0
    """The most records seen in a reply that held the whole list."""
    ahead: bool = False
    """A reply holds more than the page shows at first."""
    first: int = 0
    """How many of a reply's records make the first page, if the page splits them into pages."""
    total: Path | None = None
    """Where a reply has the count of records that the page states."""


class Recipe(_Part, frozen=True):
    format: int
    route: Route
    template: Template
    url: str
    """The page that the recipe was taught on."""
    lands: str = ""
    """The pattern of where that page redirected to."""
    query_parameter: str = ""
    charset: str = ""
    quiet: float = 0.1
    """Seconds without a change after which a rendered page is taken to be complete."""
    usual_signs: tuple[str, ...] = ()
    """Signs of a wall or of loading that the taught page showed too, and that are ignored."""
    steps: tuple[Step, ...] = ()
    shortcut: str = ""
    """The address that the steps lead to from `url`."""
    guided: bool = False
    """A model or a person chose the steps, for one request's `text`."""
    guessed: bool = False
    """No example confirms its fields."""
    empty: str = ""
    """What the page said to a search that found nothing."""
    missing: MissingPage | None = None
    echoes: bool = False
    """The taught page repeated its query, or in its title the last part of its address."""
    titled: bool = False
    """The taught page was one record, and its title had its heading."""
    canonical: bool = False
    """The taught page gave no other address than its own as canonical."""
    earned: Earned = Earned()
    paging: Paging | None = None
    feed: Feed | None = None
    playbook: tuple[str, ...] = ()
    """For the `model` route: what a model is to do, in words."""
    variants: "tuple[Recipe, ...]" = ()
    """For the site's other layouts of the same fields. They are tried in turn."""
    parameters: tuple[Parameter, ...] = ()
    blanks: tuple[Blank, ...] = ()
    """In `url`, and in the address of any other page that it is run on."""
    shortcut_blanks: tuple[Blank, ...] = ()
    write: Write | None = None

    @property
    def is_list(self) -> bool:
        """A member that writes gives one record, even if it finds that in a list."""
        return self.template.records is not None and not self.write

    @property
    def step_arguments(self) -> set[str]:
        return {name for step in self.steps for name in step.arguments}

    @property
    def searches_by_steps(self) -> bool:
        return any(step.is_query for step in self.steps)

    @property
    def is_pinned(self) -> bool:
        """Whether a step opens a fixed URL, so that the recipe suits only the taught page."""
        return any(step.action == "open" for step in self.steps)
