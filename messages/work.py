"""Messages for the runner, the explorer and the distiller."""

from dataclasses import dataclass
from typing import Any, Literal

from tabwright.core.errors import Debug
from tabwright.core.masking import mask_urls
from tabwright.messages.account import Account, InnerAccount
from tabwright.messages.base import Message, Record, Value
from tabwright.messages.demonstration import Demonstration
from tabwright.messages.doubt import Doubt
from tabwright.messages.evidence import Evidence
from tabwright.messages.handwritten import Adapter, CodeResult, Script
from tabwright.messages.job import Job, Wanted
from tabwright.messages.library import Match
from tabwright.messages.member import Member, Places, Witness
from tabwright.messages.recipe import Option, Recipe, Template
from tabwright.messages.request import Result
from tabwright.messages.tab_commands import Read, Reply

WITNESS_RECORDS = 3


class Answer(Value, frozen=True):
    """Records that passed their checks."""

    url: str
    records: list[Record]
    """Flat, but for their lists of objects, and with None for an empty list."""
    debug: Debug
    doubts: tuple[Doubt, ...] = ()
    remarks: tuple[str, ...] = ()
    """What is worth saying in the `note`, and is no doubt."""
    complete: bool = True
    """Nothing suggests that the site has more records for the request."""
    total: int | None = None
    """How many records the page says that there are."""
    account: Account | None = None
    """A list's, until `accounted` has turned it into `complete`, `total` and doubts."""
    inner_accounts: tuple[InnerAccount, ...] = ()
    shape: tuple[Wanted, ...] = ()
    """The fields of the recipe that read the records, if some of them are lists."""
    heading: str = ""
    """The page's title and main heading."""
    marks: tuple[str, ...] = ()
    """Of a fetched page: what may make it differ when it is rendered."""
    places: Places = ()
    firm: bool = True
    """Every field was found, and most rules held."""
    mostly_found: bool = True
    weakness: str = ""
    """Names the rules that did not hold. Pages with the same layout give the same text."""
    layout: str = ""
    """A digest of where the values stand. Empty if no page was read."""
    is_strange: bool = False
    """The page has few of the taught page's landmarks."""
    revised: Recipe | None = None
    """The recipe, with what this run found out about its paging or its JSON request."""
    evidence: list[dict[str, Evidence]] = []
    """For each record, by field. Empty if no recipe read the records."""
    refined: Template | None = None
    """The template with less weight on the rules that strayed from the others on this page."""
    stated: tuple[str, ...] | None = None
    """The arguments that the page repeats. None if no page was read."""

    def witness(self, url: str, query: str | None, args: dict[str, str]) -> Witness:
        records = self.records[:WITNESS_RECORDS]
        return Witness(
            mask_urls(url), query, records, {}, self.places, self.weakness, self.layout, args
        )


class Run(Message[Answer], frozen=True):
    session: str
    recipe: Recipe
    url: str
    query: str | None = None
    strict: bool = False
    """The page may not be of the recipe's kind, so nothing may be missing or doubtful."""
    wary: bool = False
    """Nothing in the URL says what kind of page it is, so most fields must be there."""
    witness: bool = False
    """Also collect the values' places."""
    limit: int | None = None
    """Go on past the first page, up to this many records."""
    args: dict[str, str] = {}
    """`url` has them already. A step whose argument is not here takes the taught value."""
    is_probe: bool = False
    """Its records are only compared with others, so a fetched page with none is not rendered."""


class ListOptions(Message[tuple[Option, ...]], frozen=True):
    """The options that a parameter's control has now."""

    run: Run
    parameter: str


@dataclass
class WriteAttempt:
    """Shared by the asker and the runner, as no answer comes after a time-out or a crash."""

    may_have_sent: bool = False


class RunWrite(Message[Answer], frozen=True):
    run: Run
    is_dry: bool
    attempt: WriteAttempt


