"""Sites that ask for a password by HTTP."""

import base64
import shlex

import pytest
import shell
from acting import refused
from loopback import KETTLE, LAMP, Response, Site, records, redirect

PASSWORD = "Sésame: 5"
RIGHT = f"Basic {base64.b64encode(f'ada:{PASSWORD}'.encode()).decode()}"


def guard(site):
    refusal = Response("<h1>No</h1>", 401, {"WWW-Authenticate": 'Basic realm="Staff"'})
    for path, page in site.pages.items():
        site[path] = lambda r, page=page: page if r.headers["Authorization"] == RIGHT else refusal
    return site


def sent(site):
    return [request.headers["Authorization"] for request in site.requests]


async def test_a_login_serves_later_calls_and_a_wrong_one_is_tried_once(engine, shop):
    url = guard(shop).url("/item/1")
    opened = await engine.command("open", url=url)
    assert opened["login"] == {"code": "login_required", "url": url}
    given = {"tab": opened["tab"], "username": "ada"}
    await engine.command("trace", tab=opened["tab"], action="start")
    wrong = await refused(engine.command("login", **given, password="guess"))
    assert (wrong.code, len(list(filter(None, sent(shop))))) == ("login_required", 1)
    reply = await engine.command("login", **given, password=PASSWORD)
    assert (reply["status"], reply["title"], "login" in reply) == (200, "Blue kettle | Shop", False)
    assert records(await engine.call(shop.request("/item/1", examples=[KETTLE]))) == [KETTLE]
    assert records(await engine.call(shop.request("/item/2"))) == [LAMP]
    seen = [
        await engine.command("network", tab=opened["tab"], withBody=True),
        await engine.command("trace", tab=opened["tab"], action="stop"),
        await engine.command("events"),
    ]
    assert PASSWORD not in str(seen)
    assert RIGHT not in str(seen)


async def test_the_password_does_not_follow_a_redirect_to_another_origin(engine, shop):
    other = Site()
    try:
        other["/"] = redirect(guard(shop).url("/item/1"))
        login = engine.command("login", url=other.url("/"), username="ada", password=PASSWORD)
        assert shop.url("/item/1") in (await refused(login)).hint
    finally:
        other.close()
    assert not any(sent(shop))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_hints_command_logs_in_and_leaves_the_password_in_no_file(shop, home, ending):
    call = ("call", guard(shop).url("/item/1"), "--example", "name=Blue kettle")
    walled = shell.tabwright(*call)
    assert walled.returncode == 77
    words = shlex.split(walled.stderr.split("`")[1])[1:]
    assert shell.tabwright(*words, input="ada\n").returncode == 2
    assert shell.tabwright(*words, input=f"ada{ending}{PASSWORD}{ending}").returncode == 0
    assert shell.reply(*call)["data"]["results"] == [{"name": "Blue kettle"}]
    stored = [file.read_bytes() for file in home.rglob("*") if file.is_file()]
    assert not any(secret.encode() in each for each in stored for secret in (PASSWORD, RIGHT))
