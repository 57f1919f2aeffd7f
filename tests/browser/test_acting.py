"""Acting on a page. Each verdict comes from the page or its server, not from the reply."""

import json
import threading
from importlib.metadata import distribution
from urllib.parse import parse_qs

import browsers
import pytest
import trio
from acting import ref, refused, value
from loopback import Response

import tabwright

FORM = """<div style="height:1500px"></div>
<input aria-label=Name oninput="tell('name', value)"><button onclick="tell('click', event.isTrusted)">Send</button>
<input type=checkbox aria-label=Agree onchange="tell('agree', checked)">
<select aria-label=Size onchange="tell('size', value)"><option>S<option value=m>Medium</select>
<input type=file aria-label=Photo onchange="tell('file', files[0].name)">
<a href=# onmouseover="tell('hover', 1)">Tip</a>"""
TELL = """<script>var told = {}; onmessage = e => Object.assign(told, e.data);
function tell(name, value) { top.postMessage({[name]: value}, "*") }</script>"""


def shadow(mode):
    return f"<div id=host></div><script>host.attachShadow({{mode: '{mode}'}}).innerHTML = {json.dumps(FORM)}</script>"


@pytest.mark.parametrize("by", ["ref", "selector"])
@pytest.mark.parametrize("place", ["top", "same origin", "other site", "nested", "open", "closed"])
async def test_every_action_works_in_frames_and_shadow_roots(visit, site, tmp_path, place, by):
    other = f"http://127.0.0.1:{site.port}"
    frame = "<div style='height:1200px'></div><iframe style='margin:30px;border:9px solid' width=700 src='{}'></iframe>".format
    site["/form"], site["/middle"], site["/shadow"] = (
        TELL + FORM,
        frame(site.url("/shadow")),
        TELL + shadow("closed"),
    )
    body = {
        "top": FORM,
        "same origin": frame("/form"),
        "other site": frame(f"{other}/form"),
        "nested": frame(f"{other}/middle"),
    }
    tab = await visit(TELL + (body.get(place) or shadow(place)))
    (photo := tmp_path / "cat.png").write_text("meow")
    snap = await tab.snap() if by == "ref" else None

    def the(name, selector):
        return {"ref": ref(snap, name)} if snap else {"selector": selector}

    await tab.fill(text="Ann", **the("Name", "[aria-label=Name]"))
    await tab.type(text=" 李", **the("Name", "[aria-label=Name]"))
    await tab.press("x")
    await tab.click(**the("Send", "button"))
    await tab.check(**the("Agree", "[type=checkbox]"))
    await tab.select(value="Medium", **the("Size", "select"))
    await tab.upload(paths=[photo], **the("Photo", "[type=file]"))
    await tab.hover(**the("Tip", "a"))
    assert (await tab.get("text", **the("Send", "button")))["value"] == "Send"
    await tab.eval("new Promise(done => setInterval(() => told.hover && done(), 10))")
    assert await value(tab, "told") == {
        "name": "Ann 李x",
        "click": True,
        "agree": True,
        "size": "m",
        "file": "cat.png",
        "hover": 1,
    }


async def test_an_element_under_a_sticky_header_or_in_a_scroller_is_reached(visit):
    tab = await visit("""<div style="position:fixed;inset:0 0 40%;background:red"></div>
    <div style="height:3000px"></div><div style="height:80px;overflow:auto"><div style="height:900px"></div>
    <button onclick="hit = 1">Go</button></div><div style="height:3000px"></div>""")
    await tab.click(selector="button")
    assert await value(tab, "hit") == 1


@pytest.mark.parametrize(
    ("markup", "code", "named"),
    [
        (
            "<button>Go</button><div id=cookies style='position:fixed;inset:0'>We use cookies</div>",
            "covered",
            "#cookies",
        ),
        (
            "<button onmouseover='veil.hidden = false'>Go</button><div id=veil hidden style='position:fixed;inset:0'></div>",
            "covered",
            "#veil",
        ),
        ("<button disabled>Go</button>", "disabled", "Go"),
        ("<button hidden>Go</button>", "not_visible", "button"),
        ("<button>One</button><button>Two</button>", "ambiguous_selector", "Two"),
        ("<p>Nothing", "element_not_found", "button"),
    ],
)
async def test_a_click_that_cannot_land_names_the_cause_and_clicks_nothing(
    visit, markup, code, named
):
    tab = await visit(f"{markup}<script>hits = 0; onclick = () => hits++</script>")
    error = await refused(tab.click(selector="button"))
    assert (error.code, named in error.message) == (code, True)
    assert await value(tab, "hits") == 0


