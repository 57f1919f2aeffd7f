"""Web sites on loopback for the tests to visit."""

import itertools
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

RESOLVER = (
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, "
    "EXCLUDE *.localhost"
)

_hosts = itertools.count()


@dataclass
class Response:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


def redirect(to):
    return Response(status=302, headers={"Location": to})


class Site:
    """`site["/path"] = ...` serves HTML, a Response, or what a function of the request returns.

    Each site has a host name of its own, so that no two tests share cookies.
    """

    def __init__(self, tls=None):
        self.pages, self.requests = {}, []
        self.closing = threading.Event()
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                site.requests.append(self)
                page = site.pages.get(self.path, site.pages.get(self.path.partition("?")[0]))
                page = page(self) if callable(page) else page
                if not isinstance(page, Response):
                    page = Response(page) if page else Response("<h1>Nothing here</h1>", 404)
                body = page.body.encode() if isinstance(page.body, str) else page.body
                headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)}
                with suppress(OSError):
                    self.send_response(page.status)
                    for name, value in (headers | page.headers).items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, *_):
                pass  # a browser that is closed resets its connections

        self._server = Server(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
        self.port = self._server.server_port
        self.host = f"site{next(_hosts)}.localhost"
        self.origin = f"http://{self.host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def __setitem__(self, path, page):
        self.pages[path] = page

    def url(self, path):
        return self.origin + path

    def request(self, path, **rest):
        return {"target": {"url": self.url(path)}, **rest}

    def keep_connections(self):
        self._server.RequestHandlerClass.protocol_version = "HTTP/1.1"

    def visits(self, path):
        return [request for request in self.requests if request.path == path]

    def stall(self, path):
        """Make a path hang. Returns an event that is set once it has been asked for."""
        asked = threading.Event()

        def hang(_):
            asked.set()
            self.closing.wait(120)

        self[path] = hang
        return asked

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


def product(name, price, extra=""):
    return f"""<!doctype html><title>{name} | Shop</title><nav><a href="/">Home</a></nav>
    <main><h1 class="product-name">{name}</h1><p class="price">{price}</p>{extra}</main>"""


KETTLE = {"name": "Blue kettle", "price": 24.5}
LAMP = {"name": "Desk lamp", "price": 1089}

LOGIN = """<title>Sign in</title><h1>Sign in</h1>
<form method=post><input name=user><input type=password name=secret><button>Go</button></form>"""


def records(result):
    assert result.status == "success", result
    return result.data["results"]


def own(listing):
    """The members that `member_list` gave, without those that every library has."""
    return [member for member in listing["members"] if member["origin"] != "bundled"]
