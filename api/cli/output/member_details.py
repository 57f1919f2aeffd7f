"""`member show`, for people. The caller escapes control characters in the lines."""

import json
from collections.abc import Iterator
from statistics import median
from typing import Any

from tabwright.messages.base import INSIDE

_HIDDEN_IF_ZERO = ("consecutive_successes", "consecutive_failures")


def member_details(reply: dict[str, Any]) -> Iterator[str]:
    (member,), recipe = reply["members"], reply["recipe"] or {}
    facts = member | {"file": reply["file"], "taught_on": recipe.get("url")}
    if reply["version"] != member["version"]:
        facts["version_shown"] = reply["version"]
    facts["history"] = _summary(reply["history"])
    for key, value in facts.items():
        if value not in (None, "", []) and (value or key not in _HIDDEN_IF_ZERO):
            yield f"{key.replace('_', ' ') + ':':<23}{_words(value)}"
    versions = [
        f"{row['version']}  {row['created']}  {row['cause']}"
        + "  in use" * (row["version"] == member["version"])
        for row in reply["versions"]
    ]
    template = recipe.get("template", {})
    sections = {
        "arguments": [
            f"{name}  {_pairs(own)}" for name, own in reply["input"]["properties"].items()
        ],
        "versions": versions,
        "steps": [_pairs(step) for step in recipe.get("steps", ())],
        "records": [_pairs(template["records"])] if "records" in template else [],
        **{f"rules for {name}": lines for name, lines in _fields(template, "")},
        "other layouts": [variant["url"] for variant in recipe.get("variants", ())],
        "playbook": recipe.get("playbook", ()),
        "witnesses": [line for witness in reply["witnesses"] for line in _witness(witness)],
    }
    for title, lines in sections.items():
        if lines:
            yield f"\n{title}:"
            yield from (f"  {line}" for line in lines)


def _fields(template: dict[str, Any], path: str) -> Iterator[tuple[str, list[str]]]:
    for field in template.get("fields", ()):
        name, items = path + field["name"].replace(INSIDE, "."), field.get("items", {})
        rows = [_pairs(items["records"])] if "records" in items else []
        yield name, rows or [_rule(rule) for rule in field.get("rules", ())]
        yield from _fields(items, f"{name}.")


def _summary(runs: list[dict[str, Any]]) -> str:
    if not runs:
        return ""
    times = [run["ms"] for run in runs if run["ok"]]
    typical = f", in a median of {median(times):.0f} ms" if times else ""
    return f"{len(times)} of the last {len(runs)} succeeded{typical}"


def _words(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_words, value))
    return " ".join(value.split()) if isinstance(value, str) else _json(value)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _pairs(part: dict[str, Any]) -> str:
    return " ".join(f"{key}={_json(value)}" for key, value in part.items())


def _rule(rule: dict[str, Any]) -> str:
    how = {k: v for k, v in (rule["find"] | rule).items() if k not in ("by", "find", "source")}
    return f"{how.pop('weight', 1):.2f}  {rule['find']['by']:<10} {_pairs(how)}"


def _witness(witness: dict[str, Any]) -> list[str]:
    return [_words(witness["url"]), *(f"  {_json(r)}" for r in witness.get("records", ()))]
