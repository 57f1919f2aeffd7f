"""Finds a site's own search, by trying what the page offers."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.core.masking import mask_urls
from tabwright.core.search_urls import QUERY_MARK, has_query, with_query
from tabwright.core.url_patterns import Location
from tabwright.extraction.check import walls
from tabwright.extraction.learn.exploration import Exploration, TriedWay
from tabwright.extraction.learn.from_examples import QUIET_SECONDS
from tabwright.extraction.navigate.steps import (
    Control,
    await_reaction,
    clear_banner,
    frame_sizes,
    take_step,
)
from tabwright.extraction.sheet import Facts
from tabwright.messages.base import Value
from tabwright.messages.recipe import Step
from tabwright.messages.work import Finding

Way = tuple[Step, ...]


class _SearchOptions(Value, frozen=True):
    boxes: list[Control]
    openers: list[Control]
    addresses: list[str]


async def find_search(exploration: Exploration) -> Finding:
    job, failure, doubtful = exploration.job, None, []
    unproved: list[TriedWay] = []
    facts = await exploration.open(exploration.url)
    untouched: Facts | None = facts
    async with aclosing(_ways(exploration, facts.url)) as ways:
        async for way in ways:
            try:
                opened, untouched = untouched if way[0].action == "fill" else None, None
                tried = await exploration.follow(way, facts.charset, opened=opened)
                landed = tried.study.answer.url
                # Enter may open the first hit. Without examples, such a page is tried last.
                if not (
                    job.examples or _is_a_search(facts.url, landed, job.query or "", facts.charset)
                ):
                    doubtful.append(tried)
                elif finding := await exploration.conclude(await exploration.shorten(tried), True):
                    return finding
                elif way[0].action != "open" or Location.of(landed) != Location.of(facts.url):
                    unproved.append(tried)  # a page that ignores a guessed `?q=` has no search
            except CommandError as error:
                # These codes mean that a page was reached, but could not be learned.
                is_unlearned = error.code == "invalid_request" or error.code == "needs_model"
                if not (is_unlearned or has_trait(error.code, Trait.DEAD_END)):
                    raise
                if is_unlearned and way[0].action != "open":
                    failure = failure or error
    for tried in doubtful:
        if finding := await exploration.conclude(await exploration.shorten(tried), True):
            return finding
    walls.check_signs(facts)
    # A search that gave records is more useful to report than the other ways' failures.
    if unproved:
        raise CommandError(
            "unsupported",
            f"A search for {job.query!r} gave records, but it was not saved: other words did not "
            "give records of their own, and nonsense did not give none. The site may ignore the "
            "query, or answer any word.",
            "Search once in a browser. If the results are right, give their address as "
            "`target.url`.",
            unproved[0].study.answer.debug,
        )
    raise failure or CommandError(
        "unsupported",
        f"No search was found on the page that answers to {job.query!r}.",
        "Search once in a browser, and give the address of the results as `target.url`. Or show "
        "the way with `trace start` and `trace stop --learn`.",
        facts.debug,
    )


def _is_a_search(start: str, landed: str, query: str, charset: str) -> bool:
    return Location.of(start) == Location.of(landed) or has_query(landed, query, charset)


async def _ways(exploration: Exploration, home: str) -> AsyncGenerator[Way, None]:
    """Ways to search, likeliest first. Each is looked for only after the earlier ones failed."""
    tab = exploration.tab
    offered = await _search_options(exploration, home)
    for box in offered.boxes:
        for way in _typing_ways(box):
            yield way
    seen = {box.selector for box in offered.boxes}
    for opener in offered.openers:
        try:
            await exploration.open(exploration.url)
            await clear_banner(tab, home)
            await take_step(tab, home, opening := opener.step("click"), None)
            await await_reaction(tab, QUIET_SECONDS, opening)
            boxes = (await _search_options(exploration, home)).boxes
        except CommandError as error:
            if not has_trait(error.code, Trait.DEAD_END):
                raise
            continue
        for box in [box for box in boxes if box.selector not in seen][:1]:
            for way in _typing_ways(box):
                yield (opening, *way)
    guessed = with_query(exploration.url, "q", "MARK", "").replace("q=MARK", f"q={QUERY_MARK}", 1)
    for address in dict.fromkeys([*offered.addresses, guessed]):
        if mask_urls(address) == address and Location.of(home).shares_site(Location.of(address)):
            yield (Step("open", text=address, is_query=True),)


def _typing_ways(box: Control) -> list[Way]:
    """Steps with Enter, then without: before Enter, a box may show only suggestions."""
    fill = box.step("fill", is_query=True)
    return [(fill, box.step("press", "Enter")), (fill,)]


async def _search_options(exploration: Exploration, home: str) -> _SearchOptions:
    tab, offered = exploration.tab, _SearchOptions([], [], [])
    await clear_banner(tab, home)
    for frame, size in (await frame_sizes(tab)).items():
        tab.frame, tab.shadows = frame, size.shadow_text > 0
        found = await tab.invoke("navigate/steps.js", "searches", None, _SearchOptions)
        offered.boxes.extend(found.boxes)
        offered.openers.extend(found.openers)
        offered.addresses.extend([] if frame else found.addresses)
    return offered
