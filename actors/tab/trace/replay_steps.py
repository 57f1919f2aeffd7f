"""A trace, as steps that a member can take again."""

from typing import get_args

import msgspec

from tabwright.actors.tab.commands.buffer_reports import reply_of
from tabwright.actors.tab.page.state import PageState
from tabwright.actors.tab.trace.tracer import Tracer
from tabwright.core.errors import CommandError, invalid
from tabwright.core.masking import MASK, mask_urls
from tabwright.core.write_guard import is_same_site, writes
from tabwright.messages.demonstration import ControlDetails, Demonstration, FormState, SeenRequest
from tabwright.messages.recipe import Action, Step
from tabwright.messages.tab_commands import Reply

_RETRY_HINT = "Start the trace again on the first page, and do without that."
_WRITE_HINT = "To teach a member that writes, stop the trace again with `write`."
_ASKED = ("Document", "XHR", "Fetch")

_Taken = list[tuple[Step, Reply]]


def demonstration(tracer: Tracer) -> Demonstration:
    events = _events(tracer)
    for event in events:
        _check(event, event["_control"], event.get("url") or event["_at"])
    url, taken = _taken(tracer, events)
    return Demonstration(url, _steps(taken), _details(taken))


async def writing_demonstration(page: PageState) -> Demonstration:
    events = _events(page.tracer)
    while events and events[-1]["action"] == "eval" and not events[-1]["requests"]:
        events.pop()  # a look at the outcome
    for event in events:
        _check_action(event, "" if event["action"] == "dialog" else event["action"])
    url, taken = _taken(page.tracer, events)
    requests = [
        SeenRequest(
            at,
            request["method"],
            request["url"],
            request["_posted"],
            request["type"] == "Document",
            request["status"] or 0,
            "" if request["type"] == "Document" else await reply_of(request),
            bool(request["_body"]) and request["_body"][0] is not page.channel,
        )
        for at, (_, event) in enumerate(taken)
        for request in event["requests"]
        if request["type"] in _ASKED
    ]
    forms = {at: event["_form"] for at, (_, event) in enumerate(taken) if event.get("_form")}
    return Demonstration(
        url,
        _steps(taken),
        _details(taken),
        requests=tuple(requests),
        pages=tuple(event["_at"] for _, event in taken),
        forms=msgspec.convert(forms, dict[int, FormState]),
        dialogs=frozenset(at for at, (_, event) in enumerate(taken) if "_dialog" in event),
    )


def _events(tracer: Tracer) -> list[Reply]:
    if not tracer.began_at:
        raise invalid("This tab has no trace.", "Begin one with `trace start`.")
    if tracer.dropped:
        raise _refused("is too long")
    events, control = [], Reply()
    for event in (event for event in tracer.steps if "error" not in event):
        # A key goes to the field that was used last.
        control = event.get("_control") or (control if event["action"] == "press" else {})
        events.append(event | {"_control": control})
    return events


def _taken(tracer: Tracer, events: list[Reply]) -> tuple[str, _Taken]:
    """The first page, and each step from there with its event."""
    url, taken = tracer.began_at, _Taken()
    for event in _without_detours(events):
        if event["action"] == "open":  # nothing that came before it is needed
            url, taken = event["url"], []
        elif step := _step(event, event["_control"], taken):
            taken.append((step, event))
        elif taken and event["action"] in ("dialog", "press"):  # its requests are the last step's
            step, last = taken[-1]
            taken[-1] = step, last | {"requests": last["requests"] + event["requests"]}
    if not url.startswith(("http://", "https://")):
        raise _refused("began on no web page")
    return url, taken


def _steps(taken: _Taken) -> tuple[Step, ...]:
    return tuple(step for step, _ in taken)


def _details(taken: _Taken) -> tuple[ControlDetails, ...]:
    return tuple(msgspec.convert(event.get("_details", {}), ControlDetails) for _, event in taken)


def _check_action(event: Reply, action: str) -> None:
    if action in ("upload", "eval", "dialog", "forward", "drag"):
        raise _refused(f"has a step that a member cannot take: {action}")
    if extra := {"x", "modifiers", "repeat"} & event.keys():
        raise _refused(f"has a step that a member cannot take: {action} with `{extra.pop()}`")
    if isinstance(event.get("value"), list) and len(event["value"]) > 1:
        raise _refused("chooses several options at once, which a member cannot")


def _check(event: Reply, control: Reply, site_url: str) -> None:
    if control.get("secret"):
        raise CommandError(
            "unsupported",
            "The demonstration types a password, and no member holds one.",
            "Log in first, and start the trace after that.",
        )
    _check_action(event, event["action"])
    if control.get("writes"):
        raise _refused(f"uses {control['name']!r}, which changes something", _WRITE_HINT)
    may_post = bool(control.get("asks")) or event["action"] in ("open", "back", "reload")
    for request in event["requests"]:
        own = request["type"] in _ASKED and is_same_site(site_url, request["url"])
        if own and writes(
            site_url, request["method"], request["url"], request["_posted"], may_post
        ):
            sent = f"{request['method']} {mask_urls(request['url'])[:200]}"
            raise _refused(f"changes something: it sent {sent}", _WRITE_HINT)
        may_post = may_post or request["type"] == "Document"


def _step(event: Reply, control: Reply, earlier: _Taken) -> Step | None:
    action: Action = "fill" if event["action"] == "type" else event["action"]
    given = next((event[k] for k in ("text", "value", "key", "direction") if k in event), "")
    text = given[0] if isinstance(given, list) else given
    if action not in get_args(Action) or not (control or action == "scroll"):
        return None
    if action == "press" and text == MASK:
        return None
    selector, name = control.get("selector", ""), control.get("name", "")
    last = [(step.action, step.selector) for step, _ in earlier[-2:]]
    # In a field of several lines, a person's Enter is part of the text.
    if action == "fill" and "\n" in text and last == [("fill", selector), ("press", selector)]:
        del earlier[-1], last[-1]
    if action == "fill" and last[-1:] == [(action, selector)]:
        typed = earlier.pop()[0].text
        text = typed + text if event["action"] == "type" else text
    return Step(action, selector, name, text, asks=control.get("asks", False))


def _without_detours(events: list[Reply]) -> list[Reply]:
    """Going back undoes the step that led to a page, and all that was done there."""
    kept: list[Reply] = []
    for event in events:
        if event["action"] != "back":
            kept.append(event)
        elif earlier := [at for at, old in enumerate(kept) if old["_at"] != event["_at"]]:
            del kept[earlier[-1] :]
        else:
            raise _refused("goes back to before its start")
    return kept


def _refused(why: str, hint: str = _RETRY_HINT) -> CommandError:
    return CommandError("unsupported", f"The demonstration {why}.", hint)
