"""The hosts that have no hooks, and so get only the tools, through an entry in their list of MCP servers."""

import os
from pathlib import Path

from vmem.hosts import layouts
from vmem.hosts.user_files import JsonEntry, read_json
from vmem.learning.transcripts.rows import text_at
from vmem.ports.hosts import Host, Launch, Setup


class ToolsOnly(Host):
    server_file: str
    """Its list of MCP servers, from its folder."""

    def setup(self, launch: Launch) -> Setup:
        server = layouts.server(self, launch)
        # An editor started from the desktop never sees the shell's variables.
        if folders := {name: os.environ[name] for name in layouts.FOLDER_VARIABLES if os.environ.get(name)}:
            server["env"] = {
                name: str(Path(value).expanduser().absolute()) for name, value in folders.items()
            }
        return Setup(edits=[JsonEntry(self.home() / self.server_file, ("mcpServers",), "vmem", server)])

    def started_programs(self) -> list[str]:
        return [text_at(read_json(self.home() / self.server_file), "mcpServers.vmem.command")]


class Cursor(ToolsOnly):
    name = "cursor"
    title = "Cursor"
    program = "cursor"
    folder = ".cursor"
    server_file = "mcp.json"
    server_options = ("--folder", "${workspaceFolder}")


class Windsurf(ToolsOnly):
    name = "windsurf"
    title = "Windsurf"
    program = "windsurf"
    folder = ".codeium/windsurf"
    server_file = "mcp_config.json"
    server_options = ("--ask-folder",)


class Devin(Windsurf):
    name = "devin"
    title = "Devin Desktop"
    program = "devin"
    folder = ".config/devin"
    moved_by = ("APPDATA", "devin")


class Continue(ToolsOnly):
    name = "continue"
    title = "Continue"
    program = "cn"
    folder = ".continue"
    server_file = "mcpServers/vmem.json"
