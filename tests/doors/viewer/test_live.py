"""The viewer's Live view, in a second Chromium. Verdicts come from the watched page and its server."""

import html
import http.client
import json
import re
import shlex
import socket
import threading
from contextlib import closing
from functools import partial
from urllib.parse import urlsplit

import browsers
import psutil
import shell
from anyio import to_thread
from hubs import TOKEN, Hub, portal
from loopback import Response
from watching import awaited, forwarded, link, person_at

FORM = """<title>Form</title><body style="margin: 0; height: 3000px">
<input style="position: fixed; left: 100px; top: 100px; width: 300px; height: 40px">
<button style="position: fixed; left: 600px; top: 400px; width: 24px; height: 24px" onclick="window.said = prompt('Your <b>name</b>?')"></button>
<script>let n = 0; window.blink = setInterval(() => document.body.style.background = ['red', 'blue'][n++ % 2], 400)</script>"""
TITLE = "<img src=x onerror=alert(1)>"


def streamers(home):
    daemon = psutil.Process(json.loads((home / "daemon.json").read_text())["pid"])
    return [child for child in daemon.children() if "tabwright.streamer" in child.cmdline()]


async def test_a_person_watches_clicks_types_and_switches_tabs(second, send, site):
    site["/form"] = FORM
    site["/green"] = f"<title>{TITLE}</title><body style='background: lime'>"
    form, green = [(await send("open", url=site.url(path)))["tab"] for path in ("/form", "/green")]

    becomes = partial(awaited, send, form)
    async with person_at(second, await link("--tab", form)) as person:
        await person.connected(by_video=True)
        for colour in ("100", "001", "100"):
            await person.until(f"colour() === '{colour}'")
        await send("eval", tab=form, script="clearInterval(blink)")
        codecs = (
            "peers[0].getStats().then((all) => [...all.values()].flatMap((s) => s.mimeType ?? []))"
        )
        assert await person.until(codecs) == ["video/VP8"]

        await person.click(200, 120)
        await person.type("Hi x")
        await person.press("Backspace")
        await person.compose("nihao", "你好")
        await person.eval("""const clipboardData = new DataTransfer(); clipboardData.setData('text/plain', ', 世界 🙂');
            $('#keys').dispatchEvent(new ClipboardEvent('paste', {clipboardData}))""")
        await becomes("document.querySelector('input').value", "Hi 你好, 世界 🙂")
        await person.point("mouseWheel", 700, 200, deltaX=0, deltaY=300)
        await becomes("scrollY", 300)
        await person.click(612, 412)
        await person.sees("Your <b>name</b>?", "#dialog")
        await person.type("Ada\n")
        await person.until("$('#dialog').hidden")
        await becomes("window.said", "Ada")

        await person.press_button(TITLE)
        await person.until(f"colour() === '010' && $('#address').value === '{site.url('/green')}'")
        await send("close", tab=green)
        await person.sees("That tab has been closed.")
        await person.press_button("Form")
        await person.until(f"colour() !== '010' && location.hash === '#live/{form}'")
        await person.mouse("$('#address')")
        await person.type(f"{site.url('/green')}\n")
        await becomes("location.pathname", "/green")
        await person.press_button("Back")
        await becomes("location.pathname", "/form")
        assert await person.eval("peers.length") == 1

        await person.eval("$('#stage').focus()")
        for key, focus in (("Enter", "keys"), ("Tab", "keys"), ("Escape", "keys")):
            await person.press(key)
            assert await person.eval("document.activeElement.id") == focus
        await person.press_button("Disconnect")
        await person.sees("Disconnected", "#reason")
    await send("fill", tab=form, selector="input", text="the agent again")
    await becomes(
        "[document.hasFocus(), document.querySelector('input').value]", [True, "the agent again"]
    )


