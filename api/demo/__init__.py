"""`tabwright demo`: learns a shop, replays it and repairs it, with no network and no key."""

import tempfile
import time
from collections.abc import Callable
from typing import Any, NoReturn

from tabwright.core.errors import CommandError, usage_error
from tabwright.core.settings_loader import load_settings
from tabwright.demo.shop import PRODUCTS, Product, open_shop
from tabwright.messages.request import Result
from tabwright.python.engine import CapabilityEngine

_LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def run_demo(say: Callable[[str], None]) -> dict[str, Any]:
    """Tell the story through `say`, and return its calls. It leaves the user's library alone."""
    usual = load_settings(None, None, {})
    calls: list[dict[str, Any]] = []
    with (
        tempfile.TemporaryDirectory(prefix="tabwright-demo-", ignore_cleanup_errors=True) as home,
        open_shop() as shop,
        CapabilityEngine(
            home,
            {"mode": "launch_headless"},
            browser=usual.browser,
            browser_args=[*usual.browser_args, _LOOPBACK_ONLY],
        ) as engine,
    ):

        def call(slug: str, **request: Any) -> tuple[Result, float]:
            start = time.perf_counter()
            result = engine.call({"target": {"url": f"{shop.url}/product/{slug}"}, **request})
            ms = round((time.perf_counter() - start) * 1000, 1)
            calls.append({"page": f"/product/{slug}", "ms": ms, "result": result.to_dict()})
            return result, ms

        first, *others = PRODUCTS
        say(f"A small shop is open at {shop.url}\n\n1. Teach one page, by what it shows:")
        say(f"   /product/{first.slug}   {_line(_record(first))}")
        result, ms = call(first.slug, examples=[_record(first)])
        _check(result, first)
        say(f"   Started a browser, learned, self-tested and saved {result.member} in {ms:.0f} ms.")

        say("\n2. Ask for other pages by their address alone. No model is involved:")
        for product in others:
            result, ms = call(product.slug)
            say(f"   {ms:5.1f} ms   /product/{product.slug:<8}{_line(_check(result, product))}")

        say("\n3. A page that is not there is reported, and never guessed at:")
        result, ms = call("unicorn")
        say(f"   {ms:5.1f} ms   /product/unicorn {result.status}: {result.reason}")

        say("\n4. The shop is redesigned. The first call repairs the member, and it is saved:")
        shop.is_redesigned = True
        for product in others[:2]:
            result, ms = call(product.slug)
            say(f"   {ms:5.0f} ms   {result.served_by or '':<8}{_line(_check(result, product))}")
        say('\nNow a page of your own:  tabwright call URL --example title="…"')
    return {"calls": calls}


def serve_shop(port: int) -> NoReturn:
    """Keep the shop open until Ctrl-C, for the tutorial."""
    try:
        with open_shop(port) as shop:
            print(f"The shop is open at {shop.url}. Ctrl-C closes it.", flush=True)
            while True:
                time.sleep(3600)
    except OSError as error:
        message = f"The shop cannot listen on port {port}: {error.strerror}."
        raise usage_error(message, "Give --serve another port, or 0 for any.") from None


def _record(product: Product) -> dict[str, Any]:
    return {
        "name": product.name,
        "price": product.price,
        "maker": product.maker,
        "tags": [*product.tags],
    }


def _line(record: dict[str, Any]) -> str:
    return "  ".join(f"{name}={value!r}" for name, value in record.items())


def _check(result: Result, product: Product) -> dict[str, Any]:
    """The record that was returned, which must be what the shop really sells."""
    if result.data is None:
        raise CommandError(result.reason or "", result.error or "", result.hint or "")
    if result.data["results"] != [_record(product)]:
        raise CommandError("member_error", f"The demo got {result.data}.", "Please report this.")
    return result.data["results"][0]
