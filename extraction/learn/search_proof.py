"""Tests that a search works: another term gives other records, and nonsense gives none."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from tabwright.core.errors import CommandError, Trait, has_trait
from tabwright.core.search_urls import with_query
from tabwright.extraction.check.answer import check_answer
from tabwright.extraction.check.identity import NONSENSE, missing_page
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.navigate.first_page import read_first_page
from tabwright.extraction.values.comparison import mentions, share_mentioning
from tabwright.messages.base import Record
from tabwright.messages.recipe import MissingPage
from tabwright.messages.work import Answer, LoadHistory, Run, Sample

TERMS_TRIED = 2
WAIT_SECONDS, LEAST_WAIT_SECONDS = 1.5, 0.3

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2}|[^\W\d_]{4,}")


@dataclass(frozen=True)
class Proven:
    sample: Sample | None
    empty: str
    missing: MissingPage | None


async def second_search(
    tab: PageDriver,
    run: Run,
    taught: Answer,
    history: LoadHistory,
    vouched: bool,
    terms: Sequence[str] = (),
) -> Proven | None:
    """None if the search fails. If `vouched`, it is enough that nonsense changes the records."""
    first = taught.records
    sample, usual = None, {*history.passing, *await short_texts(tab)}
    for term in (*terms[:TERMS_TRIED], *_terms(first, run.query or ""))[: TERMS_TRIED + 1]:
        trial = _with_term(run, term)
        records = await _records(tab, trial)
        if records and records != first and await _answers_to(tab, run, first, records, term):
            sample = Sample(trial.url, term, records, run.args)
            usual.update(await short_texts(tab))
            break
    # Records for nonsense would come about as soon as the taught ones did.
    wait = min(WAIT_SECONDS, LEAST_WAIT_SECONDS + 2 * history.pause)
    nonsense = await answer_of(tab, _with_term(run, NONSENSE), wait)
    found = nonsense.records if isinstance(nonsense, Answer) else nonsense
    finds_nothing = found == []
    # If steps follow the search, an empty result may only mean that one of them failed.
    ends_in_search = all(s.asks or s.is_query or s.first for s in run.recipe.steps[-1:])
    if not (sample or (finds_nothing and ends_in_search) or (vouched and found != first)):
        return None
    missing = None
    if isinstance(nonsense, Answer):
        missing = missing_page(
            nonsense.heading, nonsense.records, NONSENSE, taught, run.query or ""
        )
    return Proven(sample, await empty_notice(tab, usual) if finds_nothing else "", missing)


async def _answers_to(
    tab: PageDriver, run: Run, first: list[Record], records: list[Record], term: str
) -> bool:
    """A live list changes whatever the term is, so the records must also mention it more."""
    if share_mentioning(records, term) >= min(1, 1.2 * share_mentioning(first, term)):
        return True
    # A search for nearest matches gives much the same records, and only their order answers.
    return (
        mentions(records[0], term) and records[0] != first[0] and await _records(tab, run) == first
    )


def _terms(records: list[Record], query: str) -> list[str]:
    """Search terms to try: words that only some of the records have."""
    counts = Counter(
        word
        for record in records
        for word in dict.fromkeys(
            found.lower()
            for value in record.values()
            if isinstance(value, str) and not value.startswith("http")
            for found in _WORD.findall(value)
        )
        if word not in query.lower() and query.lower() not in word
    )
    distinctive = [word for word, count in counts.items() if 2 * count <= max(len(records), 2)]
    return sorted(distinctive, key=lambda word: -min(len(word), 7))[:TERMS_TRIED]


def _with_term(run: Run, term: str) -> Run:
    name, charset = run.recipe.query_parameter, run.recipe.charset
    url = with_query(run.url, name, term, charset) if name else run.url
    return replace(run, url=url, query=term)


async def _records(tab: PageDriver, run: Run) -> list[Record] | None:
    found = await answer_of(tab, run)
    return found.records if isinstance(found, Answer) else found


async def answer_of(
    tab: PageDriver, run: Run, wait: float = WAIT_SECONDS
) -> Answer | list[Record] | None:
    """If the run fails: no records if the search found nothing, None if that is unclear."""
    try:
        return check_answer(run, await read_first_page(tab, run, wait))
    except CommandError as error:
        if not has_trait(error.code, Trait.DEAD_END) and error.code != "network":
            raise
        match error.code:
            case "no_results" | "not_found":
                return []
            case "site_changed" if not run.recipe.template.records:
                return []
        return None


async def short_texts(tab: PageDriver) -> list[str]:
    return await tab.invoke("read/sheet.js", "shortTexts", tab.shadows, list[str])


async def empty_notice(tab: PageDriver, usual: set[str]) -> str:
    """The page's "no results" text: one that it did not show with results or while loading."""
    loaded = await tab.where()
    if loaded.status >= 400 or loaded.refusals or loaded.waiting:
        return ""
    pieces = [
        piece.strip(" \"'\u201c\u201d\u2018\u2019")
        for text in await short_texts(tab)
        for piece in re.split(NONSENSE, text, flags=re.IGNORECASE)
    ]
    new = [
        piece
        for piece in dict.fromkeys(pieces)
        if sum(map(str.isalpha, piece)) >= 4 and not any(piece in text for text in usual)
    ]
    # If many texts are new, this is a different page, and none of them means "no results".
    return max(new, key=len) if 0 < len(new) <= 8 else ""
