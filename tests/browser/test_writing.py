"""Members that write. Each verdict comes from what the site received."""

import json
import socket
import sqlite3
from contextlib import closing
from dataclasses import dataclass, replace
from html import escape

import pytest
import trio
from acting import refused
from desk import FIRST, Desk, filing, given, layout
from loopback import LOGIN, Response, records, redirect

import tabwright
from tabwright.extraction.navigate import steps
from tabwright.extraction.write import sending


@pytest.fixture
async def desk(engine, site):
    desk = Desk(site)
    reply = await desk.teach_filing(engine)
    assert reply["data"]["results"] == [{"url": site.url("/tickets/31"), "id": 31}]
    assert len(desk.posts) == 1  # teaching sends nothing again
    return desk


async def test_one_demonstration_gives_a_member_that_writes_once(engine, desk):
    args = {
        "title": 'A "quoted" <b>标题</b> & more',
        "body": "One\r\n\r\n- two",
        "team": "Field work",
    }
    result = await engine.call(filing(**args))
    assert (records(result), result.doubts) == (
        [{"url": desk.site.url("/tickets/32"), "id": 32}],
        [],
    )
    assert desk.filed[1:] == [args | {"body": "One\n\n- two", "state": "open"}]

    dry = await engine.call(filing(title="Only a trial") | {"dry_run": True})
    assert (records(dry), "dry run" in dry.note, len(desk.posts)) == ([], True, 2)

    empty = await engine.call(filing(title=""))
    assert (empty.status, empty.reason) == ("fail", "rejected")
    assert "A ticket needs a title." in empty.error
    shown = await engine.command("member_show", id="file")
    assert (shown["members"][0]["read_only"], shown["input"]["required"]) == (False, list(FIRST))
    assert FIRST["title"] not in json.dumps(shown)


async def test_nothing_runs_it_unasked(engine, desk):
    whole = filing(title="Door")
    for request, said in (
        (whole | {"write": None}, "only with `write`"),
        (whole | {"write": None, "dry_run": True}, "goes with"),
        (
            whole | {"member": None, "target": {"url": desk.site.url("/tickets/new")}},
            "needs the `member`",
        ),
        (whole | {"args": {"title": "Door"}}, "body, team"),
        (filing(title="Door", team="Sales"), "'Billing'"),
        (filing(title="Door", urgent=True), "no argument 'urgent'"),
        (whole | {"target": {"url": desk.site.url("/tickets/4")}}, "is for"),
        (whole | {"follow": {"field": "url"}}, "`follow`"),
    ):
        result = await engine.call(request)
        assert (result.reason, said in result.error) == ("invalid_request", True), result.error
    await refused(engine.command("member_test", id="file"))
    await refused(engine.command("watch_add", name="w", key="id", request=whole))
    await engine.command("patrol", canary=True)
    await engine.call(desk.site.request("/tickets/new", fields=["url"]))
    assert len(desk.posts) == 1


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (("<button>", "<label>Cost <input name=cost></label><button>"), "now has input cost"),
        (("Title <", "Assignee <"), "now called 'Assignee'"),
        (("File it", "Delete all"), "no such control"),
        (("<select", "<select onchange='form.body.value = 1'"), "since changed"),
        (("<form", "<form action=/elsewhere"), "not the one that was taught"),
        (("<form", "<form onsubmit='this.body.value = 1'"), "did not have the text"),
    ],
)
async def test_a_changed_form_is_not_sent(engine, desk, change, said):
    desk.site["/tickets/new"] = lambda request: desk.form(request).replace(*change)
    result = await engine.call(filing(title="Door", body="It creaks"))
    assert (result.reason, said in result.error) == ("site_changed", True), result.error
    assert len(desk.posts) == 1


async def test_what_the_form_refuses_and_a_lost_login_send_nothing(engine, desk):
    desk.site["/tickets/new"] = lambda r: desk.form(r).replace(
        "name=title", "name=title required maxlength=9"
    )
    for title in ("", "Much too long"):
        assert (await engine.call(filing(title=title))).reason == "rejected"
    desk.site["/tickets/new"], desk.site["/login"] = redirect("/login"), LOGIN
    assert (await engine.call(filing(title="Door"))).reason == "login_required"
    assert len(desk.posts) == 1


