"""A tab's own event buffers, reached as another actor would reach them."""

import pytest

from tabwright import CommandError
from tabwright.actors.system import running
from tabwright.actors.tab.buffers import KEPT
from tabwright.messages.page import Lease, Load, ReadBuffer, Release, Settle
from tabwright.settings import load_settings


@pytest.fixture
async def visit(browser, site):
    settings = load_settings(None, None, {})
    async with running(settings) as system:
        system.supervisor.spawn("session/test", settings.session())

        async def visit(lease, page):
            site[f"/{lease}"] = page
            tab = await system.bus.ask("session/test", Lease(lease, "render", ""), 30)
            await system.bus.ask(tab, Load(site.url(f"/{lease}")), 60)
            await system.bus.ask(tab, Settle(0.05, 30), 60)
            return tab

        visit.ask = lambda address, message: system.bus.ask(address, message, 30)
        yield visit


async def test_each_tab_keeps_its_own_events_in_order(visit, site):
    one = await visit(
        1,
        "<script>console.log('a', 1, null); console.warn('b'); fetch('/x?token=s3'); boom()</script>",
    )
    two = await visit(2, "<script>console.log('other')</script>")
    first, second = (await visit.ask(one, ReadBuffer("console"))).entries
    assert (first["text"], second["text"], second["level"]) == ("a 1 null", "b", "warning")
    assert (await visit.ask(one, ReadBuffer("console", since=first["seq"]))).entries == [second]
    assert [e["text"] for e in (await visit.ask(two, ReadBuffer("console"))).entries] == ["other"]
    assert "boom" in (await visit.ask(one, ReadBuffer("errors"))).entries[0]["text"]
    requests = {
        e["url"]: e["status"] for e in (await visit.ask(one, ReadBuffer("network"))).entries
    }
    assert requests[site.url("/x?token=***")] == 404


async def test_a_flood_is_bounded_and_counted(visit):
    tab = await visit(1, "<script>for (let n = 0; n < 5000; n++) console.log(n)</script>")
    kept = await visit.ask(tab, ReadBuffer("console"))
    assert (len(kept.entries), kept.dropped) == (KEPT, 5000 - KEPT)


async def test_closing_a_tab_ends_its_actor(visit):
    tab = await visit(1, "<p>Hello")
    await visit.ask("session/test", Release(1, reusable=False))
    with pytest.raises(CommandError, match="stopped"):
        await visit.ask(tab, Load("about:blank"))
