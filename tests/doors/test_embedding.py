"""The engine in a host's program: its types, its many requests, its loop and its globals."""

import asyncio
import itertools
import json
import subprocess
import sys
from contextlib import aclosing
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

import anyio
import msgspec
import pydantic
import pytest
from loopback import KETTLE, LAMP, product

import tabwright
from tabwright.bulk.inputs import as_plain, url_of
from tabwright.bulk.retries import LocalRetrier
from tabwright.bulk.scheduler import WINDOW, Scheduler
from tabwright.core.settings_loader import load_settings
from tabwright.daemon_client.connection import LOST
from tabwright.python.typed_records import typed_request

pytestmark = pytest.mark.headless_shell


class AsStruct(msgspec.Struct, rename={"title": "name"}):
    title: str
    price: Decimal


@dataclass
class AsDataclass:
    name: str
    price: int


class AsModel(pydantic.BaseModel):
    title: str = pydantic.Field(alias="name")
    price: Decimal | None = None

    @pydantic.field_validator("title")
    @classmethod
    def is_no_lamp(cls, title):
        assert "lamp" not in title
        return title


async def test_records_come_as_the_callers_type_or_not_at_all(taught, shop):
    async def into(kind, item):
        return await taught.call(shop.request(f"/item/{item}"), into=kind)

    assert (await into(AsStruct, 1)).records == [AsStruct("Blue kettle", Decimal("24.5"))]
    assert (await into(AsDataclass, 2)).records == [AsDataclass(**LAMP)]
    result = await into(AsModel, 1)
    assert result.records == [AsModel(name="Blue kettle", price=Decimal("24.5"))]
    assert json.loads(json.dumps(result.to_dict()))["data"]["results"][0]["name"] == "Blue kettle"
    for kind, item, reason in [
        (AsDataclass, 1, "site_changed"),  # 24.5 is no integer
        (AsModel, 2, "site_changed"),
        (list[AsStruct], 1, "invalid_request"),
        (dict, 1, "invalid_request"),
    ]:
        result = await into(kind, item)
        assert result.reason == reason
        with pytest.raises(tabwright.CommandError, match=result.error[:10]):
            _ = result.records


def test_digits_are_no_date_and_a_validator_may_raise_anything():
    class Dated(pydantic.BaseModel):
        day: datetime | None = None

    class Compact(Dated):
        @pydantic.field_validator("day", mode="before")
        @classmethod
        def parsed(cls, day):
            return f"{day[:4]}-{day[4:6]}-{day[6:]}"

    def years(kind, *days):
        result = tabwright.Result(status="success", data={"results": [{"day": d} for d in days]})
        return [record.day.year for record in typed_request({}, kind)[1](result).records]

    assert years(Dated, "2023", "20240304", "2025-03-04") == [2025]
    assert years(Compact, None, "20240304") == [2024]


@pytest.mark.parametrize("backend", ["asyncio", "trio"])
def test_map_teaches_once_and_a_cancelled_one_frees_its_tab(browser, shop, backend):
    asked = shop.stall("/item/9")
    urls = [shop.url("/item/1"), shop.request("/item/3"), 5, shop.url("/item/2")[7:]]
    urls += [{"url": urls[3]}, {"url": " "}, {"url": urls[0], **shop.request("/item/2")}]

    async def main():
        async with tabwright.Engine(max_tabs=2) as engine:
            got = [o async for o in engine.map(urls, {"examples": [KETTLE]}, into=AsStruct)]
            assert [(o.index, o.input) for o in got] == list(enumerate(urls))
            assert [o.reason for o in got[:4]] == [None, "not_found", "invalid_request", None]
            assert [o.reason for o in got[4:]] == [None, "invalid_request", "invalid_request"]
            assert got[3].records == got[4].records == [AsStruct("Desk lamp", Decimal(1089))]

            async def stall():
                async for _ in engine.map(itertools.repeat(shop.url("/item/9"))):
                    pass

            async with anyio.create_task_group() as tasks:
                tasks.start_soon(stall)
                await anyio.to_thread.run_sync(asked.wait, 30)
                tasks.cancel_scope.cancel()
            assert (await engine.call(shop.request("/item/2", timeout=30))).records == [LAMP]
            with pytest.raises(tabwright.CommandError, match="could not be taught"):
                await anext(
                    engine.map(urls, {"examples": [{"name": "Not there"}], "timeout": 0.01})
                )

    anyio.run(main, backend=backend)


class Sites:
    """Stands in for the engine, so that hours of scheduling pass on a mock clock."""

    def __init__(self, reason_of=lambda url, tries: None, member="reader"):
        self.asked, self.running, self.most = [], [], {}
        self._reason_of, self._member = reason_of, member

    async def command(self, method, request):
        if method == "member_list":
            return {
                "members": [{"id": "writer", "read_only": False, "pattern": "", "route": "script"}]
            }
        self.asked.append(url := url_of(request))
        self.running.append(site := url.split("/")[2])
        self.most[site] = max(self.most.get(site, 0), self.running.count(site))
        await anyio.sleep(30 if "slow" in url else 1)
        self.running.remove(site)
        reason = self._reason_of(url, self.asked.count(url))
        status = "fail" if reason else "success"
        return {"status": status, "reason": reason, "member": self._member, "seq": 1}

    def flow(self, nursery, inputs, ordered=True, **settings):
        attempts, settings = LocalRetrier(self.command, 2), load_settings(None, None, settings)
        flow = Scheduler(attempts, settings, 8, nursery.start_soon, as_plain)
        return aclosing(flow.outcomes(inputs, {}, ordered))

    async def results(self, nursery, inputs, **options):
        async with self.flow(nursery, inputs, **options) as outcomes:
            return {task.input: result async for task, result in outcomes}


