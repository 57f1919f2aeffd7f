"""A typed handle on one tab."""

import os
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, Literal, Self

from tabwright.core.errors import CommandError

Reply = dict[str, Any]
Ref = int | str | None
Since = int | Literal["last_action"]
FilePath = str | os.PathLike[str]


class Tab:
    """A handle on one tab, from `Engine.open` or `Engine.tab`. Its `id` is the tab's id.

    Each method is the command of its name. It returns the reply, or raises `CommandError`.
    An element is a `ref` from `snap`, or a CSS `selector`. In an `async with` block, the tab is
    closed at the end.
    """

    def __init__(self, tab: str, command: Callable[..., Awaitable[Reply]]) -> None:
        self.id = tab
        self._command = command

    def __repr__(self) -> str:
        return f"<Tab {self.id}>"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        with suppress(CommandError):  # it may be gone already
            await self.close()

    async def command(self, method: str, /, **params: Any) -> Reply:
        """Any command on this tab, with any of its parameters, such as `timeout`."""
        return await self._command(method, tab=self.id, **params)

    async def open(self, url: str) -> Reply:
        """Load a URL in this tab, and wait for the page."""
        return await self.command("open", url=url)

    async def back(self) -> Reply:
        return await self.command("back")

    async def forward(self) -> Reply:
        return await self.command("forward")

    async def reload(self) -> Reply:
        return await self.command("reload")

    async def close(self) -> Reply:
        return await self.command("close")

    async def snap(
        self,
        *,
        interactive: bool = False,
        compact: bool = False,
        max_depth: int | None = None,
        selector: str | None = None,
        max_chars: int | None = None,
        offset: int = 0,
        diff: bool = False,
        links: bool = False,
        reveal: bool = False,
    ) -> Reply:
        return await self.command(
            "snap",
            interactive=interactive,
            compact=compact,
            max_depth=max_depth,
            selector=selector,
            max_chars=max_chars,
            offset=offset,
            diff=diff,
            links=links,
            reveal=reveal,
        )

    async def read(
        self,
        *,
        format: Literal["markdown", "text"] = "markdown",
        selector: str | None = None,
        whole: bool = False,
        max_chars: int | None = None,
        offset: int = 0,
    ) -> Reply:
        return await self.command(
            "read",
            format=format,
            selector=selector,
            whole=whole,
            max_chars=max_chars,
            offset=offset,
        )

    async def screenshot(
        self, path: FilePath | None = None, *, full_page: bool = False, annotate: bool = False
    ) -> Reply:
        return await self.command("screenshot", path=path, full_page=full_page, annotate=annotate)

    async def get(
        self, attribute: str, ref: Ref = None, *, selector: str | None = None, reveal: bool = False
    ) -> Reply:
        return await self.command(
            "get", attribute=attribute, ref=ref, selector=selector, reveal=reveal
        )

    async def eval(self, script: str, *, timeout: float | None = None) -> Reply:
        return await self.command("eval", script=script, timeout=timeout)

    async def click(
        self,
        ref: Ref = None,
        *,
        selector: str | None = None,
        button: Literal["left", "right", "middle"] = "left",
        count: int = 1,
        x: float | None = None,
        y: float | None = None,
        modifiers: Sequence[str] = (),
        diff: bool = False,
    ) -> Reply:
        where = {"ref": ref, "selector": selector, "x": x, "y": y, "modifiers": modifiers}
        return await self.command("click", **where, button=button, count=count, diff=diff)

    async def hover(
        self,
        ref: Ref = None,
        *,
        selector: str | None = None,
        x: float | None = None,
        y: float | None = None,
        modifiers: Sequence[str] = (),
        diff: bool = False,
    ) -> Reply:
        where = {"ref": ref, "selector": selector, "x": x, "y": y, "modifiers": modifiers}
        return await self.command("hover", **where, diff=diff)

    async def drag(
        self,
        ref: Ref = None,
        to: Ref = None,
        *,
        selector: str | None = None,
        x: float | None = None,
        y: float | None = None,
        dx: float | None = None,
        dy: float | None = None,
        modifiers: Sequence[str] = (),
        diff: bool = False,
    ) -> Reply:
        where = {"ref": ref, "selector": selector, "x": x, "y": y, "modifiers": modifiers}
        return await self.command("drag", **where, to=to, dx=dx, dy=dy, diff=diff)

    async def check(
        self, ref: Ref = None, *, selector: str | None = None, diff: bool = False
    ) -> Reply:
        return await self.command("check", ref=ref, selector=selector, diff=diff)

    async def uncheck(
        self, ref: Ref = None, *, selector: str | None = None, diff: bool = False
    ) -> Reply:
        return await self.command("uncheck", ref=ref, selector=selector, diff=diff)

    async def fill(
        self,
        ref: Ref = None,
        text: str | None = None,
        *,
        selector: str | None = None,
        submit: bool = False,
        diff: bool = False,
    ) -> Reply:
        return await self.command(
            "fill", ref=ref, text=text, selector=selector, submit=submit, diff=diff
        )

    async def fill_form(self, fields: Sequence[dict[str, Any]], *, diff: bool = False) -> Reply:
        """Each of `fields` has a `ref` or a `selector`, and a `value`."""
        return await self.command("fill_form", fields=fields, diff=diff)

    async def type(
        self,
        ref: Ref = None,
        text: str | None = None,
        *,
        selector: str | None = None,
        diff: bool = False,
    ) -> Reply:
        return await self.command("type", ref=ref, text=text, selector=selector, diff=diff)

    async def select(
        self,
        ref: Ref = None,
        value: str | Sequence[str] | None = None,
        *,
        selector: str | None = None,
        diff: bool = False,
    ) -> Reply:
        return await self.command("select", ref=ref, value=value, selector=selector, diff=diff)

    async def upload(
        self,
        ref: Ref = None,
        paths: Sequence[FilePath] = (),
        *,
        selector: str | None = None,
        diff: bool = False,
    ) -> Reply:
        return await self.command("upload", ref=ref, paths=paths, selector=selector, diff=diff)

    async def press(
        self,
        key: str,
        ref: Ref = None,
        *,
        selector: str | None = None,
        repeat: int = 1,
        diff: bool = False,
    ) -> Reply:
        return await self.command(
            "press", key=key, ref=ref, selector=selector, repeat=repeat, diff=diff
        )

    async def scroll(
        self,
        direction: Literal["up", "down", "left", "right"] = "down",
        pixels: int | None = None,
        ref: Ref = None,
        *,
        selector: str | None = None,
        diff: bool = False,
    ) -> Reply:
        return await self.command(
            "scroll", direction=direction, pixels=pixels, ref=ref, selector=selector, diff=diff
        )

    async def viewport(
        self,
        width: int | None = None,
        height: int | None = None,
        *,
        scale: float | None = None,
        mobile: bool | None = None,
        color_scheme: Literal["light", "dark"] | None = None,
        reset: bool = False,
    ) -> Reply:
        size = {"width": width, "height": height, "scale": scale, "mobile": mobile}
        return await self.command("viewport", **size, color_scheme=color_scheme, reset=reset)

    async def pdf(self, path: FilePath | None = None) -> Reply:
        return await self.command("pdf", path=path)

    async def state_save(self, path: FilePath) -> Reply:
        return await self.command("state_save", path=path)

    async def state_load(self, path: FilePath) -> Reply:
        return await self.command("state_load", path=path)

    async def wait(
        self,
        selector: str | None = None,
        *,
        text: str | None = None,
        url: str | None = None,
        state: Literal["visible", "hidden", "attached", "detached"] = "visible",
        timeout: float | None = None,
    ) -> Reply:
        return await self.command(
            "wait", selector=selector, text=text, url=url, state=state, timeout=timeout
        )

    async def dialog(
        self, action: Literal["accept", "dismiss"], text: str | None = None, *, diff: bool = False
    ) -> Reply:
        return await self.command("dialog", action=action, text=text, diff=diff)

    async def network(
        self,
        *,
        since: Since = 0,
        filter: str | None = None,
        http_method: str | None = None,
        status: int | str | None = None,
        limit: int | None = None,
        with_body: bool = False,
        clear: bool = False,
        reveal: bool = False,
    ) -> Reply:
        return await self.command(
            "network",
            since=since,
            filter=filter,
            http_method=http_method,
            status=status,
            limit=limit,
            with_body=with_body,
            clear=clear,
            reveal=reveal,
        )

    async def console(
        self,
        *,
        since: Since = 0,
        limit: int | None = None,
        clear: bool = False,
        reveal: bool = False,
    ) -> Reply:
        return await self.command("console", since=since, limit=limit, clear=clear, reveal=reveal)

    async def errors(
        self,
        *,
        since: Since = 0,
        limit: int | None = None,
        clear: bool = False,
        reveal: bool = False,
    ) -> Reply:
        return await self.command("errors", since=since, limit=limit, clear=clear, reveal=reveal)

    async def trace(
        self,
        action: Literal["start", "stop", "status", "events"],
        *,
        learn: dict[str, Any] | None = None,
    ) -> Reply:
        """Record what is done in the tab.

        On stop, `learn` is a request: a member is made that serves it by the recorded steps.
        """
        return await self.command("trace", action=action, learn=learn)

    async def source(
        self, selector: str | None = None, *, max_chars: int | None = None, reveal: bool = False
    ) -> Reply:
        return await self.command("source", selector=selector, max_chars=max_chars, reveal=reveal)

    async def debug(self) -> Reply:
        return await self.command("debug")
