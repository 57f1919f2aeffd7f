"""Each limit of docs/settings.md lets through what is within it, and names what is not."""

import os
import sys

import pytest
import shell
import trio
from acting import refused, value
from browsers import eventually
from loopback import KETTLE, LAMP, Response, own, product, records

import tabwright
from tabwright.actors.runtime.log import LOG_BYTES
from tabwright.core.limits import COMMAND_BYTES, NESTING, PAGE_BYTES


def nested(depth):
    inner = "x"
    for _ in range(depth):
        inner = [inner]
    return inner


def echo_script(home, work="pass"):
    (home / "members/echo").mkdir(parents=True)
    (home / "members/echo/script.py").write_text(
        f"def run(input):\n    {work}\n    return {{'status': 'success', 'data': input['args']}}"
    )


@pytest.mark.parametrize("depth", [NESTING - 2, 600, 2 * sys.getrecursionlimit()])
async def test_a_request_or_command_that_is_nested_too_deeply(depth):
    request = {"target": {"url": "http://127.0.0.1:1/"}, "examples": [{"a": nested(depth)}]}
    async with tabwright.Engine(browser="no-such-browser") as engine:
        result = await engine.call(request)
        error = await refused(engine.command("member_test", id="baidu", request=request))
    assert (result.reason, error.code) == ("invalid_request", "invalid_params")
    assert "nested more than 100" in result.error
    assert "nested more than 100" in error.message


async def test_nesting_up_to_the_limit_and_brackets_in_text_are_taken(home):
    echo_script(home)
    args = {"deep": nested(NESTING - 2), "text": "[{" * 500}
    async with tabwright.Engine() as engine:
        assert records(await engine.call({"member": "echo", "args": args})) == [args]


async def test_a_command_too_large_for_the_browser_never_reaches_it(visit):
    tab = await visit("<p>Hello")
    assert (await refused(tab.eval("1" + " " * COMMAND_BYTES))).code == "too_large"
    assert await value(tab, "1" + " " * 2**20) == 1


async def test_a_page_that_says_it_is_too_large_is_refused_unread(taught, shop):
    huge = Response(product("Pan", "$1"), headers={"Content-Length": PAGE_BYTES + 1})
    shop["/item/3"] = shop["/other"] = huge
    for request in (shop.request("/item/3"), shop.request("/other", examples=[{"pan": "Pan"}])):
        result = await taught.call(request)
        assert (result.reason, result.error) == ("unsupported", "The page is larger than 64 MiB.")
    assert records(await taught.call(shop.request("/item/2"))) == [LAMP]
    assert [member["fail_count"] for member in own(await taught.command("member_list"))] == [0]


async def test_a_page_without_end_is_cut_off_and_one_within_the_limit_is_read(taught, shop):
    comment = f"<!--{' ' * 2**20}-->"

    def endless(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n")
        while not shop.closing.is_set():
            handler.wfile.write(comment.encode())

    shop["/item/3"], shop["/item/4"] = endless, comment * 63 + product("Desk lamp", "$1,089")
    result = await taught.call(shop.request("/item/3"))
    assert (result.reason, result.error) == ("unsupported", "The page is larger than 64 MiB.")
    assert records(await taught.call(shop.request("/item/4"))) == [LAMP]


async def test_open_tabs_are_limited_and_closing_one_makes_room(browser, shop):
    tabs, codes = [], []

    async def open_one():
        try:
            tabs.append(await engine.open(shop.url("/item/1")))
        except tabwright.CommandError as error:
            codes.append(error.code)

    async with tabwright.Engine(max_open_tabs=2) as engine:
        async with trio.open_nursery() as nursery:
            for _ in range(3):
                nursery.start_soon(open_one)
        assert (len(tabs), codes) == (2, ["too_many_tabs"])
        assert (await refused(engine.command("tab_new"))).code == "too_many_tabs"
        await tabs.pop().close()
        await open_one()
        assert len(tabs) == 2


async def test_waiting_calls_are_limited_and_one_that_ends_makes_room(browser, shop):
    asked = shop.stall("/item/3")
    async with tabwright.Engine(max_calls=1) as engine:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(engine.call, shop.request("/item/3", examples=[KETTLE]))
            assert await trio.to_thread.run_sync(asked.wait, 60)
            result = await engine.call({})
            assert (result.status, result.reason) == ("fail", "rate_limited")
            assert "max_calls" in result.hint
            nursery.cancel_scope.cancel()
        assert (await engine.call({})).reason == "invalid_request"


async def test_a_full_log_file_is_set_aside(tmp_path):
    log, older = tmp_path / "log", tmp_path / "log.1"
    log.write_text("x" * (LOG_BYTES - 1) + "\n")
    older.write_text("older")
    async with tabwright.Engine(log_level="info", log_file=log) as engine:
        await engine.call({})
    assert "call_started" in older.read_text()
    assert log.read_text().startswith("{")
    assert "call_finished" in log.read_text()


def test_the_daemons_log_is_bounded_whoever_writes_to_it(home):
    echo_script(home, "print('x' * input['args']['n'])")
    log = home / "daemon.log"
    shell.reply("call", "--member", "echo", "--arg", f"n:={LOG_BYTES}")
    eventually(lambda: (home / "daemon.log.1").exists() and os.path.getsize(log) < LOG_BYTES)
    shell.reply("call", "--member", "echo", "--arg", "n:=3")
    assert log.read_text().endswith("xxx\n")
    assert "\0" not in log.read_text()
