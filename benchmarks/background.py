"""Clicks and screenshots in the front tab and behind it: `python benchmarks/background.py`."""

import statistics
import tempfile
import time

import tabwright

ROUNDS = 20
PAGE = "data:text/html,<button onclick='textContent++'>0</button>"
NO_NETWORK = "--host-resolver-rules=MAP * ~NOTFOUND"


def main():
    with (
        tempfile.TemporaryDirectory() as home,
        tabwright.CapabilityEngine(
            home, {"mode": "launch_headless"}, browser_args=[NO_NETWORK]
        ) as engine,
    ):

        def median(method, **params):
            times = []
            for _ in range(ROUNDS):
                start = time.perf_counter()
                engine.command(method, **params)
                times.append((time.perf_counter() - start) * 1000)
            return statistics.median(times)

        (first,) = engine.command("tab_list")["tabs"]
        for place, tab in (("front", first["tab"]), ("background", None)):
            tab = engine.command("open", url=PAGE, tab=tab)["tab"]
            click, picture = (
                median("click", tab=tab, selector="button"),
                median("screenshot", tab=tab),
            )
            if engine.command("get", tab=tab, attribute="text")["value"] != str(ROUNDS):
                raise SystemExit("a click was lost")
            print(f"{place}: click {click:.0f} ms, screenshot {picture:.0f} ms")


if __name__ == "__main__":
    main()
