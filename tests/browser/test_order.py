"""Commands that are sent without waiting, cancelled, or cut short by the engine's end."""

import asyncio
import threading

import anyio
import browsers
import pytest
import trio
from loopback import KETTLE, own, records

import tabwright


def test_commands_to_one_tab_run_in_the_order_sent(browser, site):
    site["/"] = "<input id=box>"
    theirs = browsers.users_tab(browser, site.url("/"))
    browsers.eventually(lambda: site.visits("/"))

    async def main():
        async with tabwright.Engine() as engine:
            tab, sent = engine.tab(theirs), []
            for text in "abcd":
                sent += [
                    tab.command("fill", selector="#box", text=text),
                    tab.command("eval", script="box.value"),
                    tab.command("get", attribute="value", selector="#box"),
                ]
            return await asyncio.gather(*sent)

    replies = asyncio.run(main())
    assert [reply["result"] for reply in replies[1::3]] == list("abcd")
    assert [reply["value"] for reply in replies[2::3]] == list("abcd")


async def test_a_cancelled_open_goes_no_further(engine, visit, site):
    tab, asked, go_on = await visit("<h1>Start</h1>"), threading.Event(), threading.Event()
    site["/slow"] = lambda _: asked.set() or (go_on.wait(60) and "<h1>Slow</h1>")
    async with trio.open_nursery() as tasks:
        tasks.start_soon(tab.open, site.url("/slow"))
        await trio.to_thread.run_sync(asked.wait, 60)
        tasks.cancel_scope.cancel()
    # While a navigation is pending, the browser holds a script back.
    assert (await tab.command("eval", script="location.pathname", timeout=10))["result"] == "/"
    go_on.set()
    await tab.wait()
    assert (await tab.command("get", attribute="url"))["value"] == site.url("/")


@pytest.mark.parametrize("backend", ["asyncio", "trio"])
def test_a_call_that_the_engines_end_cuts_short_says_so(browser, shop, backend):
    asked, results = shop.stall("/item/2"), []

    async def call(engine):
        results.append(await engine.call(shop.request("/item/2")))

    async def main():
        async with anyio.create_task_group() as tasks, tabwright.Engine() as engine:
            records(await engine.call(shop.request("/item/1", examples=[KETTLE])))
            tasks.start_soon(call, engine)
            await anyio.to_thread.run_sync(asked.wait, 60)
        async with tabwright.Engine() as engine:
            return own(await engine.command("member_list"))

    [member] = anyio.run(main, backend=backend)
    assert [(r.status, r.reason) for r in results] == [("fail", "stopped")]
    assert "engine was closed" in results[0].error
    assert member["fail_count"] == 0
