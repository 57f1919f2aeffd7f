"""A loopback site, and work on it whose right answers are known: for the soak and the chaos run."""

import itertools
import json
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import trio

from tabwright import CommandError

ROUTES = {"item": "fetch", "list": "fetch", "app": "json", "drawn": "render"}
SHELL = "<!doctype html><title>Shop</title><main id=main></main>"
FILL = "main.innerHTML = `<h1 class=name>${d.name}</h1><p class=price>$${d.price}</p>`"
FORM = """<title>Form</title><input aria-label=Name id=who><p id=said></p>
<button onclick="said.textContent = 'Hello ' + who.value; console.log(who.value)">Greet</button>"""
SCRIPT = """def run(input):
    return {"status": "success", "data": {"results": [{"echo": input["query"]}]}}
"""
POST = """<title>Note</title><form method=post action=/post/1><input name=note aria-label=Note>
<button>Send</button></form>"""

written = Counter()
"""How often the site has been sent each note."""
live = {"first": 1}
"""The first record of the list that is watched."""


def record(n):
    return {"name": f"Item {n}", "price": 100 + n}


def rows(n):
    return [record(20 * n + row) for row in range(20)]


def page(kind, n):
    name, price = record(n).values()
    match kind:
        case "api":
            return json.dumps(record(n))
        case "app":  # replayed by its JSON request
            ask = f"fetch('/api/{n}').then(r => r.json())"
            return f"{SHELL}<script>{ask}.then(d => {FILL})</script>"
        case "drawn":  # only rendering shows it
            made = f"{{name: 'Item ' + parseInt('{n:x}', 16), price: 0x{price:x}}}"
            return f"{SHELL}<script>const d = {made}; {FILL}</script>"
        case "list":
            item = "<li class=item><b class=name>{name}</b> <i class=price>${price}</i>"
            return f"<title>Shop</title><ul>{''.join(item.format(**row) for row in rows(n))}</ul>"
        case "form":
            return FORM
        case "post":
            return POST
        case "sent":
            return "<title>Sent</title><h1>Thank you</h1>"
        case "live":
            return page("list", live["first"])
        case "tree":
            return "<h1>Index</h1>" + "".join(f"<a href=/item/{n + k}>More</a>" for k in range(4))
    return f"<title>Shop</title><main><h1 class=name>{name}</h1><p class=price>${price}</p></main>"


