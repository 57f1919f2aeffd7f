"""A request after its examples have been taught."""

from typing import Any

import msgspec

LESSON_KEYS = ("examples", "examples_url", "example_pages")


def after_teaching(request: dict[str, Any], with_follow: bool = True) -> dict[str, Any]:
    """With the examples replaced by their field names, as their values will go out of date."""
    if with_follow and isinstance(follow := request.get("follow"), dict):
        request = request | {"follow": after_teaching(follow)}
    rest = {k: v for k, v in request.items() if k not in LESSON_KEYS}
    pages = msgspec.to_builtins(request.get("example_pages") or [])
    lessons = [request.get("examples") or [], *(page["examples"] for page in pages)]
    if not (examples := [record for lesson in lessons for record in lesson]):
        return request
    if not (rest.get("fields") or rest.get("schema")):
        rest["fields"] = list(dict.fromkeys(name for record in examples for name in record))
    return rest | {"many": True} if max(map(len, lessons)) > 1 else rest
