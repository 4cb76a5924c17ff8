"""The hosts that vmem can be installed in."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from vmem.config.paths import Paths
from vmem.errors import VmemError
from vmem.hosts import claude_code, installer, opencode
from vmem.hosts.installer import Entry, Launch, Setup
from vmem.problems import Problems

_UPGRADE_AREA = "Plugin upgrade"


def _mcp_client(name: str, file: str, options: list[str], launch: Launch) -> Setup:
    program, *words = launch.command
    server: dict[str, Any] = {"command": program, "args": [*words, "mcp", "--host", name, *options]}
    if os.environ.get("VMEM_HOME"):  # An editor started from the desktop never sees the shell's variables.
        server["env"] = {"VMEM_HOME": str(Paths.locate().data)}
    return Setup(entries=[Entry(Path.home() / file, "mcpServers", "vmem", server)])


HOSTS: dict[str, Callable[[Launch], Setup]] = {
    "opencode": opencode.setup,
    "claude-code": claude_code.setup,
    "cursor": partial(_mcp_client, "cursor", ".cursor/mcp.json", ["--folder", "${workspaceFolder}"]),
    "windsurf": partial(_mcp_client, "windsurf", ".codeium/windsurf/mcp_config.json", ["--ask-folder"]),
    "continue": partial(_mcp_client, "continue", ".continue/mcpServers/vmem.json", []),
}
_PLUGIN_FOLDERS = {"opencode": opencode.plugin_folder, "claude-code": claude_code.plugin_folder}


def refresh_plugin(host: str) -> None:
    """After an upgrade, the server that an older plugin starts brings that plugin up to date."""
    if host not in _PLUGIN_FOLDERS:
        return
    problems = Problems(Paths.locate())
    try:
        installer.refresh(HOSTS[host], _PLUGIN_FOLDERS[host]())
    except VmemError as error:
        problems.report(_UPGRADE_AREA, f"{error} Run `vmem install {host}`.")
    else:
        problems.clear(_UPGRADE_AREA)
