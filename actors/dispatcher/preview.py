"""`preview`: what examples would teach, before any member is saved."""

from msgspec.structs import replace

from tabwright.actors.dispatcher.answer_fit import fit_to_request
from tabwright.actors.dispatcher.call_context import CallContext
from tabwright.actors.dispatcher.request_parser import make_job
from tabwright.actors.dispatcher.success import result_of
from tabwright.actors.runtime.requests import parse_request
from tabwright.core.errors import invalid
from tabwright.messages.commands import Preview
from tabwright.messages.request import Target
from tabwright.messages.tab import Where
from tabwright.messages.tab_commands import Reply
from tabwright.messages.work import TryExamples


async def preview(call: CallContext, command: Preview, session: str) -> Reply:
    here, request = (
        (await call.ask(f"tab/{command.tab}", Where())).url,
        parse_request(command.request),
    )
    job = make_job(replace(request, target=request.target or Target(here)), session)
    if not job.examples:
        raise invalid("There is nothing to preview.", "Give `examples` or `example_pages`.")
    answer = await call.ask_explorer(TryExamples(job, command.tab))
    job = replace(job, url=here, min_confidence=call.actor.settings.min_confidence)
    result = result_of(
        job, "", fit_to_request(job, answer), "exploration", call.actor.bus.seq.next()
    )
    return replace(result, member=None).to_dict()