@contextmanager
def serving(page):
    """Yields the origin of a site whose `/KIND/N` is `page(KIND, N)`. Page 0 is never there."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version, wbufsize = "HTTP/1.1", -1

        def do_GET(self):
            kind, _, n = self.path[1:].partition("/")
            found = n.isdigit() and int(n)
            body = (page(kind, found) if found else "<h1>Not found</h1>").encode()
            self.send_response(200 if found else 404)
            self.send_header("Content-Type", "application/json" if kind == "api" else "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_POST(self):
            written[self.rfile.read(int(self.headers["Content-Length"])).decode()] += 1
            self.send_response(303)
            self.send_header("Location", "/sent/1")
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

        def handle_error(self, *_):
            pass  # a browser that ends resets its connections

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def expect(got, right):
    if got != right:
        raise AssertionError(f"a wrong answer: {got!r}, for {right!r}")


class Workload:
    """Each job takes a number. It passes, or raises `CommandError` with the failure's name."""

    def __init__(self, home, command, origin, service):
        self._command, self._origin, self._kinds = command, origin, itertools.count()
        self.service = service
        self.learned = {}
        """Each kind of page that a call has said it learned, and its member."""
        self._notes, self._outcomes = itertools.count(1000), {}
        self._watching, self._seen, self._cursor = trio.Lock(), set(), 0
        (home / "members/echo").mkdir(parents=True)
        (home / "members/echo/script.py").write_text(SCRIPT)

    async def _call(self, right, **request):
        result = await self._command("call", **request)
        if result["status"] != "success":
            expect(result["data"], None)
            raise CommandError(result["reason"], result["error"], result["hint"])
        expect(result["data"]["results"], right)
        return result

    async def read(self, kind, n, teach=False):
        # A field of its own, or the member of another kind would do for this one.
        shown = rows(n) if kind == "list" else [record(n)]
        right = [{kind: one["name"], "price": one["price"]} for one in shown]
        request = {"target": {"url": f"{self._origin}/{kind}/{n}"}}
        result = await self._call(right, **request, examples=right[:2] if teach else None)
        if teach:
            expect(result["served_by"], "exploration")
            self.learned[kind] = result["member"]
        else:
            expect((result["member"], result["served_by"]), (self.learned[kind], "member"))

    async def teach(self):
        for kind in ROUTES:
            await self.read(kind, 1001, teach=True)
        routes = {m["id"]: m["route"] for m in (await self._command("member_list"))["members"]}
        expect({kind: routes[member] for kind, member in self.learned.items()}, ROUTES)
        command, examples = self._command, rows(live["first"])[:2]
        request = {"target": {"url": f"{self._origin}/live/1"}, "examples": examples}
        await command("watch_add", name="live", request=request, key="name", every="24h")
        await self.watch(0)
        tab = (await command("open", url=f"{self._origin}/post/1"))["tab"]
        await command("trace", tab=tab, action="start")
        await command("fill", tab=tab, selector="input", text="first")
        await command("click", tab=tab, selector="button")
        learn = {"name": "post", "write": True, "args": {"note": "first"}}
        await command("trace", tab=tab, action="stop", learn=learn)
        await command("close", tab=tab)
        self.service.start(self.learned["item"])

    async def served(self, n):
        await self.service.item(n)

    async def served_write(self, n):
        await self.write(n, self.service.send)

    async def write(self, _, send=None):
        """`send` takes the note by another door, and gives the Result."""
        note = f"note{next(self._notes)}"
        self._outcomes[note] = "unconfirmed"  # unless an answer comes
        request = {"member": "post", "write": True, "args": {"note": note}}
        result = await (send(note) if send else self._command("call", **request))
        self._outcomes[note] = result["reason"]
        if result["reason"]:
            raise CommandError(result["reason"], result["error"], result["hint"])

    def check_writes(self):
        """Each success was sent once, each named failure never, and nothing twice."""
        for note, reason in self._outcomes.items():
            allowed = {None: {1}, "unconfirmed": {0, 1}}.get(reason, {0})
            expect((note, reason, written[f"note={note}"] in allowed), (note, reason, True))
        return Counter(reason or "success" for reason in self._outcomes.values())

    async def watch(self, _):
        """The list moves on. The stored changes must lead to it, with none lost or told twice."""
        async with self._watching:
            live["first"] += bool(self._cursor)
            run = await self._command("watch_run", name="live")
            for each in (await self._command("watch_changes", name="live", since=self._cursor))[
                "runs"
            ]:
                added, removed = ({r["name"] for r in each[part]} for part in ("added", "removed"))
                expect((added & self._seen, removed - self._seen), (set(), set()))
                self._seen, self._cursor = (self._seen | added) - removed, each["seq"]
            if run["reason"]:
                raise CommandError(run["reason"], run["error"], run["hint"])
            expect(self._seen, {row["name"] for row in rows(live["first"])})

    async def crawl(self, n):
        """Each page is read once, or is named as failed."""
        start = f"{self._origin}/tree/{n}"
        reply = await self._command("crawl", url=start)
        pages = {each["url"]: each for each in reply["pages"]}
        expect(len(pages), len(reply["pages"]))
        if reason := pages[start].get("reason"):
            raise CommandError(reason, pages[start]["error"], "Try again.")
        items = {f"{self._origin}/item/{n + k}": f"Item {n + k}" for k in range(4)}
        expect(set(pages), {start, *items})
        for url, name in items.items():
            expect("reason" in pages[url] or name in pages[url]["content"], True)

    async def item(self, n):
        await self.read("item", n)

    async def list(self, n):
        await self.read("list", n)

    async def app(self, n):
        await self.read("app", n)

    async def drawn(self, n):
        await self.read("drawn", n)

    async def learn(self, n):
        word = "".join(chr(ord("a") + int(digit)) for digit in str(next(self._kinds)))
        await self.read(f"new{word}", n, teach=True)

    async def script(self, n):
        await self._call([{"echo": str(n)}], member="echo", query=str(n))

    async def missing(self, _):
        await self._refused("not_found", target={"url": f"{self._origin}/item/0"})

    async def malformed(self, n):
        await self._refused("invalid_request", target={"url": str(n)})

    async def _refused(self, reason, **request):
        try:
            await self._call("a refusal", **request)
        except CommandError as error:
            if error.code != reason:
                raise

    async def tab(self, n):
        """Open a tab, act and look in it, and close it."""
        command = self._command
        tab = (await command("open", url=f"{self._origin}/form/{n}"))["tab"]
        try:
            await command("fill", tab=tab, selector="#who", text=str(n))
            await command("click", tab=tab, selector="button")
            expect(
                (await command("eval", tab=tab, script="said.innerText"))["result"], f"Hello {n}"
            )
            expect('button "Greet"' in (await command("snap", tab=tab))["snapshot"], True)
        except CommandError:
            with suppress(CommandError):
                await command("close", tab=tab)
            raise
        await command("close", tab=tab)