async def test_a_popup_is_followed_and_a_drag_into_another_sites_frame_ends(second, send, site):
    site["/popup"] = "<body style='background: lime; height: 100vh' onclick='window.close()'>"
    site["/frame"] = "<p>Another site"
    site["/"] = f"""<body style="margin: 0; background: blue; font-size: 80px">
        <a href="/" ondragstart="begun++" ondragend="ended++">Drag me</a>
        <div onclick="window.open('/popup')">Log in</div>
        <iframe src="{site.url("/frame").replace(site.host, "127.0.0.1")}" style="position: fixed; left: 600px; top: 0"></iframe>
        <script>begun = ended = 0</script>"""
    tab = (await send("open", url=site.url("/")))["tab"]
    async with person_at(second, await link("--tab", tab)) as person:
        await person.connected()
        await person.click(100, 140)
        await person.until("colour() === '010'")
        await person.click(100, 140)
        await person.until("colour() === '001'")

        for number, is_dropped in enumerate((True, False), 1):
            await person.point("mousePressed", 40, 40, button="left", buttons=1, clickCount=1)
            for x in (60, 80, 100):
                await person.point("mouseMoved", x, 40, button="left", buttons=1)
            await awaited(send, tab, "begun", number)
            for x in (700, 720, 740):
                await person.point("mouseMoved", x, 40, button="left", buttons=1)
            if is_dropped:
                await person.point("mouseReleased", 740, 40, button="left", clickCount=1)
            else:
                await send("stream.close")
            await awaited(send, tab, "ended", number)


async def test_the_hubs_page_drives_a_tab_but_never_shows_a_file(second, send, site, tmp_path):
    (note := tmp_path / "note.html").write_text("<body style='background: red'>")
    site["/"] = "<body style='background: lime'>"
    with Hub() as hub, portal(hub) as url:
        start = ("daemon", "start", "--hub", hub.url, "--hub-token", TOKEN)
        await to_thread.run_sync(shell.reply, *start)
        async with person_at(second, url) as person:
            await person.connected(by_video=True)
            await person.press_button("New tab")
            await person.type(f"{site.url('/')}\n")
            await person.until("colour() === '010'")
            tab = await person.eval("location.hash.split('/')[1]")
            # Or the page may see that the tab is no longer listed, and leave it by itself.
            await person.eval("void (window.fetch = () => new Promise(() => {}))")
            await send("open", tab=tab, url=note.as_uri())
            await person.sees("That tab shows no web page.", "#overlay")
            assert await person.eval("colour()") != "100"


async def test_an_id_keeps_all_its_digits_from_the_daemon_and_from_a_hub(second, send, site):
    site["/"] = f"<title>Parcel</title><h1>Parcel</h1><p class=id>{2**53 + 1}</p>"
    request = site.request("/", examples=[{"id": 2**53 + 1}])
    with Hub() as hub, portal(hub) as hubs_page:
        start = ("daemon", "start", "--hub", hub.url, "--hub-token", TOKEN)
        await to_thread.run_sync(shell.reply, *start)
        assert (await send("call", **request))["data"] == {"results": [{"id": 2**53 + 1}]}
        again = json.dumps(site.request("/"))
        for url in (await link(), hubs_page):
            async with person_at(second, url) as person:
                shown = await person.eval(f"""import('./api.js').then((api) => api.command('call', {again}))
                    .then(({{data}}) => String(data.results[0].id))""")
                assert shown == str(2**53 + 1)


async def test_a_person_logs_in_through_one_forwarded_port(second, send, admin):
    request = {"target": {"url": admin}, "examples": [{"user": "ada"}, {"user": "grace"}]}
    result = await send("call", **request)
    assert result["reason"] == "login_required"
    words = shlex.split(re.search(r"tabwright view ([\w -]+)", result["hint"])[1])[:2]
    async with forwarded(await link(*words)) as url, person_at(second, url, udp=False) as person:
        await person.connected()
        await person.click_on(send, words[1], "#id_username")
        await person.compose("guanliyuan", "管理员")
        await person.press("Tab")
        await person.type("Open 5esame!\n")
        await person.sees("Select user to change", "#tabs")
        assert await person.eval("[peers.length, sent.length]") == [1, 0]
        await send("stream.start", video=False)
        await person.sees("Another viewer has taken over.")
    result = await send("call", **request)
    assert result["data"] == {"results": [{"user": name} for name in ("ada", "grace", "管理员")]}


async def test_a_native_list_is_chosen_from_by_mouse(second, send, site):
    site["/"] = f"""<select onchange="window.chosen = value" style="font-size: 30px"><option>Oak
        <option disabled>Ash<option value=y>{html.escape(TITLE)}</select><p><button onclick="window.pressed = 1">Go</button>"""
    tab = (await send("open", url=site.url("/")))["tab"]
    async with person_at(second, await link("--tab", tab)) as person:
        await person.connected()
        await person.click_on(send, tab, "select")
        await person.sees(TITLE, "#choices")
        await person.audit()
        await person.click_button(TITLE)
        await awaited(send, tab, "window.chosen", "y")
        await person.click_on(send, tab, "button")
        await awaited(send, tab, "window.pressed", 1)
        assert await person.eval("$('#choices').hidden")


