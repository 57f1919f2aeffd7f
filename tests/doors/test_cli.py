"""The command line, in a process of its own."""

import json

import browsers
import pytest
from loopback import LAMP, LOGIN, Response, product
from shell import tabwright

pytestmark = pytest.mark.headless_shell


def teach(shop):
    done = tabwright(
        "call", shop.url("/item/1"), "--example", "name=Blue kettle", "--example", "price:=24.5"
    )
    assert done.returncode == 0, done.stderr
    return done


def test_teach_replay_and_list(browser, shop):
    taught = teach(shop)
    assert "Blue kettle" in taught.stdout
    assert "Learned" in taught.stderr
    replayed = tabwright("--json", "call", shop.url("/item/2"))
    assert (json.loads(replayed.stdout)["data"], replayed.stderr) == ({"results": [LAMP]}, "")
    assert tabwright("member", "list", "--jq", ".members[0].status").stdout == "probation\n"
    assert f"{shop.host}:{shop.port}/item/*" in tabwright("member", "list").stdout


def test_a_repeated_name_starts_the_next_record(browser, site):
    site["/"] = "<ul><li>a=b<li>Bob<li>Cy</ul>"
    done = tabwright(
        "call",
        site.url("/"),
        "--example",
        "n=a=b",
        "--example",
        "n=Bob",
        "--jq",
        ".data.results[].n",
    )
    assert done.stdout.split() == ["a=b", "Bob", "Cy"]


@pytest.mark.parametrize("flags", [[], ["--json"], ["--jq", ".data.results[0].name"]])
def test_a_page_cannot_steer_the_terminal(browser, shop, flags):
    teach(shop)
    shop["/item/3"] = product("Pan \x1b]0;owned\x07 \x9b2J [red]", "$1.00")
    printed = tabwright("call", shop.url("/item/3"), *flags).stdout
    assert "[red]" in printed
    assert not {"\x1b", "\x07", "\x9b"} & set(printed)


@pytest.mark.parametrize(("page", "status"), [(None, 1), (Response("Wait", 429), 75), (LOGIN, 77)])
def test_the_exit_status_names_the_failure(browser, site, page, status):
    site["/"] = page
    done = tabwright("call", site.url("/"), "--example", "name=Pan")
    assert (done.returncode, done.stdout) == (status, "")
    assert "hint:" in done.stderr


def test_no_browser_is_69(site):
    assert tabwright("call", site.url("/"), "--port", str(browsers.free_port())).returncode == 69


@pytest.mark.parametrize(
    "words",
    [
        ["fly"],
        ["member"],
        ["call", "ftp://a.localhost/"],
        ["call", "http://a.localhost/", "--example", "name"],
        ["call", "http://a.localhost/", "--example", "price:=1,5"],
        ["call", "http://a.localhost/", "--schema", "missing.json"],
        ["member", "list", "--jq", ".["],
    ],
)
def test_wrong_usage_is_2_with_a_hint(words):
    done = tabwright(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert "hint:" in done.stderr
    assert "Traceback" not in done.stderr
