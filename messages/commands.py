"""The table of commands that all entry points share. A command is one Struct and one handler."""

import difflib
import os
import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from tabwright.core.errors import CommandError
from tabwright.core.limits import COMMAND_BYTES, TOO_DEEP, check_nesting
from tabwright.core.settings import Port, Session
from tabwright.messages import streams, tab_commands, watches
from tabwright.messages.activity import Activity
from tabwright.messages.base import Message
from tabwright.messages.request import Result
from tabwright.messages.tab_commands import CommandMessage

DEFAULT_COLLECTION = "https://github.com/epiral/bb-sites"


class Call(Message[Result], frozen=True):
    """Get data from a page: replay the member that knows it, or learn one.

    Prefer this to the browser tools for reading records, lists and search results. A kind of page
    is learned once; then its URL is enough. If a field is null or wrong, send `examples`.
    """

    request: Any
    """As the caller gave it. A malformed request gets a Result too, so the dispatcher checks it."""


class Crawl(CommandMessage, frozen=True, kw_only=True):
    """Read a site's pages as Markdown, or with `request` as records, by following its links."""

    url: str
    request: dict[str, Any] = {}
    include: Annotated[list[str], Meta(description="path globs to visit")] = []
    exclude: list[str] = []
    match: Annotated[list[str], Meta(description="path globs to return")] = []
    depth: Annotated[int, Meta(ge=0)] | None = None
    max_pages: Annotated[int, Meta(ge=1, le=1000)] = 20
    max_chars: Annotated[int, Meta(ge=1, description="of each page")] = 2000
    session: Session | None = None


class Preview(tab_commands.OnTab, frozen=True, kw_only=True):
    """Show what a request's examples would read on the tab's page. Nothing is saved."""

    request: Annotated[dict[str, Any], Meta(description="a request, as JSON or a file of it")] = {}
    session: Session | None = None


class TabList(CommandMessage, frozen=True, kw_only=True):
    """List the browser's tabs."""

    session: Session | None = None


class TabNew(CommandMessage, frozen=True, kw_only=True):
    """Open a new background tab."""

    url: str = "about:blank"
    session: Session | None = None


class SessionList(CommandMessage, frozen=True, kw_only=True):
    """List the browsers that are connected."""


class SessionClose(CommandMessage, frozen=True, kw_only=True):
    """Close a browser that tabwright started, or let go of one that it attached to."""

    port: Annotated[Port | None, Meta(description="needed if there are several")] = None
    force: Annotated[bool, Meta(description="close it whoever started it")] = False


class MemberList(CommandMessage, frozen=True, kw_only=True):
    """List the members of the library."""


class MemberRun(CommandMessage, frozen=True, kw_only=True):
    """Run one member."""

    id: str
    request: Annotated[dict[str, Any], Meta(description="a request, as JSON or a file of it")] = {}
    session: Session | None = None


class MemberShow(CommandMessage, frozen=True, kw_only=True):
    """Show a member: its standing, its versions, and how it reads a page."""

    id: str
    witnesses: Annotated[bool, Meta(description="also the values that it has read")] = False
    version: Annotated[int | None, Meta(description="show this version, not the one in use")] = None


class MemberName(CommandMessage, frozen=True, kw_only=True):
    """Give a member a name, which then works wherever its id does."""

    id: str
    name: Annotated[str | None, Meta(description="if absent, the member loses its name")] = None


class MemberPin(CommandMessage, frozen=True, kw_only=True):
    """Pin a member, so that it is never changed: what would change it fails instead."""

    id: str
    pinned: Annotated[bool, Meta(description="true, the default, pins it; false unpins it")] = True


class MemberTest(CommandMessage, frozen=True, kw_only=True):
    """Check that a member still works."""

    id: str
    request: Annotated[
        dict[str, Any], Meta(description="test with this request, as JSON or a file of it")
    ] = {}
    session: Session | None = None


class MemberExport(CommandMessage, frozen=True, kw_only=True):
    """Write a member to a folder, which works on another machine."""

    id: str
    path: Annotated[str | None, Meta(description="by default, in `exports` in the home")] = None
    witnesses: Annotated[bool, Meta(description="also the values that it has read")] = False


class MemberImport(CommandMessage, frozen=True, kw_only=True):
    """Take in an export, or a browser-site-scraper folder."""

    path: str
    id: Annotated[str | None, Meta(description="another id for the member")] = None


class MemberRollback(CommandMessage, frozen=True, kw_only=True):
    """Go back to the version that a member had before."""

    id: str
    version: Annotated[int | None, Meta(description="go to this version instead")] = None


class MemberRevive(CommandMessage, frozen=True, kw_only=True):
    """Bring back a member that died or was merged."""

    id: str


class MemberRemove(CommandMessage, frozen=True, kw_only=True):
    """Take a member out of the library. An export stays in `removed` in the home."""

    id: str


