"""The tools over MCP, on the official SDK."""

import json
import os
import warnings
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.runner import serve_loop
from mcp.server.stdio import stdio_server

from vmem.config.sources import find_project_file
from vmem.errors import InvalidInputError, VmemError
from vmem.scopes.places import identify
from vmem.servers.calls import Operation, Request
from vmem.servers.service import Service
from vmem.servers.tools import TOOLS, for_model
from vmem.servers.turns import GUIDE_WITHOUT_HOOKS

HOOK_TOOL = "hook"
_FOLDER = {"type": "string", "description": "Absolute path of the open project"}
# Some clients never show the model a server's instructions.
_RECALL_FIRST = "Call this at the start of each task, for the user's rules and earlier decisions. "
_ROOTS_SECONDS = 10


class McpTools:
    def __init__(
        self,
        service: Service,
        *,
        project: Literal["server", "agent", "roots", "roots or server"] = "server",
        has_hooks: bool = False,
        hook: Callable[[bytes], str] | None = None,
    ) -> None:
        """`project` says who names it: the server's folder, the agent in each call, or the client's roots.

        `hook` answers a host's own events through a tool that is not listed, so no model is offered it.
        """
        self._service = service
        self._project = project
        self._has_hooks = has_hooks
        self._hook = hook

    def server(self) -> Server[Any]:
        return Server(
            "vmem",
            version=version("vmem-tui"),
            # A host with hooks gets its guide with its first notes.
            instructions=None if self._has_hooks else GUIDE_WITHOUT_HOOKS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )

    def serve_stdio(self, on_ready: Callable[[], None], *, handshake_only: bool = False) -> None:
        # A desktop client starts one server, from a folder of its own, for all of its projects.
        if self._project == "server" and not (
            self._service.folder or self._has_hooks or _is_project(Path.cwd())
        ):
            self._project = "roots" if _holds_no_project(Path.cwd()) else "roots or server"

        async def serve() -> None:
            server = self.server()
            async with stdio_server() as (incoming, outgoing):
                on_ready()
                if handshake_only:
                    await serve_loop(server, incoming, outgoing, lifespan_state=None)
                else:
                    await server.run(incoming, outgoing, server.create_initialization_options())

        anyio.run(serve)

    async def _list_tools(self, _context: ServerRequestContext[Any], _page: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[self._described(tool) for tool in TOOLS])

    async def _call_tool(
        self, context: ServerRequestContext[Any], asked: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = dict(asked.arguments or {})
        try:
            if self._hook and asked.name == HOOK_TOOL:
                self._service.host_session = str(arguments.get("session_id") or "")
                work = partial(self._hook, json.dumps(arguments).encode())
            else:
                session = dict(context.meta or {}).get("sessionId") or self._service.host_session
                folder = await self._folder(context, arguments)
                work = partial(self._answer, asked.name, Request(arguments, folder, str(session or "")))
            text, failed = await anyio.to_thread.run_sync(work, abandon_on_cancel=True), False
        except VmemError as error:
            text, failed = for_model({"error": str(error)}), True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    def _answer(self, name: str, request: Request) -> str:
        if name not in (tool.name for tool in TOOLS):
            raise InvalidInputError(f"There is no tool named {name!r}.")
        return for_model(self._service.call(name, request))

    async def _folder(self, context: ServerRequestContext[Any], arguments: dict[str, Any]) -> str | None:
        if self._project == "server":
            return context.request.query_params.get("folder") if context.request else None
        if self._project == "roots or server":
            return await _first_root(context) or None
        given = str(arguments.pop("folder", None) or "")
        folder = (self._project == "roots" and await _first_root(context)) or given
        if not Path(folder).is_absolute():
            raise InvalidInputError("Give folder, the absolute path of the open project.")
        return folder

    def _described(self, tool: Operation) -> types.Tool:
        schema = tool.schema()
        if self._project in ("agent", "roots"):
            schema["properties"]["folder"] = _FOLDER
        if self._project == "agent":
            schema["required"].append("folder")
        hints = types.ToolAnnotations(
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect == "changes",
            open_world_hint=False,
        )
        advice = _RECALL_FIRST if tool.name == "memory_recall" and not self._has_hooks else ""
        return types.Tool(
            name=tool.name, description=advice + tool.description, input_schema=schema, annotations=hints
        )


def _is_project(folder: Path) -> bool:
    return folder != Path.home() and bool(identify(str(folder)).is_repository or find_project_file(folder))


def _holds_no_project(folder: Path) -> bool:
    """Check for the home folder or one above it, and for a folder of programs or of their data."""
    home = Path.home().resolve()
    if folder.is_relative_to(home) and folder != home:
        return (first := folder.relative_to(home).parts[0]) == "AppData" or first.startswith(".")
    is_programs = any(
        part.startswith(("Program Files", "Windows")) or part.endswith(".app") for part in folder.parts
    )
    return home.is_relative_to(folder) or is_programs or not os.access(folder, os.W_OK)


async def _first_root(context: ServerRequestContext[Any]) -> str:
    """Return the first folder that the client has open, or nothing if it does not say."""
    from urllib.request import url2pathname

    if not context.session.check_client_capability(types.ClientCapabilities(roots=types.RootsCapability())):
        return ""
    try:
        with anyio.fail_after(_ROOTS_SECONDS), warnings.catch_warnings(action="ignore"):
            roots = (await context.session.list_roots()).roots  # Deprecated, but all that such a client has.
    except (MCPError, TimeoutError, ValueError):
        return ""
    return url2pathname(urlsplit(str(roots[0].uri)).path) if roots else ""
