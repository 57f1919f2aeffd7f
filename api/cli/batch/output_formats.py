"""How outcomes are written: as JSON Lines, or as CSV."""

from collections.abc import Iterator
from typing import Any

from tabwright.bulk.inputs import url_of
from tabwright.cli.output.terminal_text import as_json_line
from tabwright.messages.request import Request
from tabwright.tables.csv_lines import csv_line
from tabwright.tables.csv_rows import Columns, rows_of

Written = dict[str, Any]

_STATUS_COLUMNS = ("status", "reason", "error", "note")
_TRUST_COLUMNS = ("complete", "total", "doubts")


class JsonLines:
    def __init__(self, url: str = "", per: str | None = None) -> None:
        self._per = per
        self._url = url
        """The page of the inputs that name none."""

    def widens(self, outcome: Written) -> bool:
        """Whether what has been written must be written again, to make room for this outcome."""
        return False

    def head(self) -> str:
        return ""

    def lines(self, outcome: Written) -> str:
        return f"{as_json_line(outcome)}\n"


class Csv(JsonLines):
    """A row for each record. An outcome with none still has a row."""

    def __init__(self, url: str = "", per: str | None = None) -> None:
        super().__init__(url, per)
        self._request_columns: dict[str, None] = {}
        self._row_columns: dict[str, None] = {}
        self._fields = Columns()

    def widens(self, outcome: Written) -> bool:
        before = (len(self._request_columns), len(self._row_columns), self._fields.names)
        self._request_columns |= dict.fromkeys(self._parts(outcome["input"])[1])
        self._row_columns |= dict.fromkeys(outcome.get("row", ()))
        self._fields.add(row for record in _records(outcome) for row in rows_of(record, self._per))
        return (len(self._request_columns), len(self._row_columns), self._fields.names) != before

    def head(self) -> str:
        own = {"input", *self._request_columns, *_STATUS_COLUMNS}
        fields = [f"data.{name}" if name in own else name for name in self._fields.names]
        row_columns = [
            f"row.{name}" if name in {*own, *fields} else name for name in self._row_columns
        ]
        names = ["input", *self._request_columns, *row_columns, *fields, *_STATUS_COLUMNS]
        # These came later, so a column of the user's keeps its name.
        names += [f"result.{name}" if name in names else name for name in _TRUST_COLUMNS]
        # Without the byte order mark, Excel reads UTF-8 as the local code page.
        return f"\ufeff{csv_line(names)}\r\n"

    def lines(self, outcome: Written) -> str:
        subject, request_keys = self._parts(outcome["input"])
        start = [subject, *map(request_keys.get, self._request_columns)]
        start += map(outcome.get("row", {}).get, self._row_columns)
        end = [outcome[key] for key in (*_STATUS_COLUMNS, "complete", "total")]
        return "".join(
            csv_line([*start, *map(row.get, self._fields.names), *end, _doubts(outcome, at)])
            + "\r\n"
            for at, record in enumerate(_records(outcome))
            for row in rows_of(record, self._per)
        )

    def _parts(self, given: Any) -> tuple[Any, dict[str, Any]]:
        """A request's URL and its other keys. An input that is no request is returned as is."""
        if not isinstance(given, dict) or given.keys() - set(Request.__struct_fields__):
            return given, {}
        url = url_of(given) or given.get("target") or (self._url if given else "")
        return url, {key: value for key, value in given.items() if key != "target"}


def _doubts(outcome: Written, record: int) -> str:
    """The codes of the doubts that concern this record, each with its field."""
    own = (doubt for doubt in outcome["doubts"] if doubt.get("record", record) == record)
    return " ".join(":".join(filter(None, (doubt["code"], doubt.get("field")))) for doubt in own)


def _records(outcome: Written) -> Iterator[dict[str, Any]]:
    yield from (outcome["data"] or {}).get("results") or [{}]


FORMATS = {".jsonl": JsonLines, ".ndjson": JsonLines, ".csv": Csv}
