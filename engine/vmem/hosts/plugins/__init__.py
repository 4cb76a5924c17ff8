"""The JavaScript that runs inside a host. Each host's folder is installed together with `client`."""

from importlib.resources import files

from vmem.hosts.installer import Launch, as_json
from vmem.servers.slash import slash_commands
from vmem.servers.tools import TOOLS


def plugin_files(host: str, launch: Launch) -> dict[str, str]:
    """Return the text of each of the plugin's files, by name."""
    commands = [{"name": c.name, "description": c.description} for c in slash_commands().values()]
    manifest = {
        "host": host,
        "command": launch.command,
        "deadline": launch.deadline,
        "tools": [{"name": t.name, "description": t.description, "schema": t.schema()} for t in TOOLS],
        # Of opencode's two halves, only the TUI has the terminal.
        "commands": [command for command in commands if command["name"] != "memory-tui"],
        "terminalCommands": [command for command in commands if command["name"] == "memory-tui"],
    }
    sources = (file for folder in ("client", host) for file in (files(__name__) / folder).iterdir())
    return {file.name: file.read_text("utf-8") for file in sources} | {"manifest.json": as_json(manifest)}
