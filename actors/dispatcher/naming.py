"""A request's `name`. If a member has that name already, no other may answer the request."""

from tabwright.actors.dispatcher.call_context import CallContext
from tabwright.actors.dispatcher.outcomes import Unserved
from tabwright.core.errors import invalid
from tabwright.core.member_names import name_taken
from tabwright.core.url_patterns import Location, parse_pattern
from tabwright.messages.commands import MemberName
from tabwright.messages.job import Job
from tabwright.messages.library import FindNamesake, GetMember, Match
from tabwright.messages.member import Member


async def find_namesake(call: CallContext, job: Job) -> Member | None:
    """Raises for a name that no member may have, or that the job's `member` may not."""
    if job.name is None:
        return None
    return await call.ask("registry", FindNamesake(job.name, job.member))


async def shown_again(call: CallContext, job: Job, namesake: Member | None) -> Match | None:
    """The member that a demonstration with arguments names, and is to become a version of."""
    if not (name := job.member or (namesake and namesake.id)):
        return None
    match = await call.ask("registry", GetMember(name))
    is_alike = (
        isinstance(match, Match)
        and bool(match.recipe.write) == job.write
        and _has_same_intent(job, match.member)
    )
    if not (is_alike and isinstance(match, Match)):
        raise invalid(
            f"{name} is for other pages or fields, or differs in whether it writes.",
            "Give the demonstration a `name` of its own.",
        )
    return match


def check_answerer(job: Job, namesake: Member | None, member: Member) -> None:
    if job.name and namesake and namesake.id != member.id:
        raise name_taken(job.name, namesake.id)


def allowed_matches(
    job: Job, namesake: Member | None, matches: tuple[Match, ...]
) -> tuple[Match, ...]:
    """Raises if the page is another member's. Those that are only worth a trial are dropped."""
    if not namesake:
        return matches
    own = tuple(match for match in matches if match.member.id == namesake.id)
    if not own and (other := next((match for match in matches if match.certain), None)):
        check_answerer(job, namesake, other.member)
    return own


def check_before_exploring(job: Job, namesake: Member | None, miss: Unserved) -> None:
    """Raises if what is learned could not become a version of the member that has the name."""
    if miss.replaces:
        check_answerer(job, namesake, miss.replaces.member)
    elif job.name and namesake and (miss.beside or not _has_same_intent(job, namesake)):
        raise name_taken(job.name, namesake.id)


async def give_name(call: CallContext, job: Job, namesake: Member | None, member: str) -> None:
    if job.name and not (namesake and (namesake.id, namesake.name) == (member, job.name)):
        await call.ask("registry", MemberName(id=member, name=job.name))


def _has_same_intent(job: Job, member: Member) -> bool:
    if not (job.url and member.pattern) or member.kind in ("script", "adapter"):
        return False
    return (
        parse_pattern(member.pattern).covers(Location.of(job.url))
        and len({job.many, member.many} - {None}) < 2
        and (not (job.names and member.fields) or set(job.names) == set(member.fields))
    )
