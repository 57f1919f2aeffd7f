"""The tools that a model is offered. There are no others."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

Ref = Annotated[int | None, Meta(description="a ref from the snapshot")]
Selector = Annotated[str | None, Meta(description="a CSS selector")]


class ModelTool(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Navigate(ModelTool, frozen=True):
    """Go to an address on the same site."""

    url: str


class ClickTool(ModelTool, frozen=True):
    """Click an element, named by `ref` or by `selector`."""

    ref: Ref = None
    selector: Selector = None


class TypeTool(ModelTool, frozen=True):
    """Replace a field's text. With `submit`, press Enter afterwards."""

    text: str
    ref: Ref = None
    selector: Selector = None
    submit: bool = False


class SelectTool(ModelTool, frozen=True):
    """Choose an option by its label, in a list, a combobox or a field with suggestions."""

    value: str
    ref: Ref = None
    selector: Selector = None


class PressTool(ModelTool, frozen=True):
    """Press a key, such as Enter or ArrowDown, in an element or in the one that was used last."""

    key: str
    ref: Ref = None
    selector: Selector = None


class HoverTool(ModelTool, frozen=True):
    """Move the pointer over an element, as to open a menu."""

    ref: Ref = None
    selector: Selector = None


class ScrollTool(ModelTool, frozen=True):
    """Scroll the page."""

    direction: Literal["up", "down"] = "down"


class WaitForSelector(ModelTool, frozen=True):
    """Wait a few seconds for an element to show."""

    selector: str


class ExtractContent(ModelTool, frozen=True):
    """The page's text and controls, with refs and addresses. `offset` goes on after a cut."""

    selector: Selector = None
    offset: Annotated[int, Meta(ge=0)] = 0


class ScreenshotAnnotated(ModelTool, frozen=True):
    """A picture of the page, with the refs drawn on it."""


class GetPageSource(ModelTool, frozen=True):
    """The HTML of the page, or of one element."""

    selector: Selector = None


class GetDebugSnapshot(ModelTool, frozen=True):
    """The page's address and title, and the start of its text and HTML."""


class Finish(ModelTool, frozen=True):
    """Hand in records that the page shows now. Each value must be copied exactly."""

    records: Annotated[list[dict[str, Any]], Meta(min_length=1)]
    many: Annotated[bool, Meta(description="whether they belong to a list")]


class ReportFailure(ModelTool, frozen=True):
    """Give up, and say why."""

    reason: str


OnControl = ClickTool | TypeTool | SelectTool | PressTool | HoverTool

TOOLS: dict[str, type[ModelTool]] = {
    "browser_navigate": Navigate,
    "browser_click": ClickTool,
    "browser_type": TypeTool,
    "browser_select": SelectTool,
    "browser_press": PressTool,
    "browser_hover": HoverTool,
    "browser_scroll": ScrollTool,
    "browser_wait_for_selector": WaitForSelector,
    "browser_extract_content": ExtractContent,
    "browser_screenshot_annotated": ScreenshotAnnotated,
    "browser_get_page_source": GetPageSource,
    "browser_get_debug_snapshot": GetDebugSnapshot,
    "finish": Finish,
    "report_failure": ReportFailure,
}


def definitions() -> list[dict[str, Any]]:
    found = []
    for name, tool in TOOLS.items():
        schema = msgspec.json.schema(tool)["$defs"][tool.__name__]
        del schema["title"]
        function = {"name": name, "description": schema.pop("description"), "parameters": schema}
        found.append({"type": "function", "function": function})
    return found
