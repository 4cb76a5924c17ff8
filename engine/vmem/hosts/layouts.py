"""The parts that hosts' installations share: hook lines, the server's entry, commands and plugins' files."""

import json
import re
import shlex
import sys
from collections.abc import Mapping
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vmem.ports.hosts import Hooks, Host, Launch, Moment, Setup, Use

if TYPE_CHECKING:
    from vmem.servers.slash import SlashCommand

TYPED_COMMAND = r"(?P<name>memory-[a-z]+)(?:\s+(?P<text>.*))?"
_DESCRIPTION = "Long-term memory that you can see and correct"
_PARENT = "HOOK_PARENT=$PPID"  # By this, a hook finds the server that its own host started.
_COMMAND_SECONDS = 90
# For a prompt that may be a command. It is also how long a vmem that hangs can delay such a host.
_TYPED_COMMAND_SECONDS = 30
FOLDER_VARIABLES = ("VMEM_HOME", *(f"XDG_{kind}_HOME" for kind in ("CONFIG", "DATA", "STATE", "CACHE")))
_USES: dict[Moment, tuple[Use, ...]] = {
    "before_tool": ("shell", "own"),
    "after_tool": ("read", "edit", "shell"),
    "tool_failed": ("shell",),
}


def own_folder(folder: Path, files: Mapping[str, object]) -> Setup:
    """Return the setup that is one folder of files. What is not text is written as JSON."""
    texts = {folder / name: held if isinstance(held, str) else as_json(held) for name, held in files.items()}
    return Setup(folder, texts)


def extension(
    host: Host, launch: Launch, groups: Mapping[str, Any], command_files: Mapping[str, str]
) -> Setup:
    """Make an extension for Gemini CLI, or for Qwen Code, which began as its fork."""
    described = manifest() | {"mcpServers": {"vmem": server(host, launch)}}
    own = {f"{host.name}-extension.json": described, "hooks/hooks.json": hooks_file(groups), **command_files}
    return own_folder(host.home() / "extensions/vmem", own)


def plugin_files(host: Host, launch: Launch) -> dict[str, object]:
    """Return the JavaScript that runs inside a host: its folder in plugins/, together with `client`."""
    from vmem.servers.tools import TOOLS

    listed = [{"name": command.name, "description": command.description} for command in commands().values()]
    described = {
        "host": host.name,
        "command": launch.command,
        "deadline": launch.deadline,
        "tools": [{"name": t.name, "description": t.description, "schema": t.schema()} for t in TOOLS],
        # Of opencode's two halves, only the TUI has the terminal.
        "commands": [command for command in listed if command["name"] != "memory-tui"],
        "terminalCommands": [command for command in listed if command["name"] == "memory-tui"],
    }
    folders = (Path(__file__).parent / "plugins" / name for name in ("client", host.name))
    sources = {file.name: file.read_text("utf-8") for folder in folders for file in folder.iterdir()}
    return {**sources, "manifest.json": described}


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def manifest() -> dict[str, Any]:
    from importlib.metadata import version

    return {"name": "vmem", "version": version("vmem-tui"), "description": _DESCRIPTION}


def server(host: Host, launch: Launch) -> dict[str, Any]:
    program, *words = launch.command
    return {"command": program, "args": [*words, "mcp", "--host", host.name, *host.server_options]}


def commands() -> "dict[str, SlashCommand]":
    from vmem.servers.slash import slash_commands

    return slash_commands()


def markdown_commands(path: str) -> dict[str, str]:
    """Return the slash commands' files. They are the person's, so the model is not offered them."""
    head = "---\nname: {}\ndisable-model-invocation: true\n"
    return {
        path.format(name): command.markdown.replace("---\n", head.format(name), 1)
        for name, command in commands().items()
    }


def hooks_file(groups: Mapping[str, Any]) -> dict[str, Any]:
    return {"hooks": {event: [group] for event, group in groups.items()}}


def hook_groups(host: Host, launch: Launch, *, in_shell: bool = True) -> dict[str, dict[str, Any]]:
    """Return each event's hook in Claude Code's format, as a line for a shell or as a program and `args`."""
    hooks = host.hooks
    assert hooks
    groups = {}
    for event, moment in hooks.events.items():
        process = _process(hook_command(host, launch), int(moment in ("start", "greeting")), in_shell)
        handler = {"type": "command", **process, "timeout": timeout(hooks, moment, launch)}
        tools = "|".join(name for name, use in hooks.tools.items() if use in _USES.get(moment, ()))
        matcher = "^(vmem[:.])?memory-" if moment == "slash" else tools and f"^({tools})$"
        groups[event] = ({"matcher": matcher} if matcher else {}) | {"hooks": [handler]}
    return groups


def hook_command(host: Host, launch: Launch) -> list[str]:
    return [
        *(launch.hook_client or launch.command),
        "hook",
        "--host",
        host.name,
        "--deadline",
        str(launch.deadline),
    ]


def _process(words: list[str], status: int, in_shell: bool) -> dict[str, Any]:
    """Start the hook so that a failure exits with `status`, since some exit codes would block the agent.

    Hosts only warn of exit code 1, so the person hears of a missing vmem once, as a session starts.
    """
    if not in_shell:
        shell = [] if sys.platform == "win32" else ["/bin/sh", "-c", f'{_PARENT} "$0" "$@" || exit {status}']
        program, *arguments = *shell, *words
        return {"command": program, "args": arguments}
    if sys.platform == "win32":
        return {"command": powershell_line(words, status)}
    return {"command": f"{_PARENT} {shlex.join(words)} || exit {status}"}


def powershell_line(words: list[str], status: int) -> str:
    """Return a line for any PowerShell. The one that comes with Windows has no `||`."""
    # PowerShell takes typographic apostrophes for quotes too.
    quoted = (
        word if re.fullmatch(r"[\w.-]+", word) else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
        for word in words
    )
    return f"try {{ & {' '.join(quoted)}; if ($?) {{ exit 0 }} }} catch {{}}; exit {status}"


def timeout(hooks: Hooks, moment: Moment, launch: Launch) -> int:
    least = _TYPED_COMMAND_SECONDS if moment == "prompt" and hooks.typed_command else 0
    return _COMMAND_SECONDS if moment == "slash" else max(ceil(launch.deadline) + 1, least)
