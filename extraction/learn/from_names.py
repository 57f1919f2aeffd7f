"""Learns a page without examples, by guessing examples from field names and the page."""

from typing import Any

from msgspec.structs import replace

from tabwright.core.errors import CommandError
from tabwright.extraction.check import walls
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn.examples import without_fields
from tabwright.extraction.learn.from_examples import (
    QUIET_SECONDS,
    Learned,
    Surface,
    facts_unless_walled,
    induce,
    verified_study,
)
from tabwright.extraction.learn.siblings import read_linked_siblings
from tabwright.extraction.learn.verification import NotLearned
from tabwright.extraction.navigate.first_page import WAIT_FOR_DATA_SECONDS
from tabwright.extraction.navigate.steps import (
    await_reaction,
    clear_banner,
    frame_sizes,
    get_past_banner,
)
from tabwright.extraction.sheet import Facts
from tabwright.extraction.values.nesting import flat_wanted
from tabwright.extraction.values.types import plain_kind
from tabwright.messages.base import Record, Value
from tabwright.messages.doubt import GUESSED
from tabwright.messages.job import Job, Wanted


class Guess(Value, frozen=True):
    examples: tuple[Record, ...]
    many: bool
    confidences: dict[str, float] = {}
    outline: list[dict[str, Any]] = []


def plain_wanted(wanted: tuple[Wanted, ...]) -> tuple[Wanted, ...]:
    """Flat, and in the kinds that a page has."""
    return tuple(
        replace(f, kind=f.kind and plain_kind(f.kind), fields=plain_wanted(f.fields))
        for f in flat_wanted(wanted)
    )


async def guess_at(tab: PageDriver, job: Job) -> Guess:
    arguments = {
        "fields": plain_wanted(job.wanted),
        "many": job.many,
        "text": job.text,
        "query": job.query,
    }
    return await tab.invoke("learn/guess.js", "guess", arguments | {"shadows": tab.shadows}, Guess)


async def from_names(tab: PageDriver, job: Job, url: str, siblings: int) -> Learned:
    tab.frame, tab.shadows = (), False
    home = (await tab.where()).url
    # Without examples there is no sign that the data has loaded, so wait for the page.
    await clear_banner(tab, home)
    await await_reaction(tab, QUIET_SECONDS, None)
    while True:
        facts, outline = await facts_unless_walled(tab, url), []
        walls.check_signs(facts)
        walls.check_login_page(facts)
        walls.check_requests(await tab.where(), facts)
        for surface in await _likeliest_surfaces(tab):
            tab.frame, tab.shadows = surface
            await tab.await_quiet(QUIET_SECONDS, 1)
            walls.check_signs(inner := await tab.facts())
            guess = await guess_at(tab, job)
            if guess.examples and not guess.many and await read_linked_siblings(tab, siblings):
                guess = await guess_at(tab, job)
            outline += guess.outline
            if found := await from_guessed(tab, job, guess, inner):
                doubts = (*found.answer.doubts, GUESSED)
                return Learned(found.template, found.examples, replace(found.answer, doubts=doubts))
        tab.frame, tab.shadows = (), False
        if not await tab.has_more(WAIT_FOR_DATA_SECONDS - 1, QUIET_SECONDS) and not (
            await get_past_banner(tab, home, QUIET_SECONDS, job.query)
        ):
            raise _cannot_tell(job, facts, outline)


async def _likeliest_surfaces(tab: PageDriver) -> list[Surface]:
    """The two frames with most text. One with less than the top page is probably an advert."""
    found = await frame_sizes(tab)
    sizes = {frame: frame_size.text + frame_size.shadow_text for frame, frame_size in found.items()}
    frames = [frame for frame, size in sizes.items() if size >= sizes.get((), 0)]
    frames.sort(key=lambda frame: -sizes[frame])
    return [(frame, found[frame].shadow_text > 0) for frame in frames[:2]] or [((), False)]


async def from_guessed(tab: PageDriver, job: Job, guess: Guess, facts: Facts) -> Learned | None:
    """Learn from guessed examples. A field that no rule can give is dropped, and is null."""
    examples = guess.examples
    while examples := tuple(filter(None, examples)):
        taught = replace(job, examples=examples, many=guess.many)
        try:
            induced = await induce(tab, taught)
            return await verified_study(tab, taught, induced, facts, guess.confidences)
        except NotLearned as error:
            # Fields that nobody asked for may be what keeps the examples from forming a list.
            extras = [] if job.names else list(examples[0])[2:]
            if not (dropped := error.fields or extras[len(extras) // 2 :]):
                return None
            if (fewer := without_fields(examples, frozenset(dropped))) == examples:
                return None
            examples = fewer
    return None


def _cannot_tell(job: Job, facts: Facts, outline: list[dict[str, Any]]) -> CommandError:
    what = f"where it has {', '.join(job.names)}" if job.names else "what its records are"
    error = CommandError(
        "needs_model",
        f"No member knows this kind of page, and the page does not make plain {what}.",
        "Repeat the request with `examples`: one record as the page shows it, or two of a list."
        + (" `outline` has candidates to copy from." if outline else ""),
        facts.debug,
    )
    error.outline = outline[:4]
    return error