async def test_tabs_load_ask_and_close_with_a_clear_outcome(second, send, site):
    async def is_open():
        return tab in [each["tab"] for each in (await send("tab_list"))["tabs"]]

    async def shows_in_strip(chosen):
        await person.until(f"""(() => {{ const button = $('#tabs [aria-current]'), box = button.getBoundingClientRect();
            return button.dataset.key === '{chosen}' && document.elementFromPoint(box.x + 20, box.y + 9) === button }})()""")

    released = threading.Event()
    site["/slow"] = lambda _: (released.wait(60), "<title>Late</title>")[1]
    site["/"] = (
        "<title>Draft</title><script>onbeforeunload = (e) => e.preventDefault()</script><input>"
    )
    opened = [(await send("tab_new"))["tab"] for _ in range(9)]
    tab = (await send("open", url=site.url("/")))["tab"]
    async with person_at(second, await link("--tab", opened[-1])) as person:
        await person.connected()
        strip = await person.eval("$$('#tabs .clip').map((button) => button.dataset.key)")
        assert strip[:10] == [*opened, tab]
        await person.channel.send(
            "Emulation.setDeviceMetricsOverride",
            width=600,
            height=700,
            deviceScaleFactor=1,
            mobile=False,
        )
        await shows_in_strip(opened[-1])
        for chosen in (opened[0], tab, opened[1]):
            await person.eval(f"location.hash = 'live/{chosen}'")
            await shows_in_strip(chosen)
        await person.mouse("$('#address')")
        await person.type(f"{site.url('/slow')}\n")
        await person.sees("Loading…", "#loading")
        released.set()
        await person.until("!$('#loading').textContent && $('#tabs').innerText.includes('Late')")
        await person.mouse("$('#address')")
        await person.type("http://nowhere.invalid/\n")
        await person.sees("Check the address, and that the site is up.", "#toast")

        await person.press_button("Disconnect")
        await person.press_button("Close Draft")
        await person.sees("The tab was not closed", "#toast")
        await person.press_button("Connect")
        await person.connected()
        await send("click", tab=tab, selector="input")
        for answer in ("Cancel", "OK"):
            assert await is_open()
            await person.press_button("Close Draft")
            await person.sees("Leave this page?", "#dialog")
            await person.press_button(answer)
            await person.until("$('#dialog').hidden")
        await person.until("!$('#tabs').innerText.includes('Draft')")
        await person.press_button("Close nowhere.invalid")
        await person.until("!$('#tabs').innerText.includes('nowhere')")
    assert not await is_open()