@pytest.mark.parametrize(
    ("opens", "answer", "expected"),
    [
        ("alert('Sure?') ?? 'seen'", ["accept"], "seen"),
        ("confirm('Sure?')", ["accept"], True),
        ("confirm('Sure?')", ["dismiss"], False),
        ("prompt('Sure?', 'x')", ["accept", "好"], "好"),
    ],
)
async def test_a_click_that_opens_a_dialog_returns_and_reports_it(visit, opens, answer, expected):
    tab = await visit(f'<button onclick="got = {opens}">Go</button>')
    dialog = (await tab.click(selector="button"))["dialog"]
    assert (dialog["type"], dialog["message"]) == (opens.partition("(")[0], "Sure?")
    for blocked in (tab.snap(), tab.click(selector="button"), tab.eval("1")):
        assert (await refused(blocked)).code == "dialog_open"
    assert "dialog" not in await tab.dialog(*answer)
    assert await value(tab, "got") == expected
    assert (await refused(tab.dialog("accept"))).code == "no_dialog"


async def test_leaving_a_page_that_objects(visit, site):
    site["/next"] = "<title>Next</title>"
    tab = await visit(
        "<title>Here</title><a href=/next>Go</a><script>onbeforeunload = e => e.preventDefault()</script>"
    )
    for answer, title in (("dismiss", "Here"), ("accept", "Next")):
        assert (await tab.click(selector="a"))["dialog"]["type"] == "beforeunload"
        await tab.dialog(answer)
        assert await value(tab, "document.title") == title


async def test_a_dialog_is_not_queued_behind_a_wait(visit):
    tab = await visit("<p>Hello")
    async with trio.open_nursery() as nursery:
        nursery.start_soon(refused, tab.wait("#never"))
        assert (await tab.eval("got = confirm('Now?')"))["dialog"]["message"] == "Now?"
        await tab.dialog("accept")
    assert await value(tab, "got") is True


REACT = """<div id=root></div><script src=/react></script><script src=/react-dom></script><script>
const h = React.createElement;
function App() {
  const [s, set] = React.useState({name: "old", ok: false, size: "s", day: "", note: "", rows: ["Apple", "Pear"]});
  window.state = s;
  const on = (key, get) => e => set({...s, [key]: get(e.target)});
  return h("div", {},
    h("input", {id: "name", value: s.name, onChange: on("name", t => t.value)}),
    h("input", {id: "ok", type: "checkbox", checked: s.ok, onChange: on("ok", t => t.checked)}),
    h("select", {id: "size", value: s.size, onChange: on("size", t => t.value)}, h("option", {}, "s"), h("option", {}, "m")),
    h("input", {id: "day", type: "date", value: s.day, onChange: on("day", t => t.value)}),
    h("div", {id: "note", contentEditable: true, onInput: on("note", t => t.innerText.trim())}),
    h("input", {id: "stuck", value: "fixed", onChange() {}}),
    h("input", {id: "stuckbox", type: "checkbox", checked: false, onChange() {}}),
    h("select", {id: "stucklist", value: "a", onChange() {}}, h("option", {}, "a"), h("option", {}, "b")),
    s.rows.map((row, n) => h("div", {key: n, onClick: () => set({...s, rows: s.rows.filter(r => r !== row)})}, row)));
}
ReactDOM.flushSync(() => ReactDOM.createRoot(root).render(h(App)))</script>"""


@pytest.fixture
async def react(visit, site):
    for name in ("react", "react-dom"):
        build = distribution("dash").locate_file(f"dash/deps/{name}@18.3.1.min.js")
        site[f"/{name}"] = Response(build.read_bytes(), headers={"Content-Type": "text/javascript"})
    return await visit(REACT)


async def test_reacts_state_follows_every_kind_of_input(react):
    await react.fill(selector="#name", text="")
    assert await value(react, "state.name") == ""
    await react.fill(selector="#name", text="new")
    await react.type(selector="#name", text="er")
    await react.check(selector="#ok")
    await react.check(selector="#ok")
    await react.select(selector="#size", value="m")
    await react.fill(selector="#day", text="2026-02-03")
    await react.fill(selector="#note", text="first")
    await react.fill(selector="#note", text="second")
    await react.type(selector="#note", text="!")
    assert await value(react, "({...state, rows: 0})") == {
        "name": "newer",
        "ok": True,
        "size": "m",
        "day": "2026-02-03",
        "note": "second!",
        "rows": 0,
    }
    await react.uncheck(selector="#ok")
    assert await value(react, "state.ok") is False


async def test_input_that_react_rejects_fails_the_command(react):
    attempts = (
        react.fill(selector="#stuck", text="new"),
        react.type(selector="#stuck", text="x"),
        react.check(selector="#stuckbox"),
        react.select(selector="#stucklist", value="b"),
        react.fill(selector="#day", text="tomorrow"),
    )
    assert [(await refused(attempt)).code for attempt in attempts] == ["not_applied"] * 5


