"""A tool as an async function, with the signature and docstring that frameworks read."""

import copy
import inspect
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import replace
from typing import Annotated, Any

from tabwright.messages.tab_commands import Reply
from tabwright.tools.catalogue import Parameter, Tool
from tabwright.tools.schemas import Schema

ToolFunction = Callable[..., Coroutine[Any, Any, dict[str, Any]]]


class _DictSchema:
    """Gives Pydantic the schema of a dict, or of a list of them.

    With a TypedDict, it would silently drop a misspelt key, and the model would get the answer to
    another request than it made.
    """

    def __init__(self, schema: Schema) -> None:
        self._schema = schema

    def __get_pydantic_json_schema__(self, *_: object) -> Schema:
        return copy.deepcopy(self._schema)


def as_function(tool: Tool, run: Callable[[str, dict[str, Any]], Awaitable[Reply]]) -> ToolFunction:
    # A member's argument may be called `from`.
    parameters = [replace(p, name=p.python_name) if tool.offer else p for p in tool.parameters]
    signature = inspect.Signature(
        list(map(_declared, parameters)), return_annotation=dict[str, Any]
    )

    async def function(*args: Any, **kwargs: Any) -> dict[str, Any]:
        return await run(tool.name, signature.bind_partial(*args).arguments | kwargs)

    described = [
        f"    {parameter.name}: {parameter.schema['description']}"
        for parameter in parameters
        if "description" in parameter.schema
    ]
    function.__name__ = function.__qualname__ = tool.name
    function.__doc__ = "\n".join(
        [tool.description, *(["\nArgs:", *described] if described else [])]
    )
    function.__annotations__ = {
        name: parameter.annotation for name, parameter in signature.parameters.items()
    } | {"return": signature.return_annotation}
    vars(function)["__signature__"] = signature
    return function


def _declared(parameter: Parameter) -> inspect.Parameter:
    annotation = parameter.annotation
    if "properties" in parameter.schema:
        annotation = Annotated[dict[str, Any], _DictSchema(parameter.schema)]
    elif "properties" in parameter.schema.get("items", {}):
        annotation = Annotated[list[dict[str, Any]], _DictSchema(parameter.schema)]
    if not parameter.required and parameter.default is None:
        annotation = annotation | None
    if description := parameter.schema.get("description"):
        annotation = Annotated[annotation, description]
    if parameter.required:
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        return inspect.Parameter(parameter.name, kind, annotation=annotation)
    return inspect.Parameter(
        parameter.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=parameter.default,
        annotation=annotation,
    )
