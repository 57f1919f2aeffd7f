"""Which member a request means, and whether that member can do what is asked."""

from contextlib import suppress

import msgspec

from tabwright.actors.reading.queries import has_query, query_parameter, with_query
from tabwright.actors.runtime import Context, time_left
from tabwright.messages.errors import CommandError, invalid
from tabwright.messages.library import CodeMatch, Match
from tabwright.messages.masking import MASK, mask_urls
from tabwright.messages.model import Consult
from tabwright.messages.patterns import Place, parse_pattern
from tabwright.messages.work import Job

CHOICES_OFFERED = 20

Found = list[Match | CodeMatch]


async def unambiguous(context: Context, job: Job, found: Found) -> Found:
    """With no page to try them on, only words can tell the members of different pages apart."""
    members = [match.member for match in found[:CHOICES_OFFERED]]
    if job.url or len({member.pattern or member.id for member in members}) < 2:
        return found
    if context.supervisor.is_running("model"):
        offered = [
            {"id": m.id, "pages": m.pattern, "about": m.description, "fields": m.fields}
            for m in members
        ]
        asked = msgspec.json.encode({"request": job.text, "members": offered}).decode()
        choice = {"type": "string", "enum": [*(member.id for member in members), "none"]}
        schema = {"type": "object", "properties": {"id": choice}, "required": ["id"]}
        tool = {"name": "choose", "description": "Name the member.", "parameters": schema}
        question = Consult(
            (
                {
                    "role": "system",
                    "content": "Choose the member that serves the request, or none.",
                },
                {"role": "user", "content": asked},
            ),
            ({"type": "function", "function": tool},),
        )
        for call in (await context.bus.ask("model", question, time_left())).calls[:1]:
            with suppress(msgspec.MsgspecError):
                named = msgspec.json.decode(call.arguments, type=dict[str, str]).get("id")
                if chosen := [match for match in found if match.member.id == named]:
                    return chosen
    raise CommandError(
        "needs_model",
        f"`text` fits several members: {', '.join(member.id for member in members[:5])}.",
        "Add `target.url`, `fields` or `member`.",
    )


def check_named(job: Job, match: Match) -> None:
    """Refuse a member that the caller named, if it is for something else."""
    member = match.member
    if job.url and not parse_pattern(member.pattern).covers_site(Place.of(job.url)):
        raise invalid(
            f"{member.id} is for {member.pattern}, not for this site.", "Leave `member` out."
        )
    if unknown := set(job.names) - set(member.fields):
        raise invalid(
            f"{member.id} has no field {', '.join(sorted(unknown))}.",
            f"Its fields are {', '.join(member.fields)}.",
        )
    if job.many not in (None, member.many):
        raise invalid(f"{member.id} does not give what `many` asks for.", "Leave `many` out.")


def has_types(job: Job, match: Match) -> bool:
    lists = {spec.name: spec.is_list for spec in match.recipe.template.fields}
    return all(field.is_list in (None, lists[field.name]) for field in job.wanted)


def meant(job: Job, matches: list[Match]) -> list[Match]:
    """Steps that were chosen for one wish, such as a filter, would be wrong for another. And no
    member without them will do for that wish.
    """
    wording = " ".join(mask_urls(job.text).casefold().split())
    if job.member or not job.url:
        return matches
    if not wording:
        return sorted(matches, key=lambda match: (not match.certain, match.recipe.guided))
    own = [
        match
        for match in matches
        if match.recipe.guided
        and match.certain
        and (
            wording in match.member.keywords or wording[:200] == match.member.description.casefold()
        )
    ]
    return own or [
        match
        for match in matches
        if not (match.recipe.guided and match.member.description)
        or (job.query and match.recipe.searches_by_steps)
    ]


def target_of(job: Job, match: Match) -> str | None:
    """The page to run the member on, or None if it cannot do the search that is asked for."""
    recipe = match.recipe
    url = job.url or recipe.url
    if (job.url is None and MASK in url) or (recipe.is_pinned and url != recipe.url):
        return None
    if job.query is None or recipe.route == "model":
        return url
    if recipe.query_parameter and match.certain:
        if query_parameter(url, job.query, recipe.charset) == recipe.query_parameter:
            return url
        return with_query(url, recipe.query_parameter, job.query, recipe.charset)
    searches = recipe.searches_by_steps and match.certain
    return (
        url
        if searches or has_query(url, job.query, recipe.charset, recipe.query_parameter)
        else None
    )
