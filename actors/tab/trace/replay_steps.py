"""A trace, as steps that a member can take again."""

from typing import get_args

from tabwright.actors.tab.trace.tracer import Tracer
from tabwright.core.errors import CommandError, invalid
from tabwright.core.masking import MASK, mask_urls
from tabwright.core.write_guard import is_same_site, writes
from tabwright.messages.recipe import Action, Step
from tabwright.messages.tab import Demonstration
from tabwright.messages.tab_commands import Reply

_RETRY_HINT = "Start the trace again on the first page, and only look, search and move about."


def demonstration(tracer: Tracer) -> Demonstration:
    if not tracer.began_at:
        raise invalid("This tab has no trace.", "Begin one with `trace start`.")
    if tracer.dropped:
        raise _refused("is too long")
    events, control = [], Reply()
    for event in (event for event in tracer.steps if "error" not in event):
        # A key goes to the field that was used last.
        control = event.get("_control") or (control if event["action"] == "press" else {})
        _check(event, control, event.get("url") or event["_at"])
        events.append(event | {"_control": control})
    url, steps = tracer.began_at, list[Step]()
    for event in _without_detours(events):
        if event["action"] == "open":  # nothing that came before it is needed
            url, steps = event["url"], []
        elif step := _step(event, event["_control"], steps):
            steps.append(step)
    if not url.startswith(("http://", "https://")):
        raise _refused("began on no web page")
    return Demonstration(url, tuple(steps))


def _check(event: Reply, control: Reply, site_url: str) -> None:
    if control.get("secret"):
        raise CommandError(
            "unsupported",
            "The demonstration types a password, and no member holds one.",
            "Log in first, and start the trace after that.",
        )
    if event["action"] in ("upload", "eval", "dialog", "forward"):
        raise _refused(f"has a step that a member cannot take: {event['action']}")
    if isinstance(event.get("value"), list) and len(event["value"]) > 1:
        raise _refused("chooses several options at once, which a member cannot")
    if control.get("writes"):
        raise _refused(f"uses {control['name']!r}, which changes something")
    may_post = bool(control.get("asks")) or event["action"] in ("open", "back", "reload")
    for request in event["requests"]:
        own = request["type"] in ("Document", "XHR", "Fetch") and is_same_site(
            site_url, request["url"]
        )
        if own and writes(
            site_url, request["method"], request["url"], request["_posted"], may_post
        ):
            sent = f"{request['method']} {mask_urls(request['url'])[:200]}"
            raise _refused(f"changes something: it sent {sent}")
        may_post = may_post or request["type"] == "Document"


def _step(event: Reply, control: Reply, earlier: list[Step]) -> Step | None:
    action: Action = "fill" if event["action"] == "type" else event["action"]
    given = next((event[k] for k in ("text", "value", "key", "direction") if k in event), "")
    text = given[0] if isinstance(given, list) else given
    if action not in get_args(Action) or text == MASK or not (control or action == "scroll"):
        return None
    selector, name = control.get("selector", ""), control.get("name", "")
    if (
        action == "fill"
        and earlier
        and (earlier[-1].action, earlier[-1].selector) == (action, selector)
    ):
        typed = earlier.pop().text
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


def _refused(why: str) -> CommandError:
    return CommandError("unsupported", f"The demonstration {why}.", _RETRY_HINT)
