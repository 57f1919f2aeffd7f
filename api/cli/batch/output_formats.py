"""How outcomes are written: as JSON Lines, or as CSV."""

from collections.abc import Iterator
from typing import Any

from tabwright.bulk.inputs import url_of
from tabwright.cli.output.csv_lines import csv_line
from tabwright.cli.output.terminal_text import as_json_line
from tabwright.messages.request import Request

Written = dict[str, Any]

_VERDICT = ("status", "reason", "error", "note")


class JsonLines:
    def __init__(self, url: str = "") -> None:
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

    def __init__(self, url: str = "") -> None:
        super().__init__(url)
        self._asked: dict[str, None] = {}
        self._carried: dict[str, None] = {}
        self._fields: dict[str, None] = {}

    def widens(self, outcome: Written) -> bool:
        columns = (self._asked, self._carried, self._fields)
        before = sum(map(len, columns))
        self._asked |= dict.fromkeys(self._parts(outcome["input"])[1])
        self._carried |= dict.fromkeys(outcome.get("row", ()))
        self._fields |= dict.fromkeys(name for record in _records(outcome) for name in record)
        return sum(map(len, columns)) > before

    def head(self) -> str:
        own = {"input", *self._asked, *_VERDICT}
        fields = [f"data.{name}" if name in own else name for name in self._fields]
        carried = [f"row.{name}" if name in {*own, *fields} else name for name in self._carried]
        # Without the byte order mark, Excel reads UTF-8 as the local code page.
        return f"\ufeff{csv_line(['input', *self._asked, *carried, *fields, *_VERDICT])}\r\n"

    def lines(self, outcome: Written) -> str:
        subject, asked = self._parts(outcome["input"])
        start = [subject, *map(asked.get, self._asked)]
        start += map(outcome.get("row", {}).get, self._carried)
        end = [outcome[key] for key in _VERDICT]
        return "".join(
            f"{csv_line([*start, *map(record.get, self._fields), *end])}\r\n"
            for record in _records(outcome)
        )

    def _parts(self, given: Any) -> tuple[Any, dict[str, Any]]:
        """A request's URL and its other keys. A line that is no request stays as it was said."""
        if not isinstance(given, dict) or given.keys() - set(Request.__struct_fields__):
            return given, {}
        url = url_of(given) or given.get("target") or (self._url if given else "")
        return url, {key: value for key, value in given.items() if key != "target"}


def _records(outcome: Written) -> Iterator[dict[str, Any]]:
    yield from (outcome["data"] or {}).get("results") or [{}]


FORMS = {".jsonl": JsonLines, ".ndjson": JsonLines, ".csv": Csv}
