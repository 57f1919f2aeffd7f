"""A loopback site, and work on it whose right answers are known: for the soak and the chaos run."""

import itertools
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tabwright import CommandError

ROUTES = {"item": "fetch", "list": "fetch", "app": "json", "drawn": "render"}
SHELL = "<!doctype html><title>Shop</title><main id=main></main>"
FILL = "main.innerHTML = `<h1 class=name>${d.name}</h1><p class=price>$${d.price}</p>`"
FORM = """<title>Form</title><input aria-label=Name id=who><p id=said></p>
<button onclick="said.textContent = 'Hello ' + who.value; console.log(who.value)">Greet</button>"""
SCRIPT = """def run(input):
    return {"status": "success", "data": {"results": [{"echo": input["query"]}]}}
"""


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

    def __init__(self, home, command, origin):
        self._command, self._origin, self._kinds = command, origin, itertools.count()
        self.learned = {}
        """Each kind of page that a call has said it learned, and its member."""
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
