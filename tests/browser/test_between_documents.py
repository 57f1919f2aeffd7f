"""Commands that meet a tab after its old document has left, and before the new one has arrived."""

import threading

import browsers
import pytest
from anyio import to_thread

from tabwright import cdp
from tabwright.actors.session.discovery import ask_endpoint
from tabwright.streamer.screen import Screen

LINGERING = """<title>Old</title><script>onpagehide = () => {
  navigator.sendBeacon('/left');
  for (const end = Date.now() + 700; Date.now() < end;);
}</script>"""


@pytest.fixture
async def leave(visit, site):
    """Opens a tab, sends it to another page, and returns it on the way."""

    async def leave():
        site["/new"], may_go = "<title>New</title>", threading.Event()
        tab = await visit(LINGERING)
        site["/go"] = lambda _: (may_go.wait(60), "go")[1]
        await tab.eval("void fetch('/go').then(() => location = '/new')")
        may_go.set()
        await to_thread.run_sync(browsers.eventually, lambda: site.visits("/left"))
        return tab

    return leave


async def test_reload_waits_for_the_new_document(leave):
    assert (await (await leave()).reload())["title"] == "New"


async def test_back_waits_for_the_new_document(leave):
    assert (await (await leave()).back())["title"] == "Old"


async def test_close_is_not_forgotten_with_the_old_document(visit, browser, site):
    tab = await visit(LINGERING.replace("700", "300"), "/old")
    await tab.eval("void setTimeout(() => location.reload(), 300)")
    await to_thread.run_sync(browsers.eventually, lambda: site.visits("/left"))
    await tab.close()
    assert site.url("/old") not in browsers.pages(browser)


async def test_a_stream_that_starts_then_gets_its_picture(leave, browser, nursery):
    endpoint, _ = await to_thread.run_sync(ask_endpoint, f"http://127.0.0.1:{browser}", None)
    connection = await cdp.connect(nursery, endpoint)
    tab = await leave()
    targets = (await connection.browser.send("Target.getTargets"))["targetInfos"]
    (target,) = [each["targetId"] for each in targets if each["targetId"].lower().endswith(tab.id)]
    pictures = []
    screen = Screen(nursery, pictures.append, lambda notice: None, None, connections=1)
    await screen.show(f"{endpoint}#{target}")
    await to_thread.run_sync(browsers.eventually, lambda: pictures)
    assert pictures[0].startswith(b"\xff\xd8")
