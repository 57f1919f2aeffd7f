"""The engine goes on answering, whatever happens to its neighbours."""

import subprocess
import sys
from functools import partial

import pytest
import trio
from acting import refused, value
from paths import ROOT

from tabwright.actors.tab.page.buffers import KEPT
from tabwright.actors.tab.page.flood_meter import BURST

BENCHMARKS = ROOT / "benchmarks"


@pytest.mark.skipif(sys.platform == "win32", reason="the faults are made with POSIX calls")
def test_a_short_chaos_run():
    words = ["--rounds", "1", "--callers", "1", "--pause", "0"]
    done = subprocess.run(
        [sys.executable, BENCHMARKS / "chaos.py", *words], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "19 faults" in done.stdout


async def test_a_tab_answers_while_one_spins_and_another_floods_its_console(visit):
    spinner, flooder = await visit("<p>Busy", "/spin"), await visit("<p>Loud", "/flood")
    third = await visit("<input id=who><button onclick='this.innerText = who.value'>Go</button>")
    await spinner.eval("setTimeout(() => { for (;;); })")
    await flooder.eval("setInterval(() => { for (let n = 0; n < 200; n++) console.log(n) })")

    async def dropped_more_than(count):
        with trio.fail_after(60):
            while (now := (await flooder.console())["dropped"]) <= count:
                await trio.sleep(0.05)
        return now

    dropped = await dropped_more_than(0)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(partial(spinner.command, "snap", timeout=600))
        for word in ("one", "two", "three"):
            await third.fill(selector="#who", text=word)
            await third.click(selector="button")
            assert await value(third, "document.querySelector('button').innerText") == word
            assert f'button "{word}"' in (await third.snap())["snapshot"]
        assert nursery.child_tasks, "the first tab was not spinning"
        await dropped_more_than(dropped)
        nursery.cancel_scope.cancel()


async def test_a_flood_is_muted_and_its_newest_messages_are_still_there_once_each(visit):
    tab = await visit("<p>Loud")
    await tab.eval(f"for (let n = 0; n < {BURST}; n++) console.log('noise')")
    await tab.eval("for (let n = 0; n < 3000; n++) console.log('unheard')")
    await tab.eval("console.log('last')")
    first = await tab.console()
    assert first["consoleMessages"][-1]["text"] == "last"
    assert first["dropped"] < BURST + 2000
    await tab.eval(f"for (let n = 0; n < {BURST}; n++) console.log(n)")
    texts = [message["text"] for message in (await tab.console())["consoleMessages"]]
    assert texts == [str(n) for n in range(BURST - KEPT, BURST)]


async def test_a_page_that_logs_in_an_endless_loop_is_let_go(visit):
    flooder, other = await visit("<p>Loud", "/flood"), await visit("<p>Quiet")
    error = await refused(flooder.eval("for (;;) console.log(1)", timeout=300))
    assert error.code == "tab_closed"
    assert (await other.eval("1 + 1", timeout=300))["result"] == 2
