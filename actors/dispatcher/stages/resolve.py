"""Resolve: asks the registry which members are to answer."""

from contextlib import suppress

import msgspec
from msgspec.structs import replace

from tabwright.actors.dispatcher.call_context import CallContext
from tabwright.actors.dispatcher.outcomes import (
    SearchUnknown,
)
from tabwright.actors.dispatcher.variant_runs import run_if_there
from tabwright.core.errors import CommandError
from tabwright.extraction.values.comparison import shows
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
)
from tabwright.messages.member import Member
from tabwright.messages.model import Consult
from tabwright.messages.work import (
    Answer,
    Run,
)


async def resolve(
    call: CallContext, job: Job, tried: frozenset[tuple[str, int]], refuted: frozenset[str]
) -> Candidates | CodeMatch | Detour | ReadsExamples | NoMember:
    wish = Resolve(job, call.has_model, tried, refuted)
    selection = await call.ask("registry", wish)
    if isinstance(selection, Ambiguous) and call.has_model:
        chosen = await _model_choice(call, job, selection.members)
        selection = await call.ask("registry", replace(wish, chosen=chosen))
    if isinstance(selection, Ambiguous):
        raise CommandError(
            "needs_model",
            f"`text` fits several members: {', '.join(m.id for m in selection.members[:5])}.",
            "Add `target.url`, `fields` or `member`.",
        )
    return selection


def detoured(job: Job, detour: Detour) -> Job:
    request = job.request | {"target": {"url": detour.url}}
    return replace(job, url=detour.url, member=detour.member, request=request)


async def without_examples(
    call: CallContext, job: Job, reader: Match, tried: frozenset[tuple[str, int]]
) -> SearchUnknown:
    """The request for the examples' fields, and the members that must not answer it."""
    wanted = job.wanted or tuple(map(Wanted, job.names))
    many = reader.member.many if job.many is None else job.many
    rest = replace(job, examples=(), examples_url=None, more_lessons=(), wanted=wanted, many=many)
    selection = None if job.member else await resolve(call, rest, tried, frozenset())
    refuted = [
        match.member.id
        for match in (selection.matches if isinstance(selection, Candidates) else ())
        if match.member.id != reader.member.id and await _contradicts(call, job, match)
    ]
    return SearchUnknown(rest, reader, frozenset(refuted))


async def _contradicts(call: CallContext, job: Job, match: Match) -> bool:
    """Whether it reads the examples' page as one of its own, and does not give them."""
    if not (job.examples_url and match.certain and match.recipe.searches_by_steps):
        return False
    run = Run(job.session, match.recipe, job.examples_url, strict=True)
    answer = await run_if_there(call, job, run)
    return isinstance(answer, Answer) and not shows(answer.records, job.examples, answer.url)


async def _model_choice(call: CallContext, job: Job, members: tuple[Member, ...]) -> str | None:
    offered = [
        {"id": m.id, "pages": m.pattern, "about": m.description, "fields": m.fields}
        for m in members
    ]
    asked = msgspec.json.encode({"request": job.text, "members": offered}).decode()
    choice = {"type": "string", "enum": [*(member.id for member in members), "none"]}
    schema = {"type": "object", "properties": {"id": choice}, "required": ["id"]}
    tool = {"name": "choose", "description": "Name the member.", "parameters": schema}
    brief = {"role": "system", "content": "Choose the member that serves the request, or none."}
    question = Consult(
        (brief, {"role": "user", "content": asked}), ({"type": "function", "function": tool},)
    )
    for tool_call in (await call.ask("model", question)).calls[:1]:
        with suppress(msgspec.MsgspecError):
            return msgspec.json.decode(tool_call.arguments, type=dict[str, str]).get("id")
    return None