async def test_a_node_that_react_reuses_for_the_next_item_is_not_clicked_again(react):
    apple = ref(await react.snap(), "Apple")
    await react.click(apple)
    assert (await refused(react.click(apple))).code == "stale_ref"
    assert await value(react, "state.rows") == ["Pear"]


async def test_any_text_is_typed_exactly_once_and_enter_submits(visit, site):
    text = "你好 こんにちは 👩‍👩‍👧 é \"');alert(1)//<b>\\"
    site["/sent"] = "<title>Sent</title>"
    tab = await visit(
        "<form action=/sent method=post><input name=a value=old:><input name=b type=email value=a@b><button>Go</button></form>"
    )
    await tab.type(selector="[name=b]", text=".org")
    await tab.type(selector="[name=a]", text=text)
    assert (await tab.press("Enter"))["url"] == site.url("/sent")
    (request,) = site.visits("/sent")
    assert parse_qs(request.body.decode()) == {"a": [f"old:{text}"], "b": ["a@b.org"]}


async def test_keys_chords_and_double_clicks(visit):
    tab = await visit(
        "<input value=old maxlength=3 ondblclick='twice = 1' onkeydown='keys.push(event.code)'><script>keys = []</script>"
    )
    await tab.press("ControlOrMeta+a", selector="input")
    await tab.press("Shift+z")
    await tab.click(selector="input", count=2)
    assert await value(tab, "[document.activeElement.value, keys.slice(1), twice]") == [
        "Z",
        ["KeyA", "ShiftLeft", "KeyZ"],
        1,
    ]
    assert (await refused(tab.press("Entre"))).code == "invalid_params"
    assert (await refused(tab.fill(selector="input", text="too long"))).code == "not_applied"


async def test_a_hidden_checkbox_and_a_hidden_file_field_work_through_what_stands_for_them(
    visit, tmp_path
):
    tab = await visit("""<label><input id=box type=checkbox style="display:none">Agree</label>
    <input id=file type=file multiple hidden><button onclick="file.click()">Attach</button>""")
    (one := tmp_path / "a.txt").write_text("a")
    await tab.check(ref(await tab.snap(), "Agree"))
    await tab.upload(selector="button", paths=[one, one])
    assert await value(tab, "[box.checked, file.files.length]") == [True, 2]
    assert (
        await refused(tab.upload(selector="#file", paths=[tmp_path / "absent"]))
    ).code == "invalid_params"


async def test_a_background_tab_draws_and_takes_input_and_stays_in_the_background(
    visit, engine, site, browser, tmp_path
):
    site["/front"] = (
        "<script>fetch('/shown'); document.onvisibilitychange = onblur = () => fetch('/left')</script>"
    )
    front = browsers.users_tab(browser, site.url("/front"))
    browsers.eventually(lambda: site.visits("/shown"))
    tab = await visit("""<button onclick="hits++">Go</button><div style="height:3000px"></div><p id=end>End</p>
    <script>hits = 0; seen = false; new IntersectionObserver(([e]) => seen ||= e.isIntersecting).observe(end)</script>""")
    await tab.click(selector="button")
    await tab.screenshot(tmp_path / "a.png")
    assert (await tab.scroll("down", 5000))["moved"]
    assert not (await tab.scroll("down"))["moved"]
    assert await value(tab, "[hits, seen]") == [1, True]
    assert site.visits("/left") == []
    await engine.tab(front).close()


@pytest.mark.parametrize(
    "opener",
    [
        "<a id=go href=/other target=_blank>Go</a>",
        "<button id=go onclick=\"window.open('/other')\">Go</button>",
    ],
)
async def test_a_popup_is_announced_and_can_be_driven(visit, engine, site, opener):
    site["/other"] = "<button onclick='window.close()'>Done</button>"
    popup = (await (await visit(opener)).click(selector="#go"))["popup"]
    assert popup["url"] == site.url("/other")
    other = engine.tab(popup["tab"])
    await other.wait("button")
    await other.click(selector="button")
    while popup["tab"] in [tab["tab"] for tab in (await engine.command("tab_list"))["tabs"]]:
        await trio.lowlevel.checkpoint()


