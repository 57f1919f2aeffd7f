"""What a field's values look like, so that a value of another sort is noticed."""

from collections.abc import Iterable
from typing import Literal

from tabwright.messages.recipe import Shape


def _form(text: str) -> Literal["link", "numeric", "text", "any"]:
    if text.startswith(("http://", "https://")):
        return "link"
    digits, letters = sum(map(str.isdigit, text[:200])), sum(map(str.isalpha, text[:200]))
    if digits and 2 * digits >= letters:
        return "numeric"
    return "text" if letters else "any"


def learn_shape(values: Iterable[object]) -> Shape:
    texts = [value for value in values if isinstance(value, str)]
    forms = set(map(_form, texts))
    return Shape(forms.pop() if len(forms) == 1 else "any", max(map(len, texts), default=0))


def fits(shape: Shape, text: str) -> bool:
    if shape.form == "link":
        return _form(text) == "link"
    if shape.longest and len(text) > 6 * shape.longest + 80:
        return False
    if shape.form == "numeric":
        return any(map(str.isdigit, text))
    return shape.form == "any" or any(map(str.isalpha, text))