class Patrol(CommandMessage, frozen=True, kw_only=True):
    """Report on the library's health. With no flags, it changes nothing."""

    merge_duplicates: Annotated[bool, Meta(description="keep one member of each group")] = False
    fix_inconsistencies: Annotated[
        bool, Meta(description="make the database agree with the files")
    ] = False
    apply_cleanup: Annotated[
        bool, Meta(description="export and remove the members that are long dead")
    ] = False
    canary: Annotated[bool, Meta(description="ask the sites again, and repair what has broken")] = (
        False
    )
    session: Session | None = None


class SiteList(CommandMessage, frozen=True, kw_only=True):
    """List the site adapters."""


class SiteSearch(CommandMessage, frozen=True, kw_only=True):
    """Find site adapters by name, domain or description."""

    query: str


class SiteInfo(CommandMessage, frozen=True, kw_only=True):
    """Show a site adapter's arguments."""

    site_name: str


class SiteRun(CommandMessage, frozen=True, kw_only=True):
    """Run a site adapter. `site PLATFORM/NAME ARGS` is short for this."""

    site_name: str
    site_args: Annotated[
        dict[str, Any] | list[str], Meta(description="by name, or a list by position")
    ] = []
    session: Session | None = None
    tab: Annotated[str | None, Meta(description="run it in this open tab of its site")] = None


class SiteUpdate(CommandMessage, frozen=True, kw_only=True):
    """Clone or update a collection of site adapters."""

    url: Annotated[str | None, Meta(description=f"a git URL; at first, {DEFAULT_COLLECTION}")] = (
        None
    )


class Events(CommandMessage, frozen=True, kw_only=True):
    """Follow what happens in the engine."""

    since: Annotated[int, Meta(ge=0, description="the last `seq` that you have seen")] = 0


class Actors(CommandMessage, frozen=True, kw_only=True):
    """List the actors, and what waits in their mailboxes."""


@dataclass(frozen=True)
class Command:
    method: str
    message: type[Message[Any]]
    actor: str
    positionals: str = ""
    """The parameters that the command line takes by position; `?` marks an optional one."""
    seconds: float = 30
    effect: Literal["reads", "adds", "changes"] = "changes"
    """Its strongest effect, ignoring `clear` and `path`. `adds` changes state but destroys none."""
    is_tool: bool = True
    """False for what is not for a model: passwords, video, and what never ends by itself."""

    @property
    def summary(self) -> str:
        return (self.message.__doc__ or "").strip().partition("\n")[0]

    @property
    def takes_session(self) -> bool:
        return self.message is Call or "session" in self.message.__struct_fields__

    def parse(self, params: dict[str, Any]) -> Message[Any]:
        """Names may be written as on the wire or as in Python. None stands for absent."""
        if self.message is Call:
            return Call(params)
        names = self.message.__struct_encode_fields__
        given = {k if k in names else _camel(k): v for k, v in params.items() if v is not None}
        if issubclass(self.message, tab_commands.OnTab) and given.get("tab", "") == "":
            raise CommandError("missing_tab", "Missing --tab", "Run 'tabwright tab list'")
        if type(given.get("tab")) is int:
            given["tab"] = str(given["tab"])
        try:
            if len(encoded := _encode(given)) > COMMAND_BYTES:
                raise CommandError("too_large", "The command is larger than 64 MiB.", "Send less.")
            check_nesting(encoded)
            message: Message[Any] = msgspec.json.decode(encoded, type=self.message)
        except (TypeError, ValueError, RecursionError) as error:
            raise CommandError(
                "invalid_params",
                f"{self.method}: {TOO_DEEP if isinstance(error, RecursionError) else error}",
                f"{self.method} takes {', '.join(sorted(names))}.",
            ) from None
        return message


def _camel(name: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), name) if "_" in name else name


_encode = msgspec.json.Encoder(enc_hook=os.fspath).encode

