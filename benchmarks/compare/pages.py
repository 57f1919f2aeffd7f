"""Serves the pages, in a process of its own so that neither side shares a thread with it."""

import mimetypes
import sys
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from peers import FOLDER

DOCS = FOLDER / "docs/usr/share/doc/python3.11/html"
GUIDE_PAGES = 300
# The corpus's pages name other hosts, which must not be tried.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; connect-src 'self'"
FORM = """<title>Form</title><label>Name <input></label>
<button onclick="textContent++">0</button>"""


def table():
    rows = "".join(
        f"<tr><td>{n}<td><a href=/item/{n}>Item {n}</a><td>${100 + n}<td><button>Add</button>"
        for n in range(2000)
    )
    return f"<title>Table</title><table><tr><th>Id<th>Name<th>Price<th>Basket{rows}</table>"


def guide(n):
    """A site of ordinary pages, with a menu, a style sheet, scripts and a picture."""
    links = "".join(f"<li><a href=/guide/{m}>Part {m}</a>" for m in range(10))
    more = "".join(
        f"<li><a href=/guide/{m}>Part {m}</a>"
        for m in range(10 * n, 10 * n + 10)
        if m < GUIDE_PAGES
    )
    text = "".join(
        f"<p>{f'Paragraph {k} of part {n} has a sentence that goes on and on. ' * 6}"
        for k in range(8)
    )
    return f"""<!doctype html><title>Part {n}</title>
    <link rel=stylesheet href=/_static/pydoctheme.css><script src=/_static/jquery.js></script>
    <body><nav><img src=/_static/py.svg><ul>{links}</ul></nav>
    <main><h1>Part {n}</h1>{text}<ul>{more}</ul></main><footer>All about parts</footer>"""


@cache
def content(host, path):
    if (site := host.partition(".")[0]) != "127":
        return next(Path(sys.argv[1]).glob(f"*/{site}/{int(path[-3:])}.html")).read_bytes()
    if path.startswith("/item/"):
        n = int(path[6:])
        return f"<title>Shop</title><h1>Item {n}</h1><p class=price>${100 + n}".encode()
    if path.startswith("/guide/"):
        return guide(int(path[7:])).encode()
    if path in ("/form", "/table"):
        return (FORM if path == "/form" else table()).encode()
    return (DOCS / path.partition("?")[0].lstrip("/")).read_bytes()


class Handler(BaseHTTPRequestHandler):
    protocol_version, wbufsize, disable_nagle_algorithm = "HTTP/1.1", -1, True

    def do_GET(self):
        try:
            status, body = 200, content(self.headers["Host"], self.path)
        except (OSError, ValueError, StopIteration):
            status, body = 404, b"<h1>Not found</h1>"
        kind = mimetypes.guess_type(self.path.partition("?")[0])[0] or "text/html"
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        # As on a real site: a page is asked for each time, and its assets are not.
        is_page = kind == "text/html" and status == 200
        self.send_header("Cache-Control", "no-store" if is_page else "max-age=3600")
        if ".localhost" in self.headers["Host"]:
            self.send_header("Content-Security-Policy", POLICY)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        pass  # a closed browser resets its connections


if __name__ == "__main__":
    with Server(("127.0.0.1", 0), Handler) as server:
        print(server.server_port, flush=True)
        server.serve_forever()
