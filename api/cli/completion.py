"""Completes commands and their flags, and the tabs, refs and members of earlier replies."""

from collections.abc import Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from tabwright.cli.syntax.parser import NAMES, flags_of, summary_of
from tabwright.messages.commands import COMMANDS


class Completions(Completer):
    def __init__(self) -> None:
        self._seen: dict[str, dict[str, str]] = {
            k: {} for k in ("tabs", "refs", "members", "sites")
        }

    def learn(self, seen: dict[str, dict[str, str]], words: list[str]) -> None:
        if words[:2] == ["tab", "list"]:
            self._seen["tabs"].clear()
        if seen.get("refs") and not {"--diff", "--offset"} & set(words):
            self._seen["refs"].clear()
        for kind, found in seen.items():
            for name, label in found.items():
                self._seen[kind][name] = label or self._seen[kind].get(name, "")
        if words[:1] == ["close"]:
            self._seen["tabs"] = {k: v for k, v in self._seen["tabs"].items() if k not in words}

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterator[Completion]:
        *before, word = document.text_before_cursor.split(" ")
        for choice, label in self._choices([w for w in before if w], word).items():
            if choice.startswith(word):
                yield Completion(choice, -len(word), display_meta=label)

    def _choices(self, before: list[str], word: str) -> dict[str, str]:
        name = next((n for length in (2, 1) if (n := " ".join(before[:length])) in NAMES), None)
        if name is None:
            start = "".join(f"{w} " for w in before)
            rest = {n.removeprefix(start): summary_of(n) for n in NAMES if n.startswith(start)}
            return rest | (self._seen["sites"] if before == ["site"] else {})
        if kind := {"--tab": "tabs", "--member": "members", "--ref": "refs"}.get(before[-1]):
            return self._seen[kind]
        slots = COMMANDS[NAMES[name]].positionals if NAMES[name] in COMMANDS else ""
        kind = (
            "refs"
            if "ref?" in slots
            else {"id": "members", "siteName": "sites"}.get(slots.partition(" ")[0])
        )
        if kind == "refs" and word.startswith("@"):
            return {f"@{ref}": label for ref, label in self._seen[kind].items()}
        return self._seen[kind] if kind and not word.startswith("-") else flags_of(name)
