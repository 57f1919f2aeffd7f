"""A long run, killed twice, and its peak memory: `batch.py [PAGES] [batch|crawl]`."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
TABWRIGHT = [sys.executable, "-P", "-m", "tabwright"]
TEACH = ["--example", "name=Item 0", "--example", "price:=100"]


class Shop(BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", -1

    def do_GET(self):
        n = int(self.path[6:]) if self.path.startswith("/item/") else 0
        later = range(10 * n + 1, min(10 * n + 11, self.server.pages))
        links = "".join(f"<a href=/item/{m}>More</a> " for m in later)
        page = f"<title>Shop</title><h1 class=name>Item {n}</h1><p class=price>${100 + n}"
        body = f"{page}<p>{links}".encode() if links else page.encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    pages = 0
    """How many link to each other, for a crawl."""

    def handle_error(self, *_):
        pass  # a cancelled call resets its connection


def megabytes(processes, kind="rss"):
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            info = process.memory_info() if kind == "rss" else process.memory_full_info()
            total += getattr(info, kind)
    return total / 1e6


def run(origin, pages, kills, command):
    """Returns the peaks of the command, the daemon and the browser, and the seconds."""
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {
            "TABWRIGHT_HOME": f"{folder}/home",
            "TABWRIGHT_SESSION_MODE": "launch_headless",
            "TABWRIGHT_DAEMON_PORT": "0",
            "TABWRIGHT_BROWSER_ARGS": shlex.quote(LOOPBACK_ONLY),
        }
        there, out = {"cwd": folder, "env": env}, Path(folder, "out.jsonl")
        urls = [f"{origin}/item/{n}" for n in range(pages)]
        Path(folder, "urls.txt").write_text("\n".join(urls))
        started = subprocess.check_output([*TABWRIGHT, "daemon", "start", "--json"], **there)
        daemon, peaks, began = psutil.Process(json.loads(started)["pid"]), [0] * 3, time.monotonic()
        try:
            for stop in [*(pages * (n + 1) // (kills + 1) for n in range(kills)), None]:
                words = ["batch", "urls.txt", "--out", out, *TEACH]
                if command == "crawl":
                    words = ["crawl", urls[0], "--out", out]
                batch = psutil.Popen([*TABWRIGHT, *words], **there, stderr=subprocess.DEVNULL)
                while batch.poll() is None:
                    browser = megabytes(daemon.children(recursive=True), "uss")
                    now = [megabytes([batch]), megabytes([daemon]), browser]
                    peaks = list(map(max, peaks, now))
                    if stop and out.exists() and out.read_bytes().count(b"\n") >= stop:
                        batch.kill()
                    time.sleep(0.5)
            seconds = time.monotonic() - began
        finally:
            subprocess.run([*TABWRIGHT, "daemon", "stop"], **there, stdout=subprocess.DEVNULL)
        got = [(o["input"], o["data"]) for o in map(json.loads, out.read_text().splitlines())]
        records = ({"name": f"Item {n}", "price": 100 + n} for n in range(pages))
        wanted = [(url, {"results": [record]}) for url, record in zip(urls, records, strict=True)]
        if command == "crawl":
            got = sorted((url, data["results"][0]["content"].split("\n")[0]) for url, data in got)
            wanted = sorted((url, f"# Item {n}") for n, url in enumerate(urls))
        if got != wanted:
            raise SystemExit("the outcomes are not exactly the right ones")
        return peaks, seconds


def main(pages, command):
    with Server(("127.0.0.1", 0), Shop) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for count, kills in ((pages // 10, 0), (pages, 2)):
            server.pages = count if command == "crawl" else 0
            peaks, seconds = run(f"http://127.0.0.1:{server.server_port}", count, kills, command)
            print(
                f"{count} pages, killed {kills} times: all right, {count / seconds:.0f} a second;",
                "peak MB: command {:.0f}, daemon {:.0f}, browser {:.0f}".format(*peaks),
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="?", type=int, default=10_000)
    parser.add_argument("command", nargs="?", choices=["batch", "crawl"], default="batch")
    main(**vars(parser.parse_args()))