async def test_an_answer_that_does_not_confirm_is_unconfirmed_and_never_retried(engine, desk):
    answers = (
        lambda _: Response("Oops", 502),
        lambda _: redirect("/tickets/3"),  # another ticket
        lambda _: desk.site.closing.wait(30),
    )
    for count, desk.after_filing in enumerate(answers, 2):
        outcomes = engine.map([filing(title=f"Window {count}")], {"timeout": 15}, retries=2)
        assert [outcome.reason async for outcome in outcomes] == ["unconfirmed"]
        assert len(desk.posts) == count


async def test_the_browser_does_not_resend_on_a_connection_that_is_dropped(engine, site):
    site.keep_connections()
    await (desk := Desk(site)).teach_filing(engine)
    desk.after_filing = lambda request: request.connection.shutdown(socket.SHUT_RDWR)
    assert (await engine.call(filing(title="Door"))).reason == "unconfirmed"
    assert len(desk.filed) == 2


async def test_closing_the_engine_after_the_write_is_unconfirmed(browser, site):
    desk, results = Desk(site), []
    async with trio.open_nursery() as nursery, tabwright.Engine() as engine:
        await desk.teach_filing(engine)
        desk.after_filing = lambda _: site.closing.wait(30)

        async def call():
            results.append(await engine.call(filing(title="Door")))

        nursery.start_soon(call)
        while len(desk.filed) < 2:
            await trio.sleep(0.02)
    assert results[0].reason == "unconfirmed"


async def test_it_is_demonstrated_again_under_its_name(engine, desk):
    desk.extra = "<label>Cost <input name=cost></label>"
    reply = await desk.teach_filing(engine)
    assert (await engine.command("member_show", id=reply["member"]))["version"] == 2

    @dataclass
    class Filed:
        id: int

    assert (await engine.call(filing(title="Door"), into=Filed)).records == [Filed(33)]


COMMENTS = """<h1>Talk</h1><ul id=all>ITEMS</ul><textarea id=text aria-label=Comment></textarea>
<button onclick="send()">Post</button><p id=said></p><script>
const post = () => fetch('/api/comments', {method: 'POST', body: JSON.stringify({text: text.value})});
async function send() {
  const reply = await (await post()).json();
  if (text.value.includes('again')) await post().catch(() => {});
  if (reply.error) return said.textContent = reply.error;
  all.insertAdjacentHTML('beforeend', `<li><p class=text></p><span class=by>${reply.by}</span></li>`);
  all.lastChild.firstChild.textContent = text.value;
  text.value = '';
}
text.oninput = () => fetch('/api/draft', {method: 'POST', body: text.value}).catch(() => {});
</script>"""


async def test_a_person_posts_a_comment_by_script(engine, site, visit):
    comments = ["First of all", "Second thoughts"]

    def post(request):
        if "spam" in (text := json.loads(request.body)["text"]):
            return Response('{"error": "That looks like spam"}')
        comments.append(text)
        return Response(json.dumps({"id": 70 + len(comments), "by": f"Guest {len(comments)}"}))

    def page(_):
        items = (
            f"<li><p class=text>{escape(c)}</p><span class=by>Guest {n}</span></li>"
            for n, c in enumerate(comments, 1)
        )
        return COMMENTS.replace("ITEMS", "".join(items))

    site["/api/comments"], site["/api/draft"], site["/talk/9"] = post, "saved", page
    tab = await visit(page, "/talk/8")
    await tab.trace("start")
    async with tabwright.Engine() as person:
        hands = person.tab(tab.id)
        await hands.type(selector="#text", text="Well said\nindeed")
        await hands.click(selector="button")
    await tab.wait(text="Guest 3")
    args, example = (
        {"topic": 8, "text": "Well said\nindeed"},
        {"id": 73, "text": "Well said indeed"},
    )
    await tab.trace(
        "stop", learn={"name": "say", "write": True, "args": args, "examples": [example]}
    )

    def say(text, **rest):
        return engine.call(
            {"member": "say", "write": True, "args": {"topic": 9, "text": text}, **rest}
        )

    site.requests.clear()
    assert records(await say("Not yet", dry_run=True)) == []
    assert [request.command for request in site.requests if "api" in request.path] == []
    # The page sends this one twice, and only the first leaves.
    assert records(await say("Once again")) == [{"id": 74, "text": "Once again"}]
    assert comments[3:] == ["Once again"]
    spam = await say("Buy spam")
    assert (spam.reason, "That looks like spam" in spam.error) == ("rejected", True)


