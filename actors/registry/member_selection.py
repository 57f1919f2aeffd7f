"""Which member answers a request. `select_member` decides that, from its arguments alone."""

from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec.structs import replace

from tabwright.actors.registry.entry import LibraryEntry
from tabwright.actors.registry.keywords import has_keyword, plain_text
from tabwright.core.errors import CommandError, invalid
from tabwright.core.masking import mask_urls
from tabwright.core.search_urls import fill_query, without_query
from tabwright.core.url_patterns import Location, parse_pattern, with_scheme
from tabwright.extraction.read.blanks import filled_address
from tabwright.extraction.read.parameters import checked_arguments, with_defaults
from tabwright.extraction.read.starting_point import page_to_run_on, reads_examples_only
from tabwright.extraction.values.comparison import shows
from tabwright.extraction.values.nesting import top_names, wanted_by
from tabwright.messages.handwritten import Detour
from tabwright.messages.job import Job, Wanted
from tabwright.messages.library import (
    Ambiguous,
    Candidates,
    CodeMatch,
    Match,
    NoMember,
    ReadsExamples,
    Resolve,
    Selection,
)
from tabwright.messages.member import Member

MEMBERS_TRIED = 3
CHOICES_OFFERED = 20

_STATUS_RANKS = {"trusted": 2, "probation": 1, "degraded": 0}


class _Rank(NamedTuple):
    """How well a member fits. Higher is better, and an earlier part outweighs the later ones."""

    covers_page: bool
    """If not, only a trial can tell whether the page is of its kind."""
    narrowness: int
    keyword_length: int
    field_fit: int
    status: int
    successes: int
    is_handwritten: bool


def select_member(entries: list[LibraryEntry], message: Resolve) -> Selection:
    """`entries` is the member that the job names, or else all that may fit its page or text."""
    job = message.job
    if job.member is not None:
        found = _by_name(entries[0], job)
    elif job.url is None:
        found = _by_keyword(entries, job, message.chosen)
    else:
        found = _by_page([e for e in entries if e.member.id not in message.refuted], job)
    if not isinstance(found, list):
        return found
    if job.examples and job.member is None:  # code cannot be taught
        # Nor would a member for other pages remember the examples, even if it agrees with them.
        found = [match for match in found if isinstance(match, Match) and match.certain]
    if found and isinstance(found[0], CodeMatch):
        return found[0]
    matches = [match for match in found if isinstance(match, Match)]
    if job.member is not None and matches[0].recipe.write:
        _check_named(job, matches[0], message.has_model)
        return Candidates((matches[0],))
    if job.write:
        raise invalid(f"{job.member} only reads.", "Leave `write` out.")
    return _among_recipes(_taking_arguments(matches, job), message)


def _taking_arguments(matches: list[Match], job: Job) -> list[Match]:
    """Steps would enter their taught values, so they are only for a request that asks for them."""
    if not job.args:
        return [m for m in matches if job.member or not m.recipe.step_arguments]
    able = [m for m in matches if m.recipe.parameters and m.certain]
    fitting = [m for m in able if job.args.keys() <= {each.name for each in m.recipe.parameters}]
    if job.examples:  # a member with more arguments would filter by those too
        return [
            m
            for m in fitting
            if len(m.recipe.parameters) == len(job.args) and _is_taught_at(m, job)
        ]
    if not fitting and (nearest := able or (matches if job.member else [])):
        checked_arguments(
            nearest[0].member.name or nearest[0].member.id, nearest[0].recipe, job.args
        )
    if not fitting:
        raise invalid(
            "No member for this page takes `args`.",
            "Teach one with `examples`, or name a `member`.",
        )
    return sorted(fitting, key=lambda m: (m.recipe.url != job.url, len(m.recipe.parameters)))


def _is_taught_at(match: Match, job: Job) -> bool:
    """Whether the examples' page is the member's own, but for the arguments and the search term."""
    recipe = match.recipe
    with suppress(CommandError):
        own, other = (
            filled_address(
                without_query(url, recipe.query_parameter),
                recipe,
                recipe.blanks,
                with_defaults(recipe, {}),
            )
            for url in (recipe.url, mask_urls(job.examples_url or ""))
        )
        return bool(job.member) or own == other
    return False


def similar_members(entries: list[LibraryEntry], job: Job, url: str) -> list[Match]:
    """The members whose rules an exploration may borrow to read the results of a search."""
    found = (entry.match(rank.covers_page) for rank, entry in _ranked(entries, job, url))
    return [
        match
        for match in found
        if isinstance(match, Match)
        and not (match.recipe.guessed or match.recipe.guided or match.recipe.route == "model")
        and match.member.status != "degraded"
        and _has_types(job, match)
    ]


_Found = list[Match | CodeMatch] | Detour | Ambiguous


