"""Makes a recipe of a demonstration that writes. The site is not asked for anything."""

import re
from collections import Counter
from urllib.parse import urlsplit

from msgspec.structs import replace

from tabwright.core.errors import CommandError, invalid
from tabwright.core.field_text import carries, holds
from tabwright.core.masking import MASK, mask_urls
from tabwright.core.url_patterns import Location
from tabwright.core.url_shapes import shape_of
from tabwright.core.write_guard import is_same_site, writes
from tabwright.extraction.driver import PageDriver
from tabwright.extraction.learn.binding import bound, check_all_found
from tabwright.extraction.read.parameters import filled_steps, taught_parameters
from tabwright.extraction.write.confirmation import Outcome, reply_errors, with_answer
from tabwright.extraction.write.record import learn_record, with_field
from tabwright.extraction.write.sending import page_state, public_values
from tabwright.messages.demonstration import Demonstration, FormState, SeenRequest
from tabwright.messages.job import Job
from tabwright.messages.recipe import RECIPE_FORMAT, Recipe, Step, Template, Write, WriteRequest
from tabwright.messages.work import Answer, Finding, Sample

_TELEMETRY = re.compile(r"\b(collect|track(ing)?|analytics|beacon|metrics|telemetry|rum|ping)\b")


async def from_write(tab: PageDriver, job: Job, shown: Demonstration) -> Finding:
    """`tab` is the demonstration's own, and still shows the site's answer."""
    parameters = taught_parameters(job.args, write=True)
    values = {each.name: each.value for each in parameters}
    sent = _writing_requests(shown, list(values.values()))
    last = sent[0].step
    taken = replace(shown, steps=shown.steps[: last + 1], details=shown.details[: last + 1])
    binding, blanks = bound(shown.url, taken, parameters, "")
    check_all_found(binding, blanks, "any step before the write")
    if any(
        own.secret and step.action == "fill" and not step.argument
        for step, own in zip(binding.steps, taken.details, strict=True)
    ):
        raise _refused(
            "types a password, and no member holds one",
            "Log in before the trace, or make the password one of `args`.",
        )
    recipe = Recipe(
        RECIPE_FORMAT,
        "write",
        Template(()),
        mask_urls(shown.url),
        steps=tuple(binding.steps),
        parameters=tuple(binding.parameters.values()),
        blanks=blanks,
    )
    before = shown.forms.get(last) or FormState()
    before = replace(before, url=shown.pages[last])
    outcome = await _outcome(tab, shown, sent[0], before, public_values(recipe, values))
    typed = {step.argument for step in recipe.steps if step.action == "fill" and not step.partly}
    write = Write(
        tuple(WriteRequest(r.method, shape_of(r.url, before.url, values.values())) for r in sent),
        tuple(n for n in values if n in typed and carries(sent[0].url, sent[0].body, values[n])),
        accepts_dialog=last in shown.dialogs,
        form=before.controls,
    )
    template, picks, record = await learn_record(tab, job, outcome)
    steps = (
        replace(step, fleeting=not _is_held(filled, own.label, own.secret, before))
        for step, filled, own in zip(
            recipe.steps, filled_steps(recipe, values), taken.details, strict=True
        )
    )
    recipe = replace(
        recipe,
        template=template,
        steps=tuple(steps),
        parameters=tuple(replace(with_field(each, record), value="") for each in recipe.parameters),
        write=replace(with_answer(write, outcome), picks=picks),
    )
    answer = Answer(outcome.after.url, [record], (await tab.facts()).debug)
    return Finding(recipe, (record,), answer, (Sample(shown.url, None, []),))


def _writing_requests(shown: Demonstration, values: list[str]) -> list[SeenRequest]:
    """Those of the one step that writes, with the write itself first."""

    def weight(request: SeenRequest) -> int:
        return sum(carries(request.url, request.body, value) for value in values)

    def place(request: SeenRequest) -> tuple[str, str]:
        return request.method, urlsplit(request.url).path

    counts = Counter(p for p, _ in {(place(r), r.step) for r in shown.requests})
    own = [
        r
        for r in shown.requests
        if is_same_site(shown.pages[r.step], r.url) or (r.body and weight(r))
    ]
    changes = [
        r
        for r in own
        if writes(shown.pages[r.step], r.method, r.url, r.body, False)
        # What is sent at several steps, with none of the values, only watches the visit.
        and (
            r.is_document
            or (r.body and weight(r))
            or not (counts[place(r)] > 1 or _TELEMETRY.search(r.url))
        )
    ]
    pressed = [r for r in changes if shown.steps[r.step].action != "fill"]
    # A form may be sent by GET.
    found = pressed or changes or [r for r in own if r.step == len(shown.steps) - 1 and weight(r)]
    if not found:
        raise _refused(
            "sent nothing that changes the site",
            "Demonstrate up to the site's answer. What goes by a WebSocket cannot be guarded.",
        )
    main = max(
        found,
        key=lambda r: (
            r.method != "GET",
            bool(r.body and weight(r)),
            r.step,
            weight(r),
            r.is_document,
        ),
    )
    others = [
        r
        for r in pressed
        if r.step != main.step
        and not shown.steps[r.step].asks
        and not (r.method == "GET" and Location.of(r.url) == Location.of(main.url))
    ]
    if others:
        named = " and ".join(
            f"{r.method} {mask_urls(r.url)[:200]}"
            for r in sorted((others[0], main), key=lambda r: r.step)
        )
        raise _refused(f"writes at two steps: {named}", "Teach a member for each write.")
    if main.in_foreign_frame:
        raise _refused("writes from another site's frame", "Demonstrate on that frame's own page.")
    beside = []
    for request in (r for r in changes if r.step == main.step):
        if request is not main and request.method != "GET" and place(request) != place(main):
            beside.append(request)
        if request.is_document:  # the rest are the next page's own
            break
    return [main, *beside]


async def _outcome(
    tab: PageDriver,
    shown: Demonstration,
    write: SeenRequest,
    before: FormState,
    values: dict[str, str],
) -> Outcome:
    await tab.changes_within(0.2)
    await tab.await_quiet(0.3, 3)
    outcome = Outcome(values, before, await page_state(tab), write.status, write.reply)
    if (later := shown.pages[write.step + 1 :]) and Location.of(later[0]) != Location.of(
        outcome.after.url
    ):
        raise invalid(
            "The tab has left the site's answer to the write.",
            f"Go back to {mask_urls(later[0])}, and stop the trace again.",
        )
    said = reply_errors(outcome.json) or (outcome.errors if outcome.keeps_form else [])
    if write.status >= 400 or said:
        why = " ".join(said)[:400] or f"HTTP {write.status}"
        raise _refused(
            f"was itself refused by the site: {why}", "Demonstrate a write that it takes."
        )
    return outcome


def _is_held(step: Step, label: str, is_secret: bool, form: FormState) -> bool:
    if step.action in ("check", "uncheck"):
        return any(held.startswith(f"{step.action} {label}") for held in form.held)
    if step.action not in ("fill", "select"):
        return True  # there is nothing to read back
    text = MASK if is_secret else step.text
    return not step.partly and any(holds(held, text) for held in form.held)


def _refused(why: str, hint: str) -> CommandError:
    return CommandError("unsupported", f"The demonstration {why}.", hint)
