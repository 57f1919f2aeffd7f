"""Faults in a seeded order, under load: `python benchmarks/chaos.py [--seed N] [--rounds N]`.

A round has each fault once. The seed fixes the faults and the work, but not their interleaving.
"""

import argparse
import random
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from functools import partial

import psutil
import trio
from rigged import rigged_daemon
from service import Service
from workload import Workload, expect, page, serving

from tabwright import CommandError

MIX = {"item": 6, "list": 3, "app": 3, "drawn": 2, "learn": 2, "tab": 2, "missing": 1, "script": 1}
MIX |= {"crawl": 1, "watch": 2, "write": 3, "served": 2, "served_write": 1}
ACTORS = """registry pacer runner distiller dispatcher patrol session tab explorer model stream bulk
watcher"""
TIMEOUT = 20
GRACE = 10
"""Beyond a call's `timeout`, which starts in the daemon: the daemon may have to start first."""

# The site is sound throughout, so a failure that blames it, or the request, is a wrong answer.
REASONS = {"no_browser", "member_error", "timeout", "network", "unconfirmed"}
CODES = {
    "crashed",
    "stopped",
    "storage",
    "unknown_tab",
    "tab_closed",
    "tab_crashed",
    "page_changed",
}
LOST = {"daemon_lost"}