COMMANDS = {
    command.method: command
    for command in (
        Command("call", Call, "dispatcher", "url?"),
        Command("read", tab_commands.Read, "dispatcher", "url?", seconds=60, effect="reads"),
        Command("open", tab_commands.Open, "session", "url", seconds=60),
        Command("login", tab_commands.Login, "session", "url?", seconds=60, is_tool=False),
        Command("back", tab_commands.Back, "tab"),
        Command("forward", tab_commands.Forward, "tab"),
        Command("reload", tab_commands.Reload, "tab"),
        Command("close", tab_commands.Close, "session"),
        Command("snap", tab_commands.Snap, "tab", effect="reads"),
        Command("screenshot", tab_commands.Screenshot, "tab", "path?", effect="reads"),
        Command("get", tab_commands.Get, "tab", "attribute ref?", effect="reads"),
        Command("eval", tab_commands.Eval, "tab", "script"),
        Command("click", tab_commands.Click, "tab", "ref?"),
        Command("hover", tab_commands.Hover, "tab", "ref?", effect="adds"),
        Command("check", tab_commands.Check, "tab", "ref?"),
        Command("uncheck", tab_commands.Uncheck, "tab", "ref?"),
        Command("drag", tab_commands.Drag, "tab", "ref? to?"),
        Command("fill_form", tab_commands.FillForm, "tab", "fields", seconds=120),
        Command("fill", tab_commands.Fill, "tab", "ref? text"),
        Command("type", tab_commands.Type, "tab", "ref? text"),
        Command("select", tab_commands.Select, "tab", "ref? value"),
        Command("upload", tab_commands.Upload, "tab", "ref? paths"),
        Command("press", tab_commands.Press, "tab", "key"),
        Command("scroll", tab_commands.Scroll, "tab", "direction? pixels?", effect="adds"),
        Command("wait", tab_commands.Wait, "tab", "selector?", effect="reads"),
        Command("dialog", tab_commands.Dialog, "tab", "action text?"),
        Command("viewport", tab_commands.Viewport, "tab", "width? height?", effect="adds"),
        Command("pdf", tab_commands.Pdf, "tab", "path?", seconds=60, effect="reads"),
        Command("state_save", tab_commands.StateSave, "tab", "path", effect="reads", is_tool=False),
        Command("state_load", tab_commands.StateLoad, "tab", "path", is_tool=False),
        Command("network", tab_commands.Network, "tab", effect="reads"),
        Command("console", tab_commands.Console, "tab", effect="reads"),
        Command("errors", tab_commands.Errors, "tab", effect="reads"),
        Command("trace", tab_commands.Trace, "tab", "action", seconds=90),
        Command("source", tab_commands.Source, "tab", effect="reads"),
        Command("debug", tab_commands.Inspect, "tab", effect="reads"),
        Command("point", tab_commands.Point, "tab", effect="reads", is_tool=False),
        Command("preview", Preview, "dispatcher", seconds=90, effect="reads", is_tool=False),
        Command("tab_list", TabList, "session", seconds=60, effect="reads"),
        Command("tab_new", TabNew, "session", "url?", seconds=60, effect="adds"),
        Command("session_list", SessionList, "session", effect="reads"),
        Command("session_close", SessionClose, "session", "port?", seconds=60),
        Command("member_list", MemberList, "registry", effect="reads"),
        Command("member_run", MemberRun, "dispatcher", "id"),
        Command("member_show", MemberShow, "registry", "id", effect="reads"),
        Command("member_name", MemberName, "registry", "id name?"),
        Command("member_pin", MemberPin, "registry", "id"),
        Command("member_test", MemberTest, "patrol", "id", seconds=300),
        Command("member_export", MemberExport, "registry", "id path?"),
        Command("member_import", MemberImport, "registry", "path", seconds=120),
        Command("member_rollback", MemberRollback, "registry", "id"),
        Command("member_revive", MemberRevive, "registry", "id"),
        Command("member_remove", MemberRemove, "registry", "id"),
        Command("patrol", Patrol, "patrol", seconds=3600),
        Command("crawl", Crawl, "bulk", "url", seconds=900, effect="adds"),
        Command("watch_add", watches.WatchAdd, "watcher", "name", effect="adds"),
        Command("watch_run", watches.WatchRun, "watcher", "name?", seconds=3600),
        Command("watch_changes", watches.WatchChanges, "watcher", "name", effect="reads"),
        Command("watch_list", watches.WatchList, "watcher", "name?", effect="reads"),
        Command("watch_remove", watches.WatchRemove, "watcher", "name"),
        Command("site_list", SiteList, "registry", effect="reads"),
        Command("site_search", SiteSearch, "registry", "query", effect="reads"),
        Command("site_info", SiteInfo, "registry", "siteName", effect="reads"),
        Command("site_run", SiteRun, "dispatcher", "siteName siteArgs", seconds=60),
        Command("site_update", SiteUpdate, "dispatcher", "url?", seconds=300),
        Command("stream.start", streams.StreamStart, "stream", seconds=150, is_tool=False),
        Command("stream.answer", streams.StreamAnswer, "stream", is_tool=False),
        Command("stream.switch", streams.StreamSwitch, "stream", seconds=150, is_tool=False),
        Command("stream.pull", streams.StreamPull, "stream", is_tool=False),
        Command("stream.push", streams.StreamPush, "stream", is_tool=False),
        Command("stream.close", streams.StreamClose, "stream", is_tool=False),
        Command("events", Events, "system", effect="reads", is_tool=False),
        Command("activity", Activity, "system", effect="reads", is_tool=False),
        Command("actors", Actors, "system", effect="reads"),
    )
}


def find_command(method: str) -> Command:
    if method not in COMMANDS:
        close = difflib.get_close_matches(method[:50], COMMANDS, 1)
        hint = f"Did you mean {close[0]}?" if close else f"Use {', '.join(COMMANDS)}."
        raise CommandError("unknown_method", f"There is no command {method[:50]!r}.", hint)
    return COMMANDS[method]
