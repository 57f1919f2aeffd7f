"""Says in words where a value was read."""

from typing import assert_never

from tabwright.messages import recipe
from tabwright.messages.recipe import Locator, Rule


def source_of(rules: list[Rule]) -> str:
    """`rules` are those that gave the value."""
    best = max(rules, key=lambda rule: rule.weight)
    place = _place(best.find)
    if best.attribute.startswith("::"):
        place = f"what is drawn in {place}"
    elif best.attribute:
        place = f"the `{best.attribute}` attribute of {place}"
    place = f"part of {place}" if best.cut else place
    others = len({rule.source for rule in rules}) - 1
    return place + (f", and {others} other place{'s' * (others > 1)}" if others else "")


def _place(find: Locator) -> str:
    match find:
        case recipe.Css(selector):
            return f"the element `{selector}`" if selector else "the record's own element"
        case recipe.Label(text):
            return f"what follows the label {text!r}"
        case recipe.Column(header):
            return f"the column {header!r}"
        case recipe.Preceding(selector):
            return f"the last `{selector}` before the record"
        case recipe.Microdata(kind, path):
            return f"the microdata at {dotted((kind, *path))}"
        case recipe.LinkedData(kind, path):
            return f"the JSON-LD at {dotted((kind, *path))}"
        case recipe.Json(path):
            return f"the page's JSON at {dotted(path)}"
        case recipe.ScriptKey(key):
            return f"the key `{key}` in a script"
        case recipe.Address():
            return "the page's address"
    assert_never(find)


def dotted(path: recipe.Path) -> str:
    return f"`{'.'.join(str(key) for key in path if key != '')}`"