async def test_a_restarted_daemon_leaves_nothing_stale(second, send, site, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        monkeypatch.setenv("TABWRIGHT_DAEMON_PORT", str(free.getsockname()[1]))
    site["/"] = "<title>Before</title>"
    await send("open", url=site.url("/"))
    async with person_at(second, await link()) as person:
        await person.connected()
        await person.sees("Before")
        await to_thread.run_sync(shell.reply, "daemon", "stop")
        await person.sees("Disconnected: tabwright does not answer.")
        assert "Before" not in await person.eval("document.body.innerText")
        url = await link()
        await person.sees("run “tabwright view”")
        await person.eval(f"location.href = {url!r}")
        await person.until("$('#trouble').hidden")
        await person.connected()


async def test_a_person_gives_a_password_that_is_asked_for_by_http(second, send, site):
    refusal = Response("No", 401, {"WWW-Authenticate": 'Basic realm="Staff"'})
    site["/"] = "<a href=/staff style='display: block; height: 200px'>Staff</a>"
    site["/staff"] = lambda r: (
        "<title>Rota</title>" if r.headers["Authorization"] == "Basic YWRhOm9wZW4=" else refusal
    )
    tab = (await send("open", url=site.url("/")))["tab"]
    async with person_at(second, await link("--tab", tab)) as person:
        await person.connected()
        await person.click(50, 50)
        await person.sees(f"{site.origin} asks for a password", "#login")
        await person.type("ada")
        await person.press("Tab")
        await person.type("open\n")
        await person.sees("Rota", "#tabs")
        await person.until("$('#login').hidden && !$('#password').value")


async def test_a_click_lands_while_the_stream_moves_to_video(second, send, site):
    site["/"] = "<body style='height: 100vh' onclick='window.at = [event.x, event.y]'>"
    tab = (await send("open", url=site.url("/")))["tab"]
    async with person_at(second, await link("--tab", tab)) as person:
        await person.connected(by_video=True)
        await person.press_button("Disconnect")
        # The move waits for `release`, and the video's first picture never comes.
        await person.eval("""const held = new Promise((resolve) => (window.release = resolve)), ask = fetch;
            window.fetch = async (url, ...rest) => (url.endsWith('.answer') && await held, ask(url, ...rest));
            void (MediaStream.prototype.addTrack = () => {})""")
        await person.press_button("Connect")
        await person.connected()
        middle = await person.eval("[$('video').videoWidth / 2, $('video').videoHeight / 2]")
        await person.until("(release(), !$('video').videoWidth)")
        await person.mouse("$('video')")
        await awaited(
            send, tab, f"!!window.at?.every((n, i) => Math.abs(n - {middle}[i]) < 3)", True
        )


async def test_the_overlay_says_why_the_stream_ended(second, send, home):
    async def pings_after(seconds):
        await person.eval(f"sent.length = 0; skew += {seconds * 1000}")
        await person.eval("document.dispatchEvent(new Event('visibilitychange'))")
        return await person.eval("sent.filter(([opcode]) => opcode === 8).length")

    async def reconnect():
        await person.press_button("Connect")
        await person.connected(by_video=True)

    async with person_at(second, await link()) as person:
        await person.connected(by_video=True)
        # From here on the clock moves only when it is told to.
        await person.until(
            "sent.length && (Date.now = ((t) => () => t + skew)(sent.at(-1)[1]), true)"
        )
        assert [await pings_after(s) for s in (4, 1)] == [0, 1]
        await person.eval(
            "Object.defineProperty(document, 'hidden', {value: true, configurable: true})"
        )
        assert [await pings_after(s) for s in (0, 9, 1)] == [0, 0, 1]
        # The daemon is stopped meanwhile, so closing cannot have waited for `stream.close`.
        (streamer,) = streamers(home)
        streamer.parent().suspend()
        try:
            await pings_after(20)
            await person.sees("Stream closed — tab was inactive", "#reason")
        finally:
            streamer.parent().resume()
        await person.eval("delete document.hidden")
        await reconnect()

        # Closing can overtake the notice that says why.
        await person.until("channel.readyState === 'open' || (skew += 5000, false)")
        await person.eval("channel.onmessage = null")
        await send("stream.start")
        await person.sees("Another viewer has taken over.")
        assert await person.eval("$('#reason').innerText") == "Disconnected"
        assert not (await send("stream.close", stream="the first viewer's"))["closed"]
        assert (await send("stream.close"))["closed"]
        await reconnect()

        streamer.kill()
        assert (await send("tab_list"))["tabs"]
        await person.until("(skew += 5000, $('#reason').innerText === 'Connection lost')")
        await reconnect()
        (streamer,) = streamers(home)
        streamer.parent().kill()
        await to_thread.run_sync(browsers.eventually, lambda: is_gone(streamer))


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_link_works_once_and_its_pass_only_for_the_viewer(browser, site):
    url = urlsplit(shell.reply("view", "--no-open")["url"])

    def ask(path, token="", body="{}", verb="POST", **headers):
        with closing(http.client.HTTPConnection(url.hostname, url.port, timeout=60)) as connection:
            connection.request(verb, path, body, {"Authorization": f"Bearer {token}", **headers})
            response = connection.getresponse()
            return response.status, response.read()

    code = url.fragment.removeprefix("code=")
    assert ask("/view/api/enter", code, Origin=site.origin)[0] == 403
    assert ask("/view/api/enter", code, Host="localhost:1", Origin="http://localhost:2")[0] == 403
    assert ask("/view/", verb="GET", Host="localhost.example:1")[0] == 403
    token = json.loads(ask("/view/api/enter", code)[1])["result"]["token"]
    assert ask("/view/api/member_list", token)[0] == 200
    for path, given, body, status in [
        ("/view/api/enter", code, "{}", 401),
        ("/view/api/member_list", code, "{}", 401),
        ("/command", token, '{"method": "tab_list"}', 401),
        ("/view/api/member_remove", token, '{"id": "arxiv"}', 403),
        ("/view/api/eval", token, "{}", 403),
        ("/view/api/open", token, '{"url": "file:///"}', 403),
    ]:
        assert ask(path, given, body)[0] == status, path
    assert [ask(path, verb="GET")[0] for path in ("/view/", "/view/../assets.py")] == [200, 404]
    assert "no tab" in shell.tabwright("view", "--no-open", "--tab", "zzzz").stderr
