import gc
import http.client
import json
import os
import shlex
from contextlib import closing, suppress

import browsers
import pytest
import shell
from hypothesis import HealthCheck, settings
from loopback import KETTLE, Site, product, records

import tabwright
from tabwright.daemon_client.connection import is_locked

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks every framework that a test module imports


def uses_shell(request):
    return browsers.HEADLESS_SHELL and request.node.get_closest_marker("headless_shell")


@pytest.fixture(autouse=True)
def home(request, tmp_path, monkeypatch):
    """Every test has an empty home, and none can reach the user's own browser or the network."""
    for name in [name for name in os.environ if name.startswith("TABWRIGHT_")]:
        if name != "TABWRIGHT_BROWSER":
            monkeypatch.delenv(name)
    if uses_shell(request):
        monkeypatch.setenv("TABWRIGHT_BROWSER", browsers.HEADLESS_SHELL)
    monkeypatch.setenv("TABWRIGHT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TABWRIGHT_SESSION_MODE", "launch_headless")
    monkeypatch.setenv("TABWRIGHT_BROWSER_ARGS", shlex.join(browsers.FLAGS))
    monkeypatch.setenv("TABWRIGHT_DAEMON_PORT", "0")
    monkeypatch.setenv("HOME", str(tmp_path))
    yield tmp_path / "home"
    if is_locked(str(tmp_path / "home")):
        assert shell.tabwright("daemon", "stop").returncode == 0
    browsers.kill_all(tmp_path)


@pytest.fixture(scope="session")
def full_browser(tmp_path_factory):
    with browsers.chromium(tmp_path_factory.mktemp("profile")) as port:
        yield port


@pytest.fixture(scope="session")
def headless_shell(tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile")
    with browsers.chromium(profile, program=browsers.HEADLESS_SHELL) as port:
        yield port


@pytest.fixture
def shared_browser(request):
    """The debugging port of a Chromium that outlives the test."""
    return request.getfixturevalue("headless_shell" if uses_shell(request) else "full_browser")


def devtools(port, path):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", f"/json/{path}")
        return connection.getresponse().read()


def page_ids(port):
    return {t["id"] for t in json.loads(devtools(port, "list")) if t["type"] == "page"}


def close_pages(port, pages):
    """Returns whether they went. Chromium forgets it if a tab's document is being replaced."""
    for page in pages & page_ids(port):
        devtools(port, f"close/{page}")
    with suppress(AssertionError):
        return browsers.eventually(lambda: not pages & page_ids(port), seconds=2)
    return False


@pytest.fixture
def browser(shared_browser, home, monkeypatch):
    """Makes the shared Chromium the default session, also for child processes."""
    monkeypatch.setenv("TABWRIGHT_SESSION_MODE", "attach")
    monkeypatch.setenv("TABWRIGHT_CDP_PORT", str(shared_browser))
    before = page_ids(shared_browser)
    yield shared_browser
    # A wall leaves a tab open for the person, which would weigh on every later test.
    if left := page_ids(shared_browser) - before:
        browsers.eventually(lambda: close_pages(shared_browser, left))


@pytest.fixture
async def engine(browser):
    async with tabwright.Engine() as engine:
        yield engine


@pytest.fixture
def site():
    site = Site()
    yield site
    site.close()


@pytest.fixture
def shop(site):
    site["/item/1"] = product("Blue kettle", "$24.50")
    site["/item/2"] = product("Desk lamp", "$1,089.00")
    return site


@pytest.fixture
async def taught(engine, shop):
    """The engine, once it has learned the shop."""
    assert records(await engine.call(shop.request("/item/1", examples=[KETTLE]))) == [KETTLE]
    return engine


@pytest.fixture
async def learn(engine, site):
    """Teach from one page, and return the Result for its sibling."""

    async def learn(first, examples, second, **rest):
        site["/page/1"], site["/page/2"] = first, second
        examples = examples if isinstance(examples, list) else [examples]
        records(await engine.call(site.request("/page/1", examples=examples, **rest)))
        return await engine.call(site.request("/page/2", **rest))

    return learn


@pytest.fixture
async def visit(engine, site):
    """Open a page of the given HTML in a tab, which is closed after the test."""
    tabs = []

    async def visit(html, path="/"):
        site[path] = html
        tabs.append(await engine.open(site.url(path)))
        return tabs[-1]

    yield visit
    for tab in tabs:
        with suppress(tabwright.CommandError):
            await tab.close()
