"""A small shop on loopback."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass(frozen=True)
class Product:
    slug: str
    name: str
    price: float
    maker: str
    tags: tuple[str, ...]
    was: float | None = None


PRODUCTS = (
    Product("kettle", "Blue enamel kettle", 24.5, "Nordhaus", ("kitchen", "enamel")),
    Product("lamp", "Brass desk lamp", 89, "Lumen & Co", ("light", "brass", "office")),
    Product("table", "Oak dining table", 1249.99, "Werkbank", ("oak",), was=1499),
    Product("teapot", "Cast iron teapot 南部鉄器", 58.9, "Morioka", ("kitchen", "tea")),
    Product("rug", "Wool rug, 2 × 3 m", 310, "Nordhaus", ("wool", "floor"), was=380),
)
PAGE_SIZE = 3


def _euros(amount: float) -> str:
    return f"{amount:,.2f} €".translate(str.maketrans(",.", ".,"))


def _page(product: Product) -> str:
    others = "".join(
        f'<li><a href="/product/{p.slug}">{escape(p.name)}</a> '
        f'<span class="price">{_euros(p.price)}</span>'
        for p in PRODUCTS
        if p is not product
    )
    was = f"<del>{_euros(product.was)}</del>" if product.was else ""
    return f"""<!doctype html><title>{escape(product.name)} | The Small Shop</title>
    <header>The Small Shop. Free delivery from 50,00 €</header>
    <main><h1>{escape(product.name)}</h1>
      <p class="price">{was} {_euros(product.price)}
      <dl><dt>Delivery<dd>3 days<dt>Maker<dd>{escape(product.maker)}</dl>
      <ul class="tags">{"".join(f"<li>{tag}" for tag in product.tags)}</ul>
    </main>
    <aside><h2>You may also like</h2><ul>{others}</ul></aside>"""


def _redesigned(product: Product) -> str:
    """The same products, with other tags and names."""
    was = f"<s>{_euros(product.was)}</s>" if product.was else ""
    tags = "".join(f"<span class='t9'>{tag}</span> " for tag in product.tags)
    return f"""<!doctype html><title>{escape(product.name)} | The Small Shop</title>
    <div class="top">The Small Shop. Free delivery from 50,00 €</div>
    <section class="x1"><h2 class="x2">{escape(product.name)}</h2>
      <div class="x3">{was} <strong>{_euros(product.price)}</strong></div>
      <table class="x4"><tr><th>Delivery<td>3 days<tr><th>Maker<td>{escape(product.maker)}</table>
      <div class="x5">{tags}</div>
    </section>"""


def _front_page(number: int, is_redesigned: bool) -> str:
    """Its own layout never changes. Its button switches that of the product pages."""
    rows = "".join(
        f'<li><a class="name" href="/product/{p.slug}">{escape(p.name)}</a> '
        f'<span class="price">{_euros(p.price)}</span>'
        for p in PRODUCTS[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    )
    has_more = len(PRODUCTS) > number * PAGE_SIZE
    onward = f'<a rel="next" href="/?page={number + 1}">Next</a>' if has_more else ""
    button = "Undo the redesign" if is_redesigned else "Redesign the product pages"
    return f"""<!doctype html><title>The Small Shop</title>
    <main><h1>The Small Shop</h1><ul class="products">{rows}</ul>{onward}</main>
    <footer><form method="post" action="/"><button>{button}</button></form></footer>"""


@dataclass
class Shop:
    url: str = ""
    is_redesigned: bool = False


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, shop: Shop, *arguments: Any) -> None:
        self._shop = shop
        super().__init__(*arguments)

    def do_GET(self) -> None:
        is_redesigned = self._shop.is_redesigned
        if front := re.fullmatch(r"/(?:\?page=([1-9]))?", self.path):
            self._reply(200, _front_page(int(front[1] or 1), is_redesigned))
        elif product := next((p for p in PRODUCTS if self.path == f"/product/{p.slug}"), None):
            self._reply(200, _redesigned(product) if is_redesigned else _page(product))
        else:
            self._reply(404, "<h1>No such product</h1>")

    def do_POST(self) -> None:
        self._shop.is_redesigned = not self._shop.is_redesigned
        self.send_response(303)
        self.send_header("Location", "/")
        self.end_headers()

    def _reply(self, status: int, html: str) -> None:
        body = html.encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def open_shop(port: int = 0) -> Iterator[Shop]:
    shop = Shop()
    with ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, shop)) as server:
        shop.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield shop
        finally:
            server.shutdown()
