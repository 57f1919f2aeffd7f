"""Points, drags, whole forms, undone values, diffs, and the tab's size and state."""

import json
import struct

import pytest
import shell
from acting import ref, refused, value
from loopback import Response

from tabwright import CommandError
from tabwright.access.restrictions import restrict
from tabwright.core.settings import Settings

CANVAS = """<div style='height: 2000px'></div><canvas id=pad width=200 height=100></canvas><script>
const seen = []; for (const type of ['click', 'mousemove'])
  pad.addEventListener(type, e => seen.push([type, e.offsetX, e.offsetY, e.shiftKey]))</script>"""


async def test_a_point_of_an_element_or_of_the_viewport(visit):
    tab = await visit(CANVAS)
    pad = ref(await tab.snap(), "canvas")
    await tab.click(pad, x=20, y=30, modifiers=["shift"])
    assert await value(tab, "seen.at(-1)") == ["click", 20, 30, True]
    box = (await tab.get("box", pad))["value"]
    assert "canvas" in (await tab.hover(x=box["x"] + 5, y=box["y"] + 6))["hit"]
    await tab.click(x=box["x"] + 7, y=box["y"] + 8)
    assert await value(tab, "[seen.some(e => e[1] == 5), seen.at(-1)]") == [
        True,
        ["click", 7, 8, False],
    ]
    for wrong in (
        {"ref": pad, "x": 201, "y": 1},
        {"x": 1},
        {"x": -1, "y": 0},
        {"ref": pad, "modifiers": ["a"]},
    ):
        assert (await refused(tab.click(**wrong))).code == "invalid_params"


async def test_shapes_and_icons_are_not_taken_for_covered(visit):
    tab = await visit("""<svg width=300 height=200 onclick="hits.push(event.target.id)">
        <path id=bend d='M10 10 H200 V190' fill=none stroke=red stroke-width=4 />
        <line id=rule x1=0 x2=100 y1=150 y2=150 stroke=blue stroke-width=3 /></svg>
        <button onclick="hits.push('button')"><svg id=icon style='pointer-events: none' width=20 height=20></svg></button>
        <script>const hits = []</script>""")
    for selector in ("#bend", "#rule", "#icon"):
        await tab.click(selector=selector)
    assert await value(tab, "hits") == ["bend", "rule", "button"]


async def test_native_drag_and_drop_and_a_drag_that_does_nothing(visit):
    tab = await visit("""<p id=still>Fixed</p><input type=range id=level value=0 style='width: 216px'>
        <div draggable=true ondragstart="event.dataTransfer.setData('text', 'card 7')">Card</div><div style='height: 2000px'></div>
        <div id=bin ondragover="event.preventDefault()" ondrop="window.got = event.dataTransfer.getData('text')">Bin</div>""")
    snap = await tab.snap()
    await tab.drag(ref(snap, "slider"), x=8, y=8, dx=100)
    assert await value(tab, "level.value") == "50"
    assert (await refused(tab.drag(ref(snap, 'draggable "Card"'), "#still"))).code == "not_applied"
    await tab.drag(ref(snap, "Card"), "#bin")
    assert await value(tab, "got") == "card 7"
    assert (await refused(tab.drag(selector="#still"))).code == "invalid_params"


FORM = """<input id=age value=1 onblur="if (value > 9) value = 1"><input id=who>
<select id=land onchange="town.value = ''"><option>Peru<option>Chile</select><input id=town>
<input id=ok type=checkbox><input id=doc type=file><input id=pw type=password onblur="value = ''">
<input id=todo><button onclick="list.append(todo.value); todo.value = ''">Add</button><p id=list></p>"""


