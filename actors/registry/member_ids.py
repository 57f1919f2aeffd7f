"""Members' ids, and the intents that they are made from."""

import hashlib
import re
from collections.abc import Iterable

from tabwright.actors.registry.storage.member_rows import as_json
from tabwright.core.member_intent import Intent
from tabwright.core.member_names import is_id
from tabwright.core.url_patterns import parse_pattern
from tabwright.extraction.values.nesting import inner_paths, top_names
from tabwright.messages.recipe import Recipe


def folder_name(member: str) -> str:
    return member if is_id(member) else f"member-{_digest(member)}"


def id_for(pattern: str, fields: Iterable[str], recipe: Recipe, beside: bool) -> str:
    """The same intent always gets the same id, so that two processes cannot save it twice."""
    intent = [sorted(fields), recipe.is_list, _distinction(recipe, beside)]
    host_and_path = f"{parse_pattern(pattern).host} {pattern.partition('/')[2]}"
    words = re.findall(r"[a-z0-9]+", host_and_path.lower())
    return f"{'-'.join(words)[:48].rstrip('-')}-{_digest([pattern, intent])}"


def intent_of(pattern: str, recipe: Recipe, beside: bool, description: str) -> Intent:
    # Steps that a model chose for one description, as a playbook's are, serve no other.
    purpose = description if recipe.guided or recipe.playbook else ""
    distinction = _distinction(recipe, beside)
    return Intent(
        pattern,
        tuple(top_names(field.name for field in recipe.template.fields)),
        recipe.is_list,
        as_json([distinction, purpose]) if distinction or purpose else "",
        bool(recipe.query_parameter or recipe.searches_by_steps),
    )


def _distinction(recipe: Recipe, beside: bool) -> object:
    """What sets a member apart from another with the same pages and fields."""
    layout = recipe.url if beside or recipe.is_pinned else ""
    steps = [(step.action, step.name, step.is_query or step.text) for step in recipe.steps]
    if recipe.parameters or recipe.write:  # its address may hold what no argument changes
        return [
            recipe.url,
            steps,
            [each.name for each in recipe.parameters],
            recipe.route == "write",
        ]
    if inner := inner_paths(recipe.template.fields):
        return [layout, steps, inner]
    return [layout, steps] if steps else layout


def _digest(value: object) -> str:
    return hashlib.sha256(as_json(value).encode()).hexdigest()[:8]
