"""MiniWoB++ tasks, by scripted policies: `python benchmarks/miniwob [TASK ...]`.

A task is solved if the page's own raw reward is at least 0.9, in each of three seeded episodes and
within the page's own time limit. The pages are installed from the package `miniwob` (MIT licence).
"""

import os
import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import trio

import tabwright

FOLDER = Path(__file__).resolve().parent.parent / ".peers/miniwob"
PACKAGES = ("miniwob==1.1.0", "pillow")
EPISODES, ENOUGH = 3, 0.9
VARIABLES = {
    "TABWRIGHT_SESSION_MODE": "launch_headless",
    "TABWRIGHT_BROWSER_ARGS": "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'",
}


class Pages(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


async def episode(tab, url, seed, policy):
    """Only this uses `eval`: for the seed, and for the reward."""
    from agent import Agent

    await tab.open(url)
    await tab.eval(f"Math.seedrandom('{seed}')")
    await tab.click(selector="#sync-task-cover")
    problem = ""
    try:
        await policy(await Agent(tab).look())
    except (tabwright.CommandError, LookupError, TypeError, ValueError) as error:
        problem = f" ({error})"
    return (await tab.eval("WOB_RAW_REWARD_GLOBAL"))["result"], problem


async def run(origin, names):
    from policies import POLICIES

    solved, names = 0, names or list(POLICIES)
    with tempfile.TemporaryDirectory() as home:
        async with tabwright.Engine(home) as engine:
            tab = await engine.open("about:blank")
            for name in names:
                url = f"{origin}/miniwob/{name}.html"
                ends = [await episode(tab, url, seed, POLICIES[name]) for seed in range(EPISODES)]
                solved += (is_solved := all(reward >= ENOUGH for reward, _ in ends))
                rewards = ", ".join(f"{reward:.2f}{problem}" for reward, problem in ends)
                print(f"{'solved' if is_solved else 'FAILED'}  {name}: {rewards}", flush=True)
    print(f"{solved} of {len(names)} tasks")
    return solved == len(names)


def main():
    if not FOLDER.exists():
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
        subprocess.run([*install, FOLDER, *PACKAGES], check=True)
    sys.path.append(str(FOLDER))
    os.environ.update(VARIABLES)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(Pages, directory=FOLDER / "miniwob/html")
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sys.exit(not trio.run(run, f"http://127.0.0.1:{server.server_port}", sys.argv[1:]))


main()