async def test_a_slow_site_gets_no_queue_and_holds_up_no_other(nursery, autojump_clock):
    sites, paces = Sites(), {"slow.example": 10}
    urls = [f"https://{host}.example/{n}" for host in ("slow", "quick") for n in range(20)]
    results = await sites.results(nursery, urls, ordered=False, site_paces=paces)
    assert set(list(results)[:20]) == set(urls[20:])
    assert sites.most == {"slow.example": 1, "quick.example": 7}


@pytest.mark.parametrize(("member", "tries"), [("reader", [2, 3, 1]), ("writer", [1, 1, 1])])
async def test_only_passing_faults_of_readers_are_retried(nursery, autojump_clock, member, tries):
    reasons = {"a": ["timeout", None], "b": ["network"] * 9, "c": ["site_changed"]}
    sites = Sites(lambda url, tries: reasons[url[-1]][tries - 1], member)
    results = await sites.results(nursery, [f"https://shop.example/{name}" for name in reasons])
    assert [sites.asked.count(url) for url in results] == tries


@pytest.mark.parametrize(("losses", "status"), [(2, "success"), (99, "fail")])
async def test_a_dying_daemon_may_also_miss_the_question_of_who_writes(
    autojump_clock, losses, status
):
    sites, commands = Sites(), itertools.count()

    async def command(method, request):
        if next(commands) < losses:
            raise tabwright.CommandError.from_dict(LOST)
        return await sites.command(method, request)

    result = await LocalRetrier(command, 2).answer(as_plain("https://shop.example/1"))
    assert (result.status, len(sites.asked)) == (status, status == "success")


async def test_a_source_may_reuse_its_dict(nursery, autojump_clock):
    sites, request = Sites(), {"target": {}}
    urls = [f"https://shop.example/{n}" for n in range(30)]
    inputs = (request["target"].update(url=url) or request for url in urls)
    async with sites.flow(nursery, inputs) as outcomes:
        assert [url_of(task.request) async for task, _ in outcomes] == urls


async def test_shared_examples_are_not_lost_to_the_first_inputs_own(nursery):
    attempts, settings = LocalRetrier(Sites().command, 0), load_settings(None, None, {})
    flow = Scheduler(attempts, settings, 1, nursery.start_soon, as_plain)
    with pytest.raises(tabwright.CommandError, match="has its own"):
        await anext(flow.outcomes([{"examples": [LAMP]}], {"examples": [KETTLE]}, True))


async def test_a_site_that_keeps_asking_for_a_login_is_left_alone(nursery, autojump_clock):
    sites = Sites(lambda url, _: "login_required" if "club" in url else None)
    urls = [f"https://{host}.example/{n}" for host in ("club", "shop") for n in range(200)]
    results = await sites.results(nursery, urls)
    assert [r.reason for r in results.values()] == ["login_required"] * 200 + [None] * 200
    assert len(sites.asked) < 230
    assert results[urls[199]].error.startswith("Not asked")


async def test_inputs_are_read_as_needed_and_a_broken_source_loses_nothing(nursery, autojump_clock):
    sites, numbers = Sites(), itertools.count()
    async with sites.flow(nursery, (f"https://shop.example/{n}" for n in numbers)) as outcomes:
        await anext(outcomes)
        await anyio.sleep(1000)
    assert next(numbers) <= WINDOW + 2
    assert len(sites.asked) <= 16

    async def broken():
        yield "https://shop.example/1"
        raise OSError("the source broke")

    async with sites.flow(nursery, broken()) as outcomes:
        assert (await anext(outcomes))[1].status == "success"
        with pytest.raises(OSError, match="the source broke"):
            await anext(outcomes)


def test_two_engines_in_a_running_loop_whose_cells_are_separate_tasks(browser, site, tmp_path):
    site["/item/1"], site["/item/2"] = (
        product("Blue kettle", "$24.50"),
        product("Desk lamp", "$1089"),
    )
    with asyncio.Runner() as cells:
        engine = cells.run(tabwright.Engine().start())
        cells.run(engine.call(site.request("/item/1", examples=[KETTLE])))

        async def blocking_cell():
            with tabwright.CapabilityEngine(tmp_path / "other") as other:
                return other.call(site.request("/item/1", examples=[{"title": "Blue kettle"}]))

        assert cells.run(blocking_cell()).records == [{"title": "Blue kettle"}]
        assert cells.run(engine.call(site.request("/item/2"))).records == [LAMP]
        cells.run(engine.aclose())


GUEST = """
import asyncio, logging, os, signal, socket, sys, threading, warnings
def state():
    return (
        logging.root.handlers[:], logging.root.level, logging.getLoggerClass(), warnings.filters[:],
        [signal.getsignal(n) for n in signal.valid_signals()], sys.excepthook, threading.excepthook,
        dict(os.environ), os.getcwd(), sys.path[:], sys.getrecursionlimit(),
        socket.getdefaulttimeout(), asyncio.get_event_loop_policy(),
    )
before, loaded = state(), set(sys.modules)
import tabwright
assert set(sys.modules) - loaded == {"tabwright"}
async def main():
    async with tabwright.Engine() as engine:
        request = {"target": {"url": sys.argv[1]}, "schema": {"properties": {"price": {}}}}
        assert (await engine.call(request)).records
asyncio.run(main())
import structlog
assert not structlog.is_configured()
assert state() == before, [(a, b) for a, b in zip(before, state()) if a != b]
"""


def test_importing_loads_nothing_and_using_changes_no_global_state(browser, shop):
    command = [sys.executable, "-P", "-c", GUEST, shop.url("/item/1")]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
