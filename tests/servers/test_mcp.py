import json
import os
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters, types

from tests.servers.processes import VMEM, processes_using, wait_for
from vmem import Selection
from vmem.servers.mcp_server import McpTools
from vmem.servers.tools import TOOLS


async def reply(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    document = json.loads(result.content[0].text)
    assert result.is_error == ("error" in document)
    return document


async def test_the_sdks_client_saves_and_recalls_over_stdio_in_any_locale(engine, home):
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    async with Client(StdioServerParameters(command=VMEM[0], args=[*VMEM[1:], "mcp"], env=env)) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == [tool.name for tool in TOOLS]
        saved = await reply(client, "memory_save", content="Đăng nhập 部署 ✓")
        found = await reply(client, "memory_recall", query="部署")
    assert [(memory["id"], memory["text"]) for memory in found["memories"]] == [
        (saved["id"], "Đăng nhập 部署 ✓")
    ]
    assert engine.catalog.get(saved["id"]).scope == engine.scopes.find().name
    wait_for(lambda: not processes_using(home))


async def test_only_the_six_tools_can_be_called_and_failures_name_their_cause(service):
    async with Client(McpTools(service).server()) as client:
        for name in ("command", "context", "hook"):
            assert "no tool" in (await reply(client, name))["error"]
        assert "No memory has the id" in (await reply(client, "memory_get", ids=["abcdef12"]))["error"]


async def test_a_client_that_starts_outside_the_project_must_name_it(service, tmp_path):
    async with Client(McpTools(service, project="agent").server()) as client:
        assert "folder" in (await client.list_tools()).tools[0].input_schema["required"]
        assert "absolute path" in (await reply(client, "memory_save", content="Use pnpm"))["error"]
        await reply(client, "memory_save", content="Use pnpm", folder=str(Path.cwd()))
        assert (await reply(client, "memory_list", folder=str(Path.cwd())))["total"] == 1
        assert (await reply(client, "memory_list", folder=str(tmp_path / "home")))["total"] == 0


@pytest.mark.parametrize("has_hooks", [True, False])
async def test_tools_are_annotated_and_a_host_without_hooks_is_told_to_recall_first(service, has_hooks):
    async with Client(McpTools(service, has_hooks=has_hooks).server()) as client:
        tools = {tool.name.removeprefix("memory_"): tool for tool in (await client.list_tools()).tools}
        told = (client.instructions or "", tools["recall"].description)
    assert ["start of each task" in text for text in told] == [not has_hooks] * 2
    assert "by themselves" not in told[0]
    assert {name for name in tools if tools[name].annotations.read_only_hint} == {"recall", "get", "list"}
    assert {name for name in tools if tools[name].annotations.destructive_hint} == {"edit", "forget"}


async def test_a_call_that_names_its_session_obeys_that_sessions_pause(service, engine):
    engine.pauses.pause(session="s")
    async with Client(McpTools(service).server()) as client:
        assert (await client.call_tool("memory_list", {}, meta={"sessionId": "s"})).is_error
        assert not (await client.call_tool("memory_list", {}, meta={"sessionId": "t"})).is_error


async def test_the_clients_roots_stand_in_for_a_folder_variable_that_was_not_expanded(engine, tmp_path):
    async def roots(_context):
        return types.ListRootsResult(roots=[types.Root(uri=project.as_uri())])

    (project := tmp_path / "my 项目").mkdir()
    arguments = [*VMEM[1:], "mcp", "--host", "cursor", "--folder", "${workspaceFolder}"]
    server = StdioServerParameters(command=VMEM[0], args=arguments, env=dict(os.environ))
    async with Client(server, list_roots_callback=roots, mode="legacy") as client:
        await reply(client, "memory_save", content="Use pnpm")
    async with Client(server) as client:
        assert "Give folder" in (await reply(client, "memory_list"))["error"]
        assert (await reply(client, "memory_list", folder=str(project)))["total"] == 1
    assert [memory.scope for memory in engine.catalog.list(Selection())] == [project.name]


@pytest.mark.parametrize("started_in", ["home", "home/.local/share/client"])
async def test_a_server_outside_any_project_takes_the_clients_roots_or_asks(engine, tmp_path, started_in):
    async def roots(_context):
        return types.ListRootsResult(roots=[types.Root(uri=(tmp_path / "project").as_uri())])

    (folder := tmp_path / started_in).mkdir(parents=True, exist_ok=True)
    server = StdioServerParameters(command=VMEM[0], args=[*VMEM[1:], "mcp"], env=dict(os.environ), cwd=folder)
    async with Client(server, list_roots_callback=roots, mode="legacy") as client:
        assert (await reply(client, "memory_save", content="Use pnpm"))["scope"] == "project"
    async with Client(server) as client:
        assert "Give folder" in (await reply(client, "memory_list"))["error"]
