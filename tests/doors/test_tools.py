"""`tabwright.tools`: what a model is offered, and what becomes of its calls."""

import inspect
import json
import subprocess
import sys

import jsonschema
import pytest
from loopback import KETTLE, LAMP

from tabwright import CommandError
from tabwright.messages.commands import COMMANDS, Command
from tabwright.messages.tab_commands import OnTab, Reveal
from tabwright.tools import Toolset

pytestmark = pytest.mark.headless_shell


def schemas(toolset):
    return {tool["name"]: tool["input_schema"] for tool in toolset.anthropic()}


def code(reply):
    assert reply["error"]["message"]
    assert reply["error"]["hint"]
    return reply["error"]["code"]


def test_importing_and_defining_load_no_framework_and_no_engine(home):
    program = (
        "import sys, tabwright.tools as t; t.Toolset(tools='all').functions(); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-P", "-c", program], text=True).split()
    assert not {"pydantic", "mcp", "openai", "anyio", "trio", "tabwright.actors"} & set(loaded)
    assert not home.exists()


@pytest.mark.parametrize("trusted", [False, True])
def test_every_form_describes_the_same_tools(trusted):
    toolset = Toolset(tools="all", trusted=trusted)
    offered = schemas(toolset)
    assert len(offered) == sum(command.is_tool for command in COMMANDS.values())
    assert {
        "browser_list_sessions",
        "browser_close_session",
        "browser_get_page_source",
        "browser_get_debug_snapshot",
    } < set(offered)
    forms = toolset.openai_chat(), toolset.openai_responses(), toolset.functions()
    for (name, schema), chat, response, function in zip(offered.items(), *forms, strict=True):
        jsonschema.Draft202012Validator.check_schema(schema)
        assert response == {"type": "function", "strict": False} | chat["function"]
        assert (response["name"], response["parameters"]) == (name, schema)
        assert inspect.iscoroutinefunction(function)
        assert function.__name__ == name
        assert function.__doc__.startswith(response["description"])
        assert list(inspect.signature(function).parameters) == list(schema["properties"])
    assert ('"session"' in json.dumps(offered)) == ('"reveal"' in json.dumps(offered)) == trusted
    call = offered["capability_call"]
    assert (list(call["properties"]), call["required"]) == (["request", "skill_name"], ["request"])
    assert "url" in call["properties"]["request"]["properties"]["target"]["properties"]


def test_a_new_command_is_a_guarded_tool(monkeypatch):
    class Zoom(OnTab, frozen=True, kw_only=True):
        """Zoom the page."""

        by_factor: float = 2
        reveal: Reveal = False

    monkeypatch.setitem(COMMANDS, "zoom", Command("zoom", Zoom, "tab"))
    properties = schemas(Toolset(tools="all"))["browser_zoom"]["properties"]
    assert list(properties) == ["tab", "byFactor", "timeout"]
    assert properties["byFactor"] == {"type": "number", "default": 2}


def test_tools_are_chosen_by_name():
    assert list(schemas(Toolset(tools=" call, browser_snap,snap,"))) == [
        "capability_call",
        "browser_snap",
    ]
    assert list(schemas(Toolset(tools=["default", "eval"]))) == [
        *schemas(Toolset()),
        "browser_eval",
    ]
    for wrong in ("", [], "snapp", "events"):
        with pytest.raises(CommandError) as caught:
            Toolset(tools=wrong)
        assert caught.value.code == "usage"


async def test_a_models_calls_run_in_an_engine_and_its_mistakes_come_back_as_data(engine, shop):
    toolset = Toolset(engine)
    capability_call, browser_open, *_ = toolset.functions()
    lesson = json.dumps({"request": shop.request("/item/1", examples=[KETTLE])})
    assert (await toolset.run("capability_call", lesson))["data"] == {"results": [KETTLE]}
    for request in (shop.request("/item/2"), json.dumps(shop.request("/item/2"))):
        assert (await capability_call(request))["data"] == {"results": [LAMP]}
    for wrong in (
        '{"request": ',
        {"request": [1]},
        {"request": shop.request("/item/2", max_result=5)},
        {"request": shop.request("/item/2"), "skill_name": "other"},
        {"request": shop.request("/item/2"), "fields": ["name"]},
        {"request": shop.request("/item/2", session={"mode": "attach"})},
        None,
    ):
        result = await toolset.run("capability_call", wrong)
        assert (result["status"], result["reason"]) == ("fail", "invalid_request"), wrong
        assert result["hint"]

    tab = (await browser_open(shop.url("/item/1").removeprefix("http://")))["tab"]
    snap = await toolset.run("browser_snap", {"tab": tab, "max_chars": 500, "reveal": False})
    assert "Blue kettle" in snap["snapshot"]
    assert code(await toolset.run("browser_snap", {"tab": tab, "maxChars": 1})) == "invalid_params"
    assert code(await toolset.run("browser_snap", {"tab": tab, "deep": 1})) == "invalid_params"
    assert code(await toolset.run("browser_eval", {"tab": tab, "script": "1"})) == "unknown_method"
    await toolset.run("browser_close", {"tab": tab})
    closed = await toolset.run("browser_snap", {"tab": tab})
    assert (code(closed), closed["error"]["hint"]) == ("unknown_tab", "Run `browser_tab_list`")


async def test_a_model_gets_no_secrets_and_no_files_unless_it_is_trusted(engine, visit, tmp_path):
    tab = await visit("<input type=password value=hunter2><input type=file>")
    folder, private = tmp_path / "shared", tmp_path / "shared-not.txt"
    folder.mkdir()
    private.write_text("private words")
    (folder / "link.txt").symlink_to(private)
    (folder / "public.txt").write_text("public words")
    guarded = Toolset(engine, tools="all", folder=folder)
    password = {"tab": tab.id, "selector": "[type=password]", "attribute": "value", "reveal": True}
    field, session = {"tab": tab.id, "selector": "[type=file]"}, {"session": {"mode": "attach"}}
    for name, arguments in (
        ("browser_get", password),
        ("browser_open", {"url": private.as_uri(), "tab": tab.id}),
        ("browser_tab_new", {"url": f" VIEW-SOURCE:{private.as_uri()}"}),
        ("browser_tab_list", session),
        ("browser_screenshot", {"tab": tab.id, "path": str(tmp_path / "picture.png")}),
        ("browser_upload", field | {"paths": ["public.txt", str(private)]}),
        ("browser_upload", field | {"paths": ["../shared-not.txt"]}),
        ("browser_upload", field | {"paths": ["link.txt"]}),
        ("browser_trace", {"tab": tab.id, "action": "stop", "learn": session}),
        ("member_run", {"id": "any", "request": json.dumps(session)}),
        ("member_import", {"path": str(tmp_path)}),
        ("site_update", {"url": str(tmp_path)}),
    ):
        assert code(await guarded.run(name, arguments)) == "forbidden", (name, arguments)
    upload = field | {"paths": [str(folder / "public.txt")]}
    assert code(await Toolset(engine, tools="upload").run("browser_upload", upload)) == "forbidden"
    chosen = "document.querySelector('[type=file]').files[0]?.text()"
    assert (await tab.eval(chosen))["result"] is None
    await guarded.run("browser_upload", field | {"paths": ["public.txt"]})
    assert (await tab.eval(chosen))["result"] == "public words"

    trusted = Toolset(engine, trusted=True)
    assert (await trusted.run("browser_get", password))["value"] == "hunter2"
    await trusted.run("browser_open", {"url": private.as_uri(), "tab": tab.id})
    assert "private words" in (await tab.snap())["snapshot"]
