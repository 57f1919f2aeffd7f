"""Words a watch's notices, and sends them through apprise."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tabwright.actors.watcher.comparison import differing, value_at
from tabwright.core.masking import MASK, mask_urls
from tabwright.messages.watches import Notice, Watch

FAILURES_TO_TELL = 2
LINES_SHOWN = 30
LONGEST_LINE = 500

_PARTS = ("added", "removed", "changed")


def notices_for(before: Watch, after: Watch, run: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each title and body."""
    if after.failures == FAILURES_TO_TELL:
        body = f"{run['reason']}: {run['error'] or run['note']} {run['hint'] or ''}"
        yield f"{after.name} is failing, and cannot tell what changes", mask_urls(body.strip())
    if before.failures >= FAILURES_TO_TELL and not after.failures:
        yield f"{after.name} has recovered", f"It works again, after {before.failures} failed runs."
    if counts := [f"{len(run[part])} {part}" for part in _PARTS if run[part]]:
        lines = [line[:LONGEST_LINE] for line in _lines(after, run)]
        more = [f"And {len(lines) - LINES_SHOWN} more. The run's seq is {run['seq']}."]
        yield (
            f"{after.name}: {', '.join(counts)}",
            "\n".join(lines[:LINES_SHOWN] + more * (len(lines) > LINES_SHOWN)),
        )


def _lines(watch: Watch, run: dict[str, Any]) -> Iterator[str]:
    def text(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    for change in run["changed"]:
        before, after = change["before"], change["after"]
        parts = (f"{n} {text(before[n])} -> {text(after[n])}" for n in differing(before, after))
        yield (
            " ".join(["changed", *(text(value_at(after, name)) for name in watch.key)])
            + f": {', '.join(parts)}"
        )
    yield from (f"{part} {text(record)}" for part in _PARTS[:2] for record in run[part])


def masked(url: str) -> str:
    """A service may have its secret anywhere, also where a host would be."""
    scheme = re.match(r"[a-z0-9]{1,20}(?=://)|", url, re.IGNORECASE)
    assert scheme
    if re.fullmatch("(json|form|xml|http)s?", scheme[0]):
        host = re.split("[/?#]", url.partition("://")[2])[0]
        if "@" not in url or "@" in host:
            return f"{scheme[0]}://{host.rpartition('@')[2]}/{MASK}"
    return f"{scheme[0]}://{MASK}"


def service_for(url: str) -> Any:
    """None if apprise does not know it. A plain web address is a webhook, which gets JSON."""
    import apprise

    spellings = dict.fromkeys([url, re.sub("^http(?=s?://)", "json", url)])
    return next(
        (own for own in map(apprise.Apprise.instantiate, spellings) if own is not None), None
    )


def send(notice: Notice) -> bool:
    """It blocks, so it belongs in a thread."""
    import apprise

    service = service_for(notice.url)
    # As text, so that a service that takes HTML or Markdown escapes what the page wrote.
    return bool(
        service is not None
        and apprise.Apprise(service).notify(
            notice.body, notice.title, body_format=apprise.NotifyFormat.TEXT
        )
    )
