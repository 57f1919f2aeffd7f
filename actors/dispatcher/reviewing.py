"""Decides what becomes of a member's failure, or of an answer that is weaker than it used to be."""

import anyio
from msgspec.structs import replace

from tabwright.actors.dispatcher.errand import Errand
from tabwright.actors.dispatcher.recalling import has_lost_a_field, lacks_taught, with_taught
from tabwright.actors.dispatcher.repairing import Repair, can_be_repaired, ignores_query, latest
from tabwright.actors.reading.walls import WALLS
from tabwright.messages.errors import CommandError
from tabwright.messages.fleet import NO_WITNESS
from tabwright.messages.library import Amend, Match
from tabwright.messages.work import Answer, Run

CLEARED_SECONDS = 600
CLEARED_KEPT = 5000

_FILES = ("home", "bundled")
_TEACH = "Teach it again: repeat the request with `examples`."


class Broken(CommandError):
    """The member no longer reads its own witnesses, and could not be mended."""


async def review(
    errand: Errand, match: Match, run: Run, outcome: Answer | CommandError
) -> Match | None:
    """A version to run instead, or None if the outcome stands."""
    answer = outcome if isinstance(outcome, Answer) else None
    # A version that came from the fleet has no witness at first, but another worker may repair it.
    member = match.member
    is_shared = member.read_only and member.kind == "recipe" and member.origin not in _FILES
    if errand.context.in_fleet and is_shared:
        if answer and answer.weakness and (whole := await _recalled(errand, match)):
            return whole
    elif not can_be_repaired(match):
        return None
    if answer and _is_cleared(errand, match, run, answer):
        return None
    async with errand.turn(f"repair {match.member.id}"):
        # Whoever had the turn before may have met the same change.
        if (newest := await latest(errand, match)).member.version != match.member.version:
            return newest
        if answer and _is_cleared(errand, match, run, answer):
            return None
        if not can_be_repaired(match):
            if isinstance(outcome, CommandError):
                raise CommandError(outcome.code, outcome.message, NO_WITNESS, outcome.debug)
            if outcome.is_strange and outcome.records:
                message = "The page is unlike those that the member knows."
                raise CommandError("site_changed", message, NO_WITNESS, outcome.debug)
            if await has_lost_a_field(errand, match.recipe, outcome):
                message = "A field is no longer found, here or on the page that was taught."
                raise CommandError("site_changed", message, NO_WITNESS, outcome.debug)
            _clear(errand, _doubt(match, run, outcome))
            return None
        repair = Repair(errand, match)
        try:
            mended = await _mended(repair, run, answer)
        except CommandError as error:
            if error.code != "site_changed":
                if error.code in WALLS and not answer:
                    raise
                if answer and answer.is_strange and answer.records:
                    raise
                return None  # nothing more is known than before
            if _is_broken(repair, answer):
                cause = "The site has changed." if answer else str(outcome)
                code = outcome.code if isinstance(outcome, CommandError) else "site_changed"
                raise Broken(code, f"{cause} {error.message}", _TEACH, outcome.debug) from None
            mended = None
        if mended:
            errand.served_by = "repair"
        elif answer:
            _clear(errand, _doubt(match, run, answer))
        return mended


async def _recalled(errand: Errand, match: Match) -> Match | None:
    """With its taught values, if it had none. Where rules disagree, those may decide."""
    member, doubt = match.member, (match.member.id, match.member.version, "taught")
    if not lacks_taught(match.recipe):
        return None
    async with errand.turn(f"repair {member.id}"):
        newest = await latest(errand, match)
        if newest.member.version != member.version or not lacks_taught(newest.recipe):
            return newest
        if _is_recent(errand, doubt):
            return None
        if lacks_taught(recipe := await with_taught(errand, match.recipe)):
            _clear(errand, doubt)
            return None
        await errand.ask("registry", Amend(member.id, member.version, recipe))
        return replace(match, recipe=recipe)


async def _mended(repair: Repair, run: Run, answer: Answer | None) -> Match | None:
    testimony = await repair.ask_a_witness()
    if testimony == "changed" and (mended := await repair.mend_witness()):
        return mended
    if testimony == "changed":
        repair.testimony = "stands"
    if answer and (not answer.is_strange or (repair.testimony == "stands" and answer.mostly_found)):
        return None
    # Beside a search that found nothing, a page may well show some other list.
    if repair.testimony == "stands" and run.query and run.recipe.template.records:
        return None
    return await repair.mend_on(run)


def _is_broken(repair: Repair, answer: Answer | None) -> bool:
    if repair.testimony == "gone":
        return answer is None or answer.is_strange
    return repair.testimony == "changed" and not repair.still_gives_its_values


def _doubt(match: Match, run: Run, answer: Answer) -> tuple[str, int, str]:
    unasked = " query" if ignores_query(match, answer, run.query) else ""
    return match.member.id, match.member.version, answer.weakness + unasked


def _clear(errand: Errand, doubt: tuple[str, int, str]) -> None:
    cleared = errand.cleared
    cleared[doubt] = anyio.current_time()
    if len(cleared) > CLEARED_KEPT:
        del cleared[next(iter(cleared))]


def _is_cleared(errand: Errand, match: Match, run: Run, answer: Answer) -> bool:
    """A weakness that has been looked into is how some pages are, and no sign of a change."""
    doubt = _doubt(match, run, answer)
    usual = ("", *(witness.weakness for witness in match.witnesses))
    return doubt[2] in usual or _is_recent(errand, doubt)


def _is_recent(errand: Errand, doubt: tuple[str, int, str]) -> bool:
    return anyio.current_time() - errand.cleared.get(doubt, float("-inf")) < CLEARED_SECONDS