def _by_name(entry: LibraryEntry, job: Job) -> _Found:
    if entry.member.kind == "unexplored":
        return _to_explore(entry, job)
    return _to_search_page(entry, job) or [entry.match(certain=True)]


def _by_keyword(entries: list[LibraryEntry], job: Job, chosen: str | None) -> _Found:
    if not (ranked := _ranked(entries, job, None)):
        unexplored = _ranked(entries, job, None, unexplored=True)
        return _to_explore(unexplored[0][1], job) if unexplored else []
    # With no page to try them on, only the keyword can tell members apart.
    best = [entry for rank, entry in ranked if rank.keyword_length == ranked[0][0].keyword_length]
    if job.query and any(entry.searches for entry in best):
        best = [e for e in best if e.searches or e.profile.intent.searches is not False]
    if len(best) == 1 and best[0].searches and not job.query:
        raise invalid(f"{best[0].member.id} needs a search term.", "Add `query`.")
    best = [entry for entry in best if entry.member.id == chosen] or best
    members = tuple(entry.member for entry in best[:CHOICES_OFFERED])
    if len({member.pattern or member.id for member in members}) > 1:
        return Ambiguous(members)
    return _to_search_page(best[0], job) or [entry.match(certain=True) for entry in best]


def _by_page(entries: list[LibraryEntry], job: Job) -> _Found:
    ranked = _ranked(entries, job, job.examples_url or job.url)
    if not (ranked and ranked[0][0].covers_page):
        for entry in entries:
            if (detour := _to_search_page(entry, job)) and _rank(entry, job, detour.url):
                return detour
    return [entry.match(rank.covers_page) for rank, entry in ranked]


def _among_recipes(matches: list[Match], message: Resolve) -> Selection:
    job = message.job
    for match in matches:
        if reads_examples_only(job, match) and _was_taught_examples(job, match):
            return ReadsExamples(match)
    if job.member is not None:
        _check_named(job, matches[0], message.has_model)
    matches = [
        match
        for match in matches
        if (message.has_model or match.recipe.route != "model")
        and _has_types(job, match)
        and not reads_examples_only(job, match)
    ]
    matches = _with_steps_for_text(job, matches)
    fitting = [match for match in matches if page_to_run_on(job, match)]
    cannot_search = None
    if job.query and not fitting:
        cannot_search = next((m for m in matches if m.certain and not m.recipe.steps), None)
    if job.member is not None and not (fitting or job.examples or cannot_search):
        raise invalid(
            f"{job.member} cannot go to this page, or give the types in `schema`.",
            "Leave `member` out, or teach it again with `examples`.",
        )
    for match in fitting[:1] if not job.query else ():
        if match.recipe.searches_by_steps and match.recipe.step_arguments:
            raise invalid(f"{match.member.id} needs a search term.", "Add `query`.")
    # With no query, a member that searches can only read the page as it is.
    fitting = [
        replace(m, certain=False) if m.recipe.searches_by_steps and not job.query else m
        for m in fitting
    ]
    if not job.names:  # taught members first, then guesses at this page, then other guesses
        fitting.sort(
            key=lambda m: (not m.certain, m.recipe.guessed and 1 + (m.recipe.url != job.url))
        )
    untried = tuple(
        m for m in fitting[:MEMBERS_TRIED] if (m.member.id, m.member.version) not in message.tried
    )
    return Candidates(untried) if untried else NoMember(cannot_search)


def _ranked(
    entries: list[LibraryEntry], job: Job, url: str | None, unexplored: bool = False
) -> list[tuple[_Rank, LibraryEntry]]:
    ranked = [
        (rank, entry)
        for entry in entries
        if (entry.member.kind == "unexplored") == unexplored and (rank := _rank(entry, job, url))
    ]
    return sorted(ranked, key=lambda pair: pair[0], reverse=True)


def _rank(entry: LibraryEntry, job: Job, url: str | None) -> _Rank | None:
    """None if the member cannot serve."""
    member, names = entry.member, job.names
    if member.route == "write":  # it runs only by its name
        return None
    if member.status == "dead" or len({job.many, member.many} - {None}) > 1:
        return None
    if member.fields and not set(names) <= set(member.fields):
        return None
    text = plain_text(job.text)
    keyword = max((len(k) for k in member.keywords if has_keyword(text, k)), default=0)
    covers, narrowness = True, 0
    if url is None:
        if not keyword:
            return None
    elif not member.pattern:
        return None
    else:
        pattern, page = parse_pattern(member.pattern), Location.of(url)
        covers, narrowness = pattern.covers(page), pattern.narrowness
        # Only a recipe can tell for itself whether a page is of its kind.
        worth_a_trial = keyword or (names and member.kind == "recipe")
        if not (covers or (pattern.covers_site(page) and worth_a_trial)):
            return None
    # With fields named, prefer the member with the fewest; otherwise the one with the most.
    field_fit = (-len(member.fields) or -(10**6)) if names else len(member.fields)
    status = _STATUS_RANKS[member.status]
    return _Rank(
        covers, narrowness, keyword, field_fit, status, member.success_count, entry.body is None
    )