async def test_a_value_that_the_page_undoes_is_announced_once(visit):
    tab = await visit(FORM)
    assert "reverted" not in await tab.fill(selector="#age", text="25")
    reply = await tab.fill(selector="#pw", text="Open 5esame")
    assert reply["reverted"] == [{"selector": "#age", "expected": "25", "value": "1"}]
    assert (await tab.fill(selector="#town", text="Lima"))["reverted"][0]["expected"] == "***"
    assert (await tab.select(selector="#land", value="Chile"))["reverted"][0]["selector"] == "#town"
    await tab.eval(
        "setTimeout(() => land.value = 'Peru', 0); new Promise(done => setTimeout(done))"
    )
    # Typing on, and a text that the page takes from its box, undo nothing.
    await tab.fill(selector="#todo", text="Buy")
    replies = [await tab.type(selector="#todo", text=" milk")]
    replies += [
        await tab.fill(selector="#todo", text="Buy tea"),
        await tab.click(selector="button"),
        await tab.snap(),
    ]
    assert [reply for reply in replies if "reverted" in reply] == []


async def test_a_whole_form_is_read_back_at_the_end(visit):
    tab = await visit(FORM)

    def fill(**values):
        return tab.fill_form([{"selector": f"#{key}", "value": own} for key, own in values.items()])

    assert (await fill(age=7, who="Ada", land="Chile", town="Talca", ok=True))["filled"] == 5
    assert await value(tab, "[age.value, who.value, land.value, town.value, ok.checked]") == [
        "7",
        "Ada",
        "Chile",
        "Talca",
        True,
    ]
    for values, code, said in (
        ({"who": "Bo", "age": 25}, "not_applied", "#age has '1'"),
        ({"town": "Cusco", "land": "Peru"}, "not_applied", "#town has ''"),
        ({"who": "Cy", "land": "Mars"}, "no_such_option", "The 1 before it"),
        ({"ok": "maybe"}, "invalid_params", "true or false"),
        ({"doc": "a.txt"}, "wrong_element", "`upload`"),
    ):
        error = await refused(fill(**values))
        assert (error.code, said in error.message) == (code, True), error.message


async def test_diffs_submit_and_repeat(visit, site):
    site["/found"] = "<h1>Found</h1>"
    site["/late"] = "Saved"
    tab = await visit("""<button onclick="fetch('/late').then(r => r.text()).then(t => said.append(t))">Save</button>
        <p id=said></p><form action=/found><input name=q id=q><button>Go</button></form>""")
    snap = await tab.snap()
    await tab.snap(interactive=True)
    assert (await tab.click(ref(snap, "Save"), diff=True))["snapshot"] == "+ paragraph: Saved"
    assert (await tab.snap(diff=True))["snapshot"] == "+ paragraph: Saved"
    await tab.press("a", selector="#q", repeat=3)
    assert await value(tab, "q.value") == "aaa"
    reply = await tab.fill(selector="#q", text="tea", submit=True, diff=True)
    assert (reply["url"], 'heading "Found"' in reply["snapshot"]) == (
        site.url("/found?q=tea"),
        True,
    )


async def test_a_snapshot_says_enough(visit):
    tab = await visit("""<button><i class="fa fa-fw fa-trash-can"></i></button>
        <button><svg width=9 height=9><title>Zoom in</title></svg></button><a href=/x data-tooltip=Share><svg width=9 height=9></svg></a>
        <button id=own><i class="fa fa-save"></i> Keep</button><input type=file hidden><input type=range min=5 max=9>
        <table aria-rowcount=500><tr><th aria-sort=descending>Age<th>Ok<tr><td>90<td><i class="bi bi-check"></i></table>
        <div role=dialog aria-modal=true aria-label=Sure>Sure?</div><script>own.focus()</script>""")
    text = (await tab.snap(links=True))["snapshot"]
    for said in (
        'button "trash can" [inferred]',
        'button "Zoom in" [inferred]',
        'link "Share" [inferred] [href=/x]',
        'button "Keep" [focused]',
        "[type=file] [hidden]",
        "[range=5..9]",
        "table [rows=500]",
        "[sorted=descending]",
        "90 | check [inferred]",
        'dialog "Sure" [modal]',
    ):
        assert said in text, text


async def test_text_through_shadow_roots(visit):
    tab = await visit("""<div id=card>Before<x-a><template shadowrootmode=closed><style>p {}</style><p>Inner <slot></slot></p>
        <p hidden>Unseen</p></template>light</x-a></div>""")
    assert (await tab.get("text", selector="#card"))["value"] == "Before\nInner light"
    assert (await tab.get("text", selector="x-a"))["value"] == "Inner light"


