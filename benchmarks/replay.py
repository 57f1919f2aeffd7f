"""How long teaching and replaying take, on the demo's shop: `python benchmarks/replay.py`."""

import statistics
import tempfile
import time

import tabwright
from tabwright.demo.shop import PRODUCTS, open_shop

ROUNDS = 50
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def main():
    with (
        tempfile.TemporaryDirectory() as home,
        open_shop() as shop,
        tabwright.CapabilityEngine(
            home, {"mode": "launch_headless"}, browser_args=[LOOPBACK_ONLY]
        ) as engine,
    ):

        def timed(product, teach=False):
            record = {"name": product.name, "price": product.price, "maker": product.maker}
            request = {"target": {"url": f"{shop.url}/product/{product.slug}"}}
            start = time.perf_counter()
            result = engine.call(request | {"examples": [record]} if teach else request)
            elapsed = (time.perf_counter() - start) * 1000
            if result.data != {"results": [record]}:
                raise SystemExit(f"wrong answer: {result}")
            return elapsed

        print(f"browser start and teaching: {timed(PRODUCTS[0], teach=True):.0f} ms")
        times = [timed(product) for _ in range(ROUNDS) for product in PRODUCTS[1:]]
        print(f"replay, median of {len(times)}: {statistics.median(times):.1f} ms")


if __name__ == "__main__":
    main()