def _check_named(job: Job, match: Match, has_model: bool) -> None:
    """Refuse a member that the caller named, if it is for something else."""
    member = match.member
    _check_site(member, job)
    if unknown := set(job.names).difference(member.fields, *map(top_names, job.all_examples)):
        raise invalid(
            f"{member.id} has no field {', '.join(sorted(unknown))}.",
            f"Its fields are {', '.join(member.fields)}. Teach it another with `examples`.",
        )
    if job.many not in (None, member.many):
        raise invalid(f"{member.id} does not give what `many` asks for.", "Leave `many` out.")
    if match.recipe.route == "model" and not has_model:
        raise CommandError(
            "needs_model",
            f"{member.id} is a playbook, which only a model can follow.",
            "Set a model: see docs/models.md.",
        )


def _check_site(member: Member, job: Job) -> None:
    pattern = member.pattern
    if job.url and pattern and not parse_pattern(pattern).covers_site(Location.of(job.url)):
        raise invalid(f"{member.id} is for {pattern}, not for this site.", "Leave `member` out.")


def _has_types(job: Job, match: Match) -> bool:
    if all(field.kind is None and field.is_list is None for field in job.wanted):
        return True
    own = {field.name: field for field in wanted_by(match.recipe.template.fields)}
    return all(_gives(own[field.name], field) for field in job.wanted if field.name in own)


def _gives(own: Wanted, asked: Wanted) -> bool:
    if asked.is_list not in (None, own.is_list):
        return False
    if asked.kind and (asked.kind == "object") != (own.kind == "object"):
        return asked.kind == "object" and own.kind == "money" and not asked.fields
    inner = {field.name: field for field in own.fields}
    return all(f.name in inner and _gives(inner[f.name], f) for f in asked.fields)


def _with_steps_for_text(job: Job, matches: list[Match]) -> list[Match]:
    """Steps that were chosen for one `text`, such as a filter, would be wrong for another `text`.
    And where a member has steps for this one, a member without them would ignore it.
    """
    wording = plain_text(mask_urls(job.text))
    if job.member or not job.url:
        return matches
    if not wording:
        return sorted(matches, key=lambda match: (not match.certain, match.recipe.guided))
    own = [
        m
        for m in matches
        if m.recipe.guided
        and m.certain
        and (wording in m.member.keywords or wording[:200] == m.member.description.casefold())
    ]
    return own or [
        m
        for m in matches
        if not (m.recipe.guided and m.member.description)
        or (job.query and m.recipe.searches_by_steps)
        or job.args
    ]


def _was_taught_examples(job: Job, match: Match) -> bool:
    """Whether a witness has these examples, so that their page needs no visit."""
    page = job.examples_url or ""
    return not (match.recipe.guessed or job.more_lessons) and any(
        witness.url == mask_urls(page) and shows(witness.records, job.examples, page)
        for witness in match.witnesses
    )


def _to_search_page(entry: LibraryEntry, job: Job) -> Detour | None:
    """The member's search page, for a `query` with no page or only the site's front page."""
    if not (entry.searches and job.query) or job.examples:
        return None
    if job.url:
        given = Location.of(job.url)
        is_front = not (given.segments or urlsplit(job.url).query)
        if not (is_front and parse_pattern(entry.member.pattern).covers_site(given)):
            return None
    # A search for the word "news" does not ask for the news search.
    text = plain_text(job.text).replace(plain_text(job.query), " ", 1)
    word = max((w for w in entry.searches if w and has_keyword(text, w)), key=len, default="")
    page = urlsplit(fill_query(entry.searches[word], job.query, ""))
    if job.url:
        page = page._replace(scheme=urlsplit(job.url).scheme, netloc=urlsplit(job.url).netloc)
    return None if page.geturl() == job.url else Detour(page.geturl(), entry.member.id)


def _to_explore(entry: LibraryEntry, job: Job) -> Detour:
    """An unexplored member has nothing to run, so the request goes on as one for its page."""
    member = entry.member
    if job.url:
        _check_site(member, job)
        return Detour(job.url)
    if not (member.pattern and job.query):
        raise invalid(
            f"{member.id} must be explored afresh, since {entry.obstacle}.", "Add `target.url`."
        )
    pattern = parse_pattern(member.pattern)
    return Detour(with_scheme(f"{Location(pattern.host, pattern.port, ()).site}/"))
