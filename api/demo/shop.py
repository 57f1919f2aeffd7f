"""A small shop on loopback."""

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


@dataclass
class Shop:
    url: str = ""
    is_redesigned: bool = False


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, shop: Shop, *arguments: Any) -> None:
        self._draw = _redesigned if shop.is_redesigned else _page
        super().__init__(*arguments)

    def do_GET(self) -> None:
        product = next((p for p in PRODUCTS if self.path == f"/product/{p.slug}"), None)
        body = (self._draw(product) if product else "<h1>No such product</h1>").encode()
        self.send_response(200 if product else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def open_shop() -> Iterator[Shop]:
    shop = Shop()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, shop)) as server:
        shop.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield shop
        finally:
            server.shutdown()