async def test_downloads_are_announced_and_go_where_they_always_did(site, tmp_path):
    site["/a.csv"] = site["/b.csv"] = Response(
        "1,2", headers={"Content-Disposition": "attachment", "Content-Type": "text/csv"}
    )
    site["/"], site["/c.txt"] = (
        "<a id=a href=/a.csv>A</a> <a id=c href=/c.txt download>C</a>",
        Response("text", headers={"Content-Type": "text/plain"}),
    )
    (profile := tmp_path / "own" / "Default").mkdir(parents=True)
    (profile / "Preferences").write_text(
        json.dumps({"download": {"default_directory": str(tmp_path / "mine")}})
    )
    with browsers.chromium(tmp_path / "own") as port:
        async with tabwright.Engine(session={"port": port}) as engine:
            tab = await engine.open(site.url("/"))
            replies = [
                await tab.click(selector="#a"),
                await tab.open(site.url("/b.csv")),
                await tab.click(selector="#c"),
            ]
            names = ["a.csv", "b.csv", "c.txt"]
            assert [reply["download"]["filename"] for reply in replies] == names
            browsers.eventually(lambda: sorted(p.name for p in tmp_path.glob("mine/*")) == names)


async def test_a_local_file_can_be_opened(engine, tmp_path):
    (page := tmp_path / "page.html").write_text("<title>Local</title>")
    reply = await engine.command("open", url=page.as_uri())
    await engine.command("close", tab=reply["tab"])
    assert (reply["title"], reply["url"]) == ("Local", page.as_uri())


@pytest.mark.parametrize(
    "markup",
    [
        "<input autofocus onblur='error.hidden = false'><p id=error hidden>Required</p><div><button id=go onclick='hit = `go`'>Go</button></div>",
        """<div id=go onclick="hit = 'go'" style="width:300px;display:flex;justify-content:space-between">Invoice
        <span role=button onclick="event.stopPropagation(); hit = 'delete'" style="padding:0 30px">Delete</span> 12 EUR</div>""",
        """<input id=go type=checkbox onchange="hit = 'go'" style="position:absolute;left:-9999px;top:0">
        <div style="height:3000px"></div><label for=go>Agree</label>""",
    ],
)
async def test_a_click_gets_to_its_own_element(visit, markup):
    tab = await visit(markup)
    await tab.eval("document.querySelector('[autofocus]')?.focus()")
    await tab.click(selector="#go")
    assert await value(tab, "hit") == "go"


@pytest.mark.parametrize(
    ("markup", "method", "text"),
    [
        ("<div oninput=\"innerHTML = '<input id=f>'\"><input id=f></div>", "fill", "abc"),
        ("<textarea id=f maxlength=5></textarea>", "type", "ab\ncdefghij"),
        ("<input id=f oninput='other.focus()'><input id=other>", "type", "secret"),
        ("<input id=f oninput='value = value.replace(`.`, ``)'>", "fill", "1.5"),
    ],
)
async def test_text_that_the_page_drops_fails_the_command(visit, markup, method, text):
    tab = await visit(markup)
    assert (await refused(tab.command(method, selector="#f", text=text))).code == "not_applied"


@pytest.mark.parametrize(
    ("markup", "method", "text", "held"),
    [
        (
            "<input id=f oninput='value = value.replace(/(...)-(.*)/, `($1) $2`)'>",
            "fill",
            "555-1234",
            "(555) 1234",
        ),
        ("<input id=f oninput='value = value.toUpperCase()'>", "type", "ab1", "AB1"),
        (
            "<div style='position:relative'><input id=f><span style='position:absolute;inset:0'>Name</span></div>",
            "fill",
            "Ann",
            "Ann",
        ),
        ("<input id=f type=date>", "type", "2026-03-05", "2026-03-05"),
        ("<input id=f value='Hello world' autofocus>", "type", "!", "Hello world!"),
        ("<textarea id=f>one\ntwo</textarea>", "type", "!\nthree", "one\ntwo!\nthree"),
    ],
)
async def test_fields_with_masks_labels_and_pickers(visit, markup, method, text, held):
    tab = await visit(markup)
    await tab.command(method, selector="#f", text=text)
    assert await value(tab, "f.value") == held


async def test_a_page_that_may_run_no_scripts_takes_actions(visit, site):
    site["/sent"] = "Thanks"
    form = "<form action=/sent><input name=a><button>Go</button></form>"
    tab = await visit(Response(form, headers={"Content-Security-Policy": "sandbox allow-forms"}))
    await tab.fill(selector="input", text="x")
    await tab.click(selector="button")
    browsers.eventually(lambda: site.visits("/sent?a=x"))


async def test_a_dialog_in_a_popup_can_be_answered(visit, engine, site):
    attached = threading.Event()
    site["/other"] = lambda _: attached.wait(30) and "<script>got = confirm('Sure?')</script>"
    opener = await visit("<a href=/other target=_blank>Go</a>")
    async with engine.tab((await opener.click(selector="a"))["popup"]["tab"]) as popup:
        attached.set()
        assert (await refused(popup.wait("#never"))).code == "dialog_open"
        await popup.dialog("accept")
        assert await value(popup, "got") is True
