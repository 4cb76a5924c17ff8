"""The tools over MCP, on the official SDK."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from vmem.errors import InvalidInputError, VmemError
from vmem.servers.calls import Operation, Request
from vmem.servers.replies import for_model
from vmem.servers.service import Service
from vmem.servers.tools import TOOLS
from vmem.servers.turns import GUIDE

HOOK_TOOL = "hook"
_FOLDER = {"type": "string", "description": "Absolute path of the open project"}


class McpTools:
    def __init__(
        self,
        service: Service,
        *,
        ask_folder: bool = False,
        hook: Callable[[Mapping[str, Any]], str] | None = None,
    ) -> None:
        """`ask_folder` is for a client that starts its servers outside the project and never names it.

        `hook` answers a host's own events through a tool that is not listed, so no model is offered it.
        """
        self._service = service
        self._ask_folder = ask_folder
        self._hook = hook
        self._session: str | None = None

    def server(self) -> Server[Any]:
        return Server(
            "vmem",
            version=version("vmem-tui"),
            instructions=None if self._hook else GUIDE,  # A host with hooks gets it with its first notes.
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )

    def serve_stdio(self) -> None:
        async def serve() -> None:
            server = self.server()
            async with stdio_server() as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())

        anyio.run(serve)

    async def _list_tools(self, _context: ServerRequestContext[Any], _page: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[self._described(tool) for tool in TOOLS])

    async def _call_tool(
        self, context: ServerRequestContext[Any], asked: types.CallToolRequestParams
    ) -> types.CallToolResult:
        folder = context.request.query_params.get("folder") if context.request else None
        work = partial(self._answer, asked.name, dict(asked.arguments or {}), folder)
        try:
            text, failed = await anyio.to_thread.run_sync(work, abandon_on_cancel=True), False
        except VmemError as error:
            text, failed = for_model({"error": str(error)}), True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    def _answer(self, name: str, arguments: dict[str, Any], folder: str | None) -> str:
        if self._hook and name == HOOK_TOOL:
            # Tool calls name no session, so they are taken to belong to that of the latest prompt.
            self._session = str(arguments.get("session_id") or "")
            return self._hook(arguments)
        if name not in (tool.name for tool in TOOLS):
            raise InvalidInputError(f"There is no tool named {name!r}.")
        if self._ask_folder:
            folder = str(arguments.pop("folder", ""))
            if not Path(folder).is_absolute():
                raise InvalidInputError("Give folder, the absolute path of the open project.")
        return for_model(self._service.call(name, Request(arguments, folder, self._session)))

    def _described(self, tool: Operation) -> types.Tool:
        schema = tool.schema()
        if self._ask_folder:
            schema["properties"]["folder"] = _FOLDER
            schema["required"].append("folder")
        hints = types.ToolAnnotations(read_only_hint=True) if tool.read_only else None
        return types.Tool(
            name=tool.name, description=tool.description, input_schema=schema, annotations=hints
        )