class Chaos:
    def __init__(self, daemon, origin, seed):
        self.daemon, self.origin, self.seed = daemon, origin, seed
        self.work = Workload(daemon.home, self.command, origin, Service(daemon.home, origin))
        self.seq = self.kills = self.longest = 0
        self.outcomes = Counter()

    async def command(self, method, **params):
        """Holds every command to its deadline, to the order of `seq`, and to naming its failure."""
        floor, kills, began = self.seq, self.kills, trio.current_time()
        try:
            with trio.fail_after(TIMEOUT + GRACE):
                reply = await self.daemon.command(method, **params, timeout=TIMEOUT)
        except CommandError as error:
            self.failed(error.code, error.message, error.hint, kills != self.kills)
            raise
        finally:
            self.longest = max(self.longest, trio.current_time() - began)
        if reply["seq"] <= floor:
            raise AssertionError(f"seq went back from {floor} to {reply['seq']}")
        self.seq = max(self.seq, reply["seq"])
        if reply.get("reason") and reply["reason"] not in self.expected(params):
            self.failed(reply["reason"], reply["error"], reply["hint"], False)
        else:
            self.outcomes["right"] += 1
        return reply

    def expected(self, params):
        url = (params.get("target") or {}).get("url", "")
        return {"not_found"} if url.endswith("/0") else {"needs_model"} if "/ask/" in url else ()

    def failed(self, name, message, hint, was_killed):
        if not (message and hint and name in REASONS | CODES | (LOST if was_killed else set())):
            raise AssertionError(f"not a failure that a fault explains: {name}: {message} {hint}")
        self.outcomes[name] += 1

    async def load(self, caller, stop):
        chance = random.Random(f"{self.seed} {caller}")
        while not stop.is_set():
            (name,) = chance.choices(list(MIX), list(MIX.values()))
            try:
                await getattr(self.work, name)(chance.randrange(1, 10**6))
            except CommandError:
                await trio.sleep(0.05)

    async def recover(self):
        """Nothing but trying again may be needed."""
        for _ in range(2):
            with suppress(CommandError):
                return await self.work.item(7)
            await trio.sleep(1)  # a busy browser reports its dead tabs one by one
        return await self.work.item(7)

    async def kill_chrome(self):
        for process in self.daemon.process.children():
            with suppress(psutil.Error):
                if "--remote-debugging-port" in " ".join(process.cmdline()):
                    return process.kill()
        raise AssertionError("there was no browser to kill")

    async def crash_renderers(self):
        renderers = self.daemon.descendants("--type=renderer")
        expect(bool(renderers), True)
        for process in renderers:
            with suppress(psutil.Error):
                process.kill()

    async def cut_socket(self):
        (session,) = (await self.command("session_list"))["sessions"]
        await self.daemon.order("cut", session["port"])

    async def kill_daemon(self):
        process = self.daemon.process
        process.kill()
        process.wait()  # blocking, so that no call begins while it is dying
        self.kills += 1

    async def kill_service(self):
        self.work.service.start(self.work.learned["item"])

    async def fill_disk(self):
        await self.daemon.order("fill", True)
        await self.recover()  # a replay needs no room
        try:
            await self.work.learn(9)
        except CommandError:
            await self.daemon.order("fill", False)
        else:
            raise AssertionError("a member was said to be saved on a full disk")

    async def raise_in(self, role, when):
        unknown = {"target": {"url": f"{self.origin}/ask/1"}, "fields": ["isbn"]}
        reach = {
            "patrol": partial(self.command, "patrol"),
            "stream": partial(self.command, "stream.close"),
            "bulk": partial(self.work.crawl, 8),
            "watcher": partial(self.work.watch, 0),
            "model": partial(self.command, "call", **unknown),
            "explorer": partial(self.work.learn, 5),
            "distiller": partial(self.work.learn, 6),
        }.get(role, partial(self.work.item, 4))

        async def nudge():
            with suppress(CommandError):
                await reach()

        await self.daemon.order("raise", when, role, nudge)

    async def run(self, rounds, callers, pause):
        chance, stop, count = random.Random(self.seed), trio.Event(), 0
        await self.work.teach()
        async with trio.open_nursery() as nursery:
            for caller in range(callers):
                nursery.start_soon(self.load, caller, stop)
            for _ in range(rounds):
                names = ("kill_chrome", "crash_renderers", "cut_socket", "kill_daemon", "fill_disk")
                faults = [(name,) for name in (*names, "kill_service")]
                faults += [
                    ("raise_in", a, chance.choice(("before", "after"))) for a in ACTORS.split()
                ]
                for name, *arguments in chance.sample(faults, len(faults)):
                    await trio.sleep(chance.uniform(0, pause))
                    print(name, *arguments, flush=True)
                    await getattr(self, name)(*arguments)
                    await self.recover()
                    count += 1
            stop.set()
        await self.check_library()
        print(f"{count} faults; outcomes: {dict(self.outcomes.most_common())}")
        print(f"writes, none sent twice: {dict(self.work.check_writes())}")
        print(f"longest call: {self.longest:.1f} s of {TIMEOUT}; seq never went back")
        print(f"the library is whole, with the {len(self.work.learned)} members that were taught")

    async def check_library(self):
        with closing(sqlite3.connect(self.daemon.home / "library.db")) as db:
            expect(db.execute("PRAGMA integrity_check").fetchall(), [("ok",)])
            expect(db.execute("PRAGMA foreign_key_check").fetchall(), [])
        findings = (await self.command("patrol"))["findings"]
        expect([finding for finding in findings if finding["kind"] == "inconsistency"], [])
        members = (await self.command("member_list"))["members"]
        expect([m["id"] for m in members if m["fail_count"] or m["version"] > 1], [])
        for kind in self.work.learned:
            await self.work.read(kind, 3)
        for job in (self.work.tab, self.work.watch, self.work.write, self.work.served):
            await job(3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--callers", type=int, default=4)
    parser.add_argument("--pause", type=float, default=1, help="most seconds before each fault")
    given = parser.parse_args()
    with (
        serving(page) as origin,
        # The site is no model's provider, so the model's actor can only fail.
        rigged_daemon(model="openai:none", model_base_url=origin) as daemon,
    ):
        chaos = Chaos(daemon, origin, given.seed)
        try:
            trio.run(chaos.run, given.rounds, given.callers, given.pause)
        finally:
            chaos.work.service.stop()


if __name__ == "__main__":
    main()