class RunCode(Message[CodeResult], frozen=True):
    session: str
    code: Adapter | Script
    given: dict[str, Any]
    """An adapter's arguments, or a script's request."""
    tab: str | None = None
    """The open tab that an adapter is to run in."""


class ReadPage(Message[Reply], frozen=True):
    session: str
    command: Read
    """Its `url` has been checked, or its `tab` has an actor."""


class LoadHistory(Value, frozen=True):
    """What a page did while it loaded."""

    passing: list[str]
    """Texts that the page showed and then replaced."""
    pause: float
    """The longest time, in seconds, between two changes of the page."""


class Sample(Value, frozen=True):
    """What the rendered page gave for one request."""

    url: str
    query: str | None
    records: list[Record]
    args: dict[str, str] = {}


class Finding(Value, frozen=True):
    """What exploring found: a recipe that has not been tried in a fresh tab, and what it read."""

    recipe: Recipe
    examples: tuple[Record, ...]
    """The caller's, or those that the explorer or the model chose."""
    answer: Answer
    samples: tuple[Sample, ...]
    """The request that was explored, then the second search or the other `example_pages`."""
    history: LoadHistory = LoadHistory([], 0)
    fallback: "Finding | None" = None
    """A playbook to save instead, if the recipe fails its self-test."""
    siblings: tuple[str, ...] = ()
    """Pages of the same kind that the explored one links to."""


class Explore(Message[Finding], frozen=True):
    job: Job
    url: str
    known: Template | None = None
    """The template of a member that reads this page, but cannot search."""
    shown: Demonstration | None = None
    is_target: bool = True
    """False for the examples' page, which is never searched."""


class TryExamples(Message[Answer], frozen=True):
    """Learn the job's examples, and read an open tab by them."""

    job: Job
    tab: str


class FindFields(Message[Finding], frozen=True):
    """Find a recipe's fields again, on its witness's page or on another."""

    session: str
    recipe: Recipe
    witness: Witness
    url: str
    query: str | None
    text: str
    is_witness: bool
    share_needed: float
    args: dict[str, str] = {}


class FollowPlaybook(Message[Answer], frozen=True):
    """Have the model follow a playbook."""

    job: Job
    url: str
    recipe: Recipe


class Learn(Message[Result], frozen=True):
    request: dict[str, Any]
    session: str
    demonstration: Demonstration


class Distill(Message[Member], frozen=True):
    job: Job
    finding: Finding
    replaces: Match | None = None
    beside: bool = False
    """Save it beside a member of the same intent that reads another layout."""
    still_works: bool = False
    """The replaced member passed its checks on this page, and only disagreed with the examples."""


class SaveRepair(Message[Member], frozen=True):
    """Save what a repair found as the member's next version."""

    job: Job
    finding: Finding
    old: Match
    witness: Witness
    witness_state: Literal["stands", "changed", "gone"]
    """The state of `witness`, as in `WitnessReport`."""


class Proof(Value, frozen=True):
    """One trial of a recipe: its answer if it had one, and what each field's rules read."""

    answer: Answer | None
    problem: str
    template: Template
    """The template without the rules that did not hold."""
    readings: dict[str, tuple[str, ...]]
    heading: str = ""
    """As in `Answer`, of a page that loaded and that the rules could not read."""


class SelfTest(Message[Proof], frozen=True):
    """Run a recipe that is not yet saved, by its own route only."""

    session: str
    recipe: Recipe
    url: str
    query: str | None
    args: dict[str, str] = {}
    fresh: bool = True
    """In a new tab, so that nothing which exploring left behind can help it."""


class Checkup(Value, frozen=True):
    state: Literal["healthy", "repaired", "broken", "unknown"]
    """`unknown` if a wall, the network or a lack of witnesses stood in the way."""
    detail: str
    version: int


class Examine(Message[Checkup], frozen=True):
    """For the dispatcher: read a recipe's witness pages again. This does not count as a run."""

    member: str
    session: str
    repair: bool
