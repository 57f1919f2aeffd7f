"""Where one kind of call spends its time: by process, and by function of page and engine."""

import asyncio
import cProfile
import pstats
import re
import statistics
import time
from collections import Counter
from contextlib import suppress

import psutil
import trio
from bench import check, new_engine, report, timed
from reading import MODULES, item

from tabwright import cdp
from tabwright.actors.session.discovery import ask_endpoint

ROUNDS = {"page": 400, "manual": 120, "snapshot": 10, "eval": 1000, "fill": 400}
FUNCTIONS_SHOWN = 30
FETCH = """new Promise((done) => { const request = new XMLHttpRequest(); request.open('GET', '%s');
    request.responseType = 'document'; request.onload = () => done(request.response.title);
    request.send() })"""


def _cpu_ms():
    own = psutil.Process()
    spent = Counter(engine=1000 * time.process_time())
    for process in own.children(recursive=True):
        with suppress(psutil.Error):
            line = " ".join(process.cmdline())
            kind = re.search(r"NetworkService|pages\.py|(?<=--type=)[a-z]+", line)
            spent[kind[0] if kind else "browser"] += 1000 * sum(process.cpu_times()[:2])
    return spent


async def _median(work, rounds):
    return statistics.median([(await timed(work(n)))[0] for n in range(rounds)])


async def _work_of(engine, site, name):
    """The call, the page for its floor, and the least that the browser could be asked instead."""
    if name in ("page", "manual"):
        module = [{"module": "bisect", "source": "Lib/bisect.py"}]
        paths = [f"/library/{each}.html" for each in MODULES] if name == "manual" else None

        def url(n):
            return site + (paths[n % len(paths)] if paths else f"/item/{n}")

        await engine.call({"target": {"url": url(0)}, "examples": module if paths else item(0)})

        async def call(n):
            check((await engine.call({"target": {"url": url(n)}})).served_by, "member")

        return call, "/item/0", lambda n: FETCH % url(n)
    path = "/library/stdtypes.html" if name == "snapshot" else "/form"
    tab = await engine.open(site + path)
    styles = "[...document.querySelectorAll('*')].map((e) => getComputedStyle(e).display).length"
    return {
        "snapshot": (lambda _: tab.snap(max_chars=10**8), path, lambda _: styles),
        "eval": (lambda n: tab.eval(f"{n} * 2"), path, lambda n: f"{n} * 2"),
        "fill": (lambda n: tab.fill(text=str(n), selector="input"), path, None),
    }[name]


async def _channel(connection, target):
    attached = await connection.browser.send("Target.attachToTarget", targetId=target, flatten=True)
    return connection.channel(attached["sessionId"])


async def _page_profile(connection, site, work, rounds):
    """The milliseconds in each function of the page's code, with what it calls."""
    targets = (await connection.browser.send("Target.getTargets"))["targetInfos"]
    channels = [await _channel(connection, t["targetId"]) for t in targets if site in t["url"]]
    for channel in channels:
        await channel.send("Profiler.enable")
        await channel.send("Profiler.setSamplingInterval", interval=200)
        await channel.send("Profiler.start")
    await _median(work, rounds)
    profiles = [(await channel.send("Profiler.stop"))["profile"] for channel in channels]
    profile = max(profiles, key=lambda each: len(each["nodes"]))
    parents = {child: node["id"] for node in profile["nodes"] for child in node.get("children", ())}
    names = {node["id"]: node["callFrame"]["functionName"] for node in profile["nodes"]}
    spent = Counter()
    for node, micros in zip(profile["samples"], profile["timeDeltas"], strict=True):
        stack = [node]
        while stack[-1] in parents:
            stack.append(parents[stack[-1]])
        spent.update({names[each]: micros / 1000 / rounds for each in stack[:-1] if names[each]})
    return spent


async def _floor(connection, url, script, rounds):
    target = await connection.browser.send("Target.createTarget", url=url)
    send = (await _channel(connection, target["targetId"])).send
    await trio.sleep(2)

    async def bare(n):
        code = script(n) if script else "document.querySelector('input').select()"
        await send("Runtime.evaluate", expression=code, awaitPromise=True)
        if not script:
            await send("Input.insertText", text=str(n))
            await send("Runtime.evaluate", expression="document.activeElement.value")

    return await _median(bare, rounds)


async def _profile(home, site, name):
    async with new_engine(home) as engine:
        (work, path, script), rounds = await _work_of(engine, site, name), ROUNDS[name]
        await _median(work, rounds // 4)
        before, ms = _cpu_ms(), await _median(work, rounds)
        spent = ", ".join(f"{k} {v / rounds:.2f}" for k, v in (_cpu_ms() - before).most_common(5))
        with cProfile.Profile() as profile:
            await _median(work, rounds)
        (session,) = (await engine.command("session_list"))["sessions"]
        endpoint, _ = ask_endpoint(f"http://127.0.0.1:{session['port']}", None)
        async with trio.open_nursery() as tasks:
            connection = await cdp.connect(tasks, endpoint)
            in_page = await _page_profile(connection, site, work, rounds)
            floor = await _floor(connection, site + path, script, rounds)
            connection.close()
    report(f"{name}, under trio", f"{ms:.2f} ms; the bare protocol {floor:.2f} ms")
    report("  CPU ms for each", spent)
    print(", ".join(f"{k} {v:.2f}" for k, v in in_page.most_common(2 * FUNCTIONS_SHOWN)))
    pstats.Stats(profile).strip_dirs().sort_stats("tottime").print_stats(FUNCTIONS_SHOWN)


async def profile(bench, name):
    await asyncio.to_thread(trio.run, _profile, bench.folder(), await bench.site(), name)
