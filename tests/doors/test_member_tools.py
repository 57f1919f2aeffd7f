"""Members as typed tools."""

import inspect
import os

import pytest
import shell
from desk import Desk
from loopback import records
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from pydantic_ai import Tool

import tabwright
from tabwright.tools import Toolset

pytestmark = pytest.mark.headless_shell


DOOR = {"title": "Door", "body": "", "team": "Billing"}


async def test_the_official_client_lists_and_calls_members_by_name(engine, site):
    await (desk := Desk(site)).teach_finding(
        engine, "title", "team", path="/tickets?state=open&t=11"
    )
    await desk.teach_filing(engine, text="File a ticket")
    command, *words = [*shell.COMMAND, "mcp", "--members", "find,file"]
    server = StdioServerParameters(command=command, args=words, env=os.environ)
    async with Client(stdio_client(server)) as mcp:
        find, file = (await mcp.list_tools()).tools
        assert (find.name, find.annotations.read_only_hint) == ("find", True)
        assert (file.annotations.read_only_hint, file.annotations.destructive_hint) == (False, True)
        assert (file.description.startswith("File a ticket."), file.input_schema["required"]) == (
            True,
            list(DOOR),
        )
        record = find.output_schema["properties"]["data"]["properties"]["results"]["items"]
        assert list(record["properties"]) == ["title", "team"]
        found = (await mcp.call_tool("find", {"team": "Security"})).structured_content
        assert found["data"]["results"] == desk.found(
            "title", "team", team="Security", state="open"
        )
        assert (await mcp.call_tool("file", DOOR)).structured_content["data"]["results"][0][
            "id"
        ] == 32
        assert (await mcp.call_tool("find", {"url": site.url("/tickets/new")})).is_error
        assert (await mcp.call_tool("call", {"request": site.request("/tickets/3")})).is_error
    assert len(desk.filed) == 2


async def test_a_toolset_has_a_typed_function_for_each_member(engine, site):
    desk = Desk(site)
    examples = desk.found("title", team="Billing")[:2]
    request = site.request(
        "/tickets?t=11", name="find", args={"from": "Billing"}, examples=examples
    )
    records(await engine.call(request))
    (find,) = Toolset(engine, members=["find"]).functions()
    assert list(inspect.signature(find).parameters) == ["from_", "url", "max_results"]
    assert "Field work" in str(Tool(find).function_schema.json_schema)
    assert (await find(from_="Security"))["data"]["results"] == desk.found("title", team="Security")
    both = Toolset(engine, tools="snap", members="find")
    assert [tool["name"] for tool in both.anthropic()] == ["browser_snap", "find"]
    assert (await both.run("find", '{"from": "Sales"}'))["reason"] == "invalid_request"
    for members, said in (
        (["nobody"], "no member"),
        (["查找"], "name of a tool"),
        ([], "No member"),
    ):
        with pytest.raises(tabwright.CommandError, match=said):
            Toolset(engine, members=members)
