"""Clients of `serve`, through a killed browser: `python benchmarks/serve.py [SECONDS [CLIENTS]]`.

The exit status is 1 for a wrong or crossed answer, a failure that the kill does not explain, or
memory that grows.
"""

import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from statistics import quantiles

import psutil
from workload import page, record, rows, serving

import tabwright

KINDS = {"item": 45, "list": 25, "app": 25, "drawn": 1}
GROWTH = 0.10
RECOVERY_SECONDS = 20
VARIABLES = {
    "TABWRIGHT_SESSION_MODE": "launch_headless",
    "TABWRIGHT_BROWSER_ARGS": "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'",
}


def right(kind, n):
    return rows(n) if kind == "list" else [record(n)]


def teach(home, origin):
    with tabwright.CapabilityEngine(home) as engine:
        for kind in KINDS:
            request = {
                "target": {"url": f"{origin}/{kind}/1001"},
                "examples": right(kind, 1001)[:2],
            }
            assert engine.call(request | {"name": kind, "args": {"n": 1001}}).records


def client(seed, port, token, end):
    """Each call's end, its time and its outcome."""
    chance, calls = random.Random(seed), []
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        while (began := time.monotonic()) < end:
            (kind,), n = (
                chance.choices(list(KINDS), list(KINDS.values())),
                chance.randrange(1, 10**6),
            )
            connection.request(
                "GET", f"/members/{kind}?n={n}", headers={"Authorization": f"Bearer {token}"}
            )
            response = connection.getresponse()
            result = json.load(response)
            is_right = result["data"] == {"results": right(kind, n)}
            outcome = result["reason"] or (
                "wrong" if not is_right else "doubt" if result["doubts"] else "right"
            )
            calls.append((time.monotonic(), time.monotonic() - began, outcome))
            time.sleep(int(response.headers.get("Retry-After", 0)))
    return calls


def megabytes(service):
    """The service's, and its browser's without the pages of program files."""
    browser = 0
    for process in service.children(recursive=True):
        with suppress(OSError, IndexError):
            rollup = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
            browser += int(rollup.partition("Pss_Anon:")[2].split()[0]) * 1024
    return round(service.memory_info().rss / 1e6), round(browser / 1e6)


def main(seconds=300, clients=50):
    os.environ.update(VARIABLES)
    with serving(page) as origin, tempfile.TemporaryDirectory() as home:
        teach(home, origin)
        command = [
            sys.executable,
            "-m",
            "tabwright",
            "serve",
            "--members",
            ",".join(KINDS),
            "--port",
            "0",
        ]
        variables = os.environ | {"TABWRIGHT_HOME": home}
        with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as process:
            port = int(re.search(r":(\d+),", process.stderr.readline())[1])
            token, service = (
                Path(home, "serve.token").read_text().strip(),
                psutil.Process(process.pid),
            )
            end, sizes = time.monotonic() + seconds, []
            with ThreadPoolExecutor(clients) as pool:
                runs = [pool.submit(client, seed, port, token, end) for seed in range(clients)]
                for tenth in range(1, 11):
                    time.sleep(max(0, end - seconds * (1 - tenth / 10) - time.monotonic()))
                    sizes.append(megabytes(service))
                    if tenth == 5:
                        killed = time.monotonic()
                        for child in service.children(recursive=True):
                            if (
                                "--remote-debugging-port" in (line := " ".join(child.cmdline()))
                                and "--type=" not in line
                            ):
                                child.kill()
                                break
                calls = [call for run in runs for call in run.result()]
            process.send_signal(signal.SIGTERM)
            status = process.wait(60)
    outcomes = Counter(outcome for *_, outcome in calls)
    cuts = quantiles([took for _, took, outcome in calls if outcome == "right"], n=100)
    print(f"{clients} clients, {seconds} s: {dict(outcomes)}; exit status {status}")
    print(f"{len(calls) / seconds:.0f} a second; median {cuts[49]:.2f} s, 99% in {cuts[98]:.2f} s")
    print("MB of the service and its browser, by tenths:", *sizes)
    faults = {
        "the kill had no effect": outcomes.keys() == {"right"},
        "wrong answers": outcomes["wrong"],
        "unexplained failures": any(
            outcome != "right" and not 0 <= at - killed <= RECOVERY_SECONDS
            for at, _, outcome in calls
        ),
        "memory": sizes[-1][0] > (1 + GROWTH) * sizes[1][0],
        "the stop": status,
    }
    if any(faults.values()):
        sys.exit(", ".join(name for name, is_fault in faults.items() if is_fault))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