def size_of(picture):
    return struct.unpack(">II", picture.read_bytes()[16:24])


@pytest.mark.parametrize("height", ["100vh", "300px"])
async def test_a_whole_screenshot_has_all_of_an_inner_pane(visit, tmp_path, height):
    tab = await visit(f"""<!doctype html><body style='margin: 0; height: 100vh; overflow: hidden'>
        <main id=pane style='height: {height}; overflow: auto'><div style='height: 3000px'></div><button>End</button></main>""")
    state = "[pane.scrollTop, pane.clientHeight, innerHeight]"
    before = await value(tab, f"pane.scrollTop = 70; {state}")
    await tab.screenshot(tmp_path / "a.png", full_page=True)
    assert 3015 < size_of(tmp_path / "a.png")[1] < 3800
    assert await value(tab, state) == before


async def test_the_viewport_and_a_pdf(visit, tmp_path):
    tab = await visit("<meta name=viewport content='width=device-width'><h1>Hello</h1>")
    usual = await tab.viewport()
    await tab.viewport(400, 700, scale=2, mobile=True)
    assert (await tab.viewport(color_scheme="dark"))["width"] == 400
    assert await value(
        tab, "[matchMedia('(prefers-color-scheme: dark)').matches, navigator.maxTouchPoints]"
    ) == [True, 1]
    await tab.screenshot(tmp_path / "a.png")
    assert size_of(tmp_path / "a.png") == (800, 1400)
    assert (await tab.viewport(reset=True))["width"] == usual["width"]
    await tab.pdf(tmp_path / "a.pdf")
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


async def test_a_sites_state_is_saved_and_loaded(visit, site, tmp_path):
    site["/out"] = Response(
        "Bye", headers={"Clear-Site-Data": '"storage"', "Set-Cookie": "sid=; Max-Age=0"}
    )
    tab = await visit(
        Response(
            "<script>localStorage.note = 'é\"'</script>", headers={"Set-Cookie": "sid=7; HttpOnly"}
        )
    )
    (file := tmp_path / "state.json").write_text("open to all")
    await tab.state_save(file)
    cookie = {
        "name": "sid",
        "value": "7",
        "domain": site.host,
        "path": "/",
        "expires": -1,
        "httpOnly": True,
        "secure": False,
        "sameSite": "Lax",
    }
    origin = {"origin": site.origin, "localStorage": [{"name": "note", "value": 'é"'}]}
    assert (json.loads(file.read_bytes()), file.stat().st_mode & 0o077) == (
        {"cookies": [cookie], "origins": [origin]},
        0,
    )
    await tab.open(site.url("/out"))
    await tab.eval("localStorage.clear()")
    await tab.open("about:blank")
    await tab.state_load(file)
    site["/in"] = lambda request: f"<p>{request.headers['Cookie']}"
    await tab.open(site.url("/in"))
    assert await value(tab, "[document.body.innerText, localStorage.note]") == ["sid=7", 'é"']
    file.write_text('{"cookies": [], "origins": [{"origin": "file:///"}]}')
    assert (await refused(tab.state_load(file))).code == "invalid_params"
    with pytest.raises(CommandError, match="logins"):
        restrict("state_save", {}, Settings(home="", trust_remote=True))


def test_from_the_command_line(browser, site):
    site["/"] = FORM + "<input type=range id=level value=50>"
    tab = ("--tab", shell.reply("open", site.url("/"))["tab"])
    assert shell.reply("fill_form", '[{"selector": "#who", "value": "Ada"}]', *tab)["filled"] == 1
    assert shell.reply("viewport", 500, 400, *tab)["height"] == 400
    assert "+ slider" in shell.tabwright("drag", "#level", "--dx", "-30", "--diff", *tab).stdout
    shell.reply("click", "--x", 5, "--y", 5, "--modifiers", "Shift", *tab)
