"""What a caller on another machine may ask for."""

import pytest

from tabwright import CommandError
from tabwright.access.restrictions import restrict, run_restricted
from tabwright.core.settings import Settings

WARY, TRUSTING = Settings(home=""), Settings(home="", trust_remote=True)
FILE, ELSEWHERE = "file:///notes.txt", {"port": 9333}


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("open", {"url": f" {FILE.upper()}"}),
        ("open", {"url": "view-source:https://shop.example"}),
        ("open", {"url": "about:version"}),
        ("tab_new", {"url": "chrome://settings"}),
        ("tab_list", {"session": ELSEWHERE}),
        ("stream.start", {"session": ELSEWHERE}),
        ("session_close", {"port": 9333, "force": True}),
        ("network", {"tab": "3ef9", "reveal": True}),
        ("screenshot", {"tab": "3ef9", "path": "a.png"}),
        ("upload", {"tab": "3ef9", "paths": ["a.png"]}),
        ("member_export", {"id": "m", "path": "out"}),
        ("call", {"target": {"url": FILE}}),
        ("call", {"examples_url": FILE}),
        ("call", {"examplesUrl": FILE}),
        ("call", {"follow": {"field": "url", "examples_url": FILE}}),
        ("crawl", {"url": FILE}),
        ("crawl", {"url": "shop.example", "request": {"session": ELSEWHERE}}),
        ("watch_add", {"name": "w", "notify": ["https://hook.example"]}),
        ("watch_add", {"name": "w", "request": {"session": ELSEWHERE}}),
        ("call", {"session": {"user_data_dir": "profile"}}),
        ("member_run", {"id": "m", "request": {"session": ELSEWHERE}}),
        ("member_test", {"id": "m", "request": {"target": {"url": FILE}}}),
        ("trace", {"tab": "3ef9", "action": "stop", "learn": {"session": ELSEWHERE}}),
    ],
)
def test_the_host_is_forbidden_unless_the_caller_is_trusted(method, params):
    with pytest.raises(CommandError) as refusal:
        restrict(method, params, WARY)
    assert refusal.value.code == "forbidden"
    assert restrict(method, params, TRUSTING) == params


@pytest.mark.parametrize("method", ["member_import", "site_update"])
def test_nobody_installs_members(method):
    with pytest.raises(CommandError, match="may not install"):
        restrict(method, {}, TRUSTING)


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("open", {"url": "shop.example/item/1"}),
        ("tab_new", {"url": "about:blank"}),
        ("wait", {"tab": "3ef9", "url": "file:*"}),
        ("call", {"examples": [{"path": "/a", "session": "morning", "url": "mailto:a@b"}]}),
        ("call", {"target": 5}),
        ("site_run", {"siteName": "code/file", "siteArgs": {"path": "README.md"}}),
    ],
)
def test_the_rest_passes_as_it_is(method, params):
    assert restrict(method, params, WARY) == params


def test_an_empty_path_is_not_the_daemons_folder():
    assert restrict("member_export", {"id": "m", "path": ""}, WARY) == {"id": "m"}


async def test_a_stream_with_no_tab_named_shows_the_first_web_page():
    tabs = [{"tab": "aaaa", "url": FILE}, {"tab": "bbbb", "url": "https://shop.example/"}]

    async def send(method, params):
        return {"tabs": tabs} if method == "tab_list" else params

    assert await run_restricted(send, "stream.start", {}, WARY) == {"tab": "bbbb"}
    del tabs[1]
    for params in ({}, {"tab": "cccc"}):
        with pytest.raises(CommandError) as refusal:
            await run_restricted(send, "stream.start", params, WARY)
        assert refusal.value.code == "unknown_tab"