async def test_a_row_is_deleted_through_a_dialog(engine, site, visit):
    names = ["ada", "grace", "joan", "mary"]

    def page(_):
        form = "<form method=post action=/users/{0}/delete onsubmit='return confirm(1)'><button>Delete</button></form>"
        return layout(
            "Users",
            "<table>" + "".join(f"<tr><td>{n}<td>{form.format(n)}" for n in names) + "</table>",
        )

    for name in names:
        site[f"/users/{name}/delete"] = lambda _, name=name: (
            names.remove(name) or redirect("/users")
        )
    tab = await visit(page, "/users")
    await tab.trace("start")
    await tab.click(selector="[action*=grace] button")
    await tab.dialog("accept")
    await tab.trace("stop", learn={"name": "drop", "write": True, "args": {"user": "grace"}})
    records(await engine.call({"member": "drop", "write": True, "args": {"user": "joan"}}))
    assert (
        await engine.call({"member": "drop", "write": True, "args": {"user": "joan"}})
    ).reason == "not_found"
    assert names == ["ada", "mary"]


async def test_a_password_is_an_argument_or_refused_and_is_never_kept(engine, site, visit, home):
    sent = []

    def page(request):
        if request.command == "POST":
            sent.append(given(request))
            return layout(
                "Done", f"<p class=success>The account {sent[-1]['login']} was created.</p>"
            )
        return layout(
            "New",
            "<form method=post><input name=login><input type=password name=pw><button>Add</button></form>",
        )

    tab = await visit(page, "/accounts")
    await tab.trace("start")
    await tab.fill(selector="[name=login]", text="hopper")
    await tab.fill(selector="[name=pw]", text="Open 5esame!")
    await tab.press("Enter")
    learn = {"name": "add", "write": True, "args": {"login": "hopper"}}
    assert "password" in (await refused(tab.trace("stop", learn=learn))).message
    learn["args"]["password"] = "Open 5esame!"
    await tab.trace("stop", learn=learn)
    records(
        await engine.call(
            {
                "member": "add",
                "write": True,
                "args": {"login": "lovelace", "password": "An0ther one"},
            }
        )
    )
    assert sent[1:] == [{"login": "lovelace", "pw": "An0ther one"}]
    with closing(sqlite3.connect(home / "library.db")) as library:
        kept = "".join(library.iterdump())
    assert ("esame" in kept, "An0ther" in kept, "hopper" in kept) == (False, False, False)


async def test_a_demonstration_must_have_one_write_that_the_site_took(engine, site, visit):
    desk = Desk(site)
    desk.extra = (
        "<button type=button id=like onclick=\"fetch('/like', {method: 'POST'})\">Like</button>"
    )
    for clicks, title, said in (
        ([], "Door", "sent nothing"),
        (["#like", "form > button:last-child"], "Door", "two steps"),
        (["form > button:last-child"], " ", "needs a title"),
    ):
        tab = await visit(desk.form, "/tickets/new")
        await tab.trace("start")
        await tab.fill(selector="[name=title]", text=title)
        await tab.fill(selector="[name=body]", text="It creaks")
        for selector in clicks:
            await tab.click(selector=selector)
        learn = {"write": True, "args": {"body": "It creaks"}}
        assert said in (await refused(tab.trace("stop", learn=learn))).message


async def test_one_slow_look_at_the_page_decides_nothing(engine, desk, monkeypatch):
    """Each look shows the page as it was when the look began, and takes all the time allowed."""

    def slow_at_first(look, stale):
        looks = []

        async def slow(*given):
            looks.append(await look(*given))
            if len(looks) > 1:
                return looks[-1]
            await trio.sleep(0.6)
            return stale(looks[0])

        return slow

    def before_the_answer(outcome):
        return replace(outcome, after=outcome.before, reply="")

    monkeypatch.setattr(steps.mark, "__defaults__", (0.5,))
    monkeypatch.setattr(steps, "in_any_frame", slow_at_first(steps.in_any_frame, lambda _: None))
    monkeypatch.setattr(sending, "CONFIRM_SECONDS", 0.5)
    outcome = slow_at_first(sending.Sending._outcome, before_the_answer)
    monkeypatch.setattr(sending.Sending, "_outcome", outcome)
    result = await engine.call(filing(title="On a busy machine"))
    assert records(result) == [{"url": desk.site.url("/tickets/32"), "id": 32}]
