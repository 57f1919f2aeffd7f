"""The programs in examples/, each in its real framework with that framework's test model.

The frameworks are slow to import, so each is imported only by the test that needs it.
"""

import asyncio
import runpy

import pytest
import shell
from loopback import KETTLE
from paths import ROOT

from tabwright.tools import Toolset

pytestmark = pytest.mark.headless_shell


EXAMPLES = ROOT / "examples"


@pytest.fixture
def calls(browser, shop, monkeypatch):
    """What the model does: it teaches one page, asks for another, and makes a mistake."""
    for name in ("LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")
    lesson = {"examples": [KETTLE], "examples_url": shop.url("/item/1")}
    return [
        ("capability_call", {"request": shop.request("/item/2", **lesson)}),
        ("capability_call", {"request": shop.request("/item/2", max_result=3)}),
        ("browser_click", {"tab": "zzzz", "ref": 1}),
    ]


def ask(example, model):
    return asyncio.run(runpy.run_path(str(EXAMPLES / example))["ask"](model, "What does it cost?"))


def check(schema, heard):
    """`schema` is capability_call's as the model got it, and `heard` the answers to `calls`."""
    request = schema["properties"]["request"]["properties"]
    assert {"target", "fields", "query", "examples", "max_results"} < set(request)
    assert request["examples"]["items"]["additionalProperties"] is True
    data, misspelt, no_tab = map(str, heard)
    assert "Desk lamp" in data
    assert "1089" in data
    assert "Did you mean `max_results`?" in misspelt
    assert "unknown_tab" in no_tab


def test_a_langchain_agent_reads_a_page_through_the_daemon(calls):
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.tools import tool
    from langchain_core.utils.function_calling import convert_to_openai_tool

    offered, heard = [], []

    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **_):
            offered[:] = tools
            return self

        def _generate(self, messages, *args, **kwargs):
            heard[:] = [message.content for message in messages if message.type == "tool"]
            return super()._generate(messages, *args, **kwargs)

    turns = [
        AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": str(n)}])
        for n, (name, arguments) in enumerate(calls)
    ]
    assert shell.tabwright("daemon", "start").returncode == 0
    assert ask("langchain_agent.py", Model(messages=iter([*turns, "Done."]))) == "Done."
    check(convert_to_openai_tool(offered[0])["function"]["parameters"], heard)
    for function in Toolset(tools="all", trusted=True).functions():
        assert convert_to_openai_tool(tool(function))["function"]["name"] == function.__name__


def test_a_pydantic_ai_agent_reads_a_page(calls):
    from pydantic_ai import ModelResponse, TextPart, Tool, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    offered, heard = [], []

    def model(messages, agent):
        offered[:] = agent.function_tools
        heard.extend(p.content for p in messages[-1].parts if p.part_kind == "tool-return")
        done = len(heard) == len(calls)
        return ModelResponse([TextPart("Done.") if done else ToolCallPart(*calls[len(heard)])])

    assert ask("pydantic_ai_agent.py", FunctionModel(model)) == "Done."
    check(offered[0].parameters_json_schema, heard)
    for function in Toolset(tools="all", trusted=True).functions():
        assert Tool(function).name == function.__name__


def test_an_openai_agent_reads_a_page(calls):
    import agents
    from agents.testing import ScriptedModel, assistant_message, function_call

    agents.set_tracing_disabled(True)
    turns = [[function_call(*call, call_id=str(n))] for n, call in enumerate(calls)]
    model = ScriptedModel([*turns, [assistant_message("Done.")]])
    assert ask("openai_agent.py", model) == "Done."
    heard = [item["output"] for item in model.last_call.input if "output" in item]
    check(model.last_call.tools[0].params_json_schema, heard)

    capability_call, *others = Toolset().functions()
    assert all(agents.function_tool(function).strict_json_schema for function in others)
    with pytest.raises(agents.UserError, match="strict"):
        agents.function_tool(capability_call)
    for function in Toolset(tools="all", trusted=True).functions():
        assert agents.function_tool(function, strict_mode=False).name == function.__name__
