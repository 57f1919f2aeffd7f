"""What has changed between a watch's last records and a new answer. Pure functions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from tabwright.core.errors import invalid
from tabwright.extraction.values.comparison import fold
from tabwright.messages.base import Record
from tabwright.messages.request import Result
from tabwright.messages.watches import Known

_OF_LENGTH = ("cut_off", "total_differs", "unread_rows", "rows_left_out", "repeated_rows")
"""With no field, these say that records are lacking, and nothing against those that were read."""


class Changes(NamedTuple):
    added: list[Record]
    removed: list[Record]
    changed: list[dict[str, Record]]
    known: list[Known]
    """For the next run to compare with."""
    is_sure: bool
    """The answer was whole and without doubt."""


def compared(known: list[Known] | None, result: Result, key: Sequence[str]) -> Changes:
    """Raises `invalid_request` if the key does not tell the records apart."""
    codes = {d["code"] for d in result.doubts if "field" in d or d["code"] not in _OF_LENGTH}
    is_sure = bool(result.complete) and not result.doubts
    now = _by_key(result.records, key, may_lack=bool(codes - {"guessed"}))
    then = {_key_of(each.record, key): each for each in known or ()}
    added = {own: record for own, record in now.items() if own not in then}
    if not is_sure:
        # A misread key looks like a new record. One that is really new is so in the next run too.
        added = added if known is None or codes <= {"guessed"} else {}
        kept = [*then.values(), *(Known(record, codes <= {"guessed"}) for record in added.values())]
        return Changes(list(added.values()), [], [], kept, False)
    removed = [each.record for own, each in then.items() if own not in now and each.is_sure]
    changed = [
        {"before": before.record, "after": record}
        for own, record in now.items()
        if (before := then.get(own)) and before.is_sure and differing(before.record, record)
    ]
    return Changes(
        list(added.values()), removed, changed, [Known(r, True) for r in now.values()], True
    )


def differing(before: Record, after: Record) -> list[str]:
    """A field that only one of them has is a change of the member, and not of the site."""
    return [
        name for name in after if name in before and _plain(before[name]) != _plain(after[name])
    ]


def _by_key(
    records: list[Record], key: Sequence[str], may_lack: bool
) -> dict[bytes | None, Record]:
    if not key and len(records) > 1:
        raise invalid(
            "The watch has no `key`, and its request gives a list.", "Add it again with one."
        )
    by_key: dict[bytes | None, Record] = {}
    for at, record in enumerate(records):
        if (own := _key_of(record, key)) is not None and own not in by_key:
            by_key[own] = record
        elif not may_lack:
            values = {name: value_at(record, name) for name in key}
            problem = "is missing" if own is None else "is not unique"
            raise invalid(
                f"The `key` {problem}: record {at} has {str(values)[:200]}.",
                f"Add the watch again, with a key from {', '.join(record)}.",
            )
    return by_key


def _key_of(record: Record, key: Sequence[str]) -> bytes | None:
    values = [_plain(value_at(record, name)) for name in key]
    return None if key and all(value is None for value in values) else msgspec.json.encode(values)


def value_at(record: Record, path: str) -> Any:
    head, _, rest = path.partition(".")
    if path in record or not isinstance(record.get(head), dict):
        return record.get(path)
    return value_at(record[head], rest)


def _plain(value: Any) -> Any:
    """A redesign may space a text differently."""
    if isinstance(value, dict):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return fold(value) if isinstance(value, str) else value
