"""How outcomes are written: as JSON Lines, or as CSV."""

from collections.abc import Iterator
from typing import Any

from tabwright.commandline.show import as_json_line
from tabwright.commandline.spreadsheet import csv_line

Written = dict[str, Any]

_VERDICT = ("status", "reason", "error", "note")


class JsonLines:
    def widens(self, outcome: Written) -> bool:
        """Whether what has been written must be written again, to make room for this outcome."""
        return False

    def head(self) -> str:
        return ""

    def lines(self, outcome: Written) -> str:
        return f"{as_json_line(outcome)}\n"


class Csv(JsonLines):
    """A row for each record. An outcome with none still has a row."""

    def __init__(self) -> None:
        self._carried: dict[str, None] = {}
        self._fields: dict[str, None] = {}

    def widens(self, outcome: Written) -> bool:
        before = len(self._carried) + len(self._fields)
        self._carried |= dict.fromkeys(outcome.get("row", ()))
        self._fields |= dict.fromkeys(name for record in _records(outcome) for name in record)
        return len(self._carried) + len(self._fields) > before

    def head(self) -> str:
        own = {"input", *_VERDICT}
        fields = [f"data.{name}" if name in own else name for name in self._fields]
        carried = [f"row.{name}" if name in {*own, *fields} else name for name in self._carried]
        # Without the byte order mark, Excel reads UTF-8 as the local code page.
        return f"\ufeff{csv_line(['input', *carried, *fields, *_VERDICT])}\r\n"

    def lines(self, outcome: Written) -> str:
        start = [outcome["input"], *map(outcome.get("row", {}).get, self._carried)]
        end = [outcome[key] for key in _VERDICT]
        return "".join(
            f"{csv_line([*start, *map(record.get, self._fields), *end])}\r\n"
            for record in _records(outcome)
        )


def _records(outcome: Written) -> Iterator[dict[str, Any]]:
    yield from (outcome["data"] or {}).get("results") or [{}]


FORMS = {".jsonl": JsonLines, ".ndjson": JsonLines, ".csv": Csv}
