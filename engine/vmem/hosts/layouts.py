"""The files and entries that put vmem into each kind of host."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from importlib.metadata import version
from importlib.resources import files
from math import ceil
from pathlib import Path
from typing import Any

from vmem.config.keys import KEYS
from vmem.hosts import codex_trust, opencode, pi
from vmem.hosts.events import Moment, Use
from vmem.hosts.installer import Entry, Launch, Setup, as_json
from vmem.hosts.table import Hooks, Host, Layout
from vmem.hosts.toml_tables import Table
from vmem.servers.slash import slash_commands

_DESCRIPTION = "Long-term memory that you can see and correct"
_PARENT = "HOOK_PARENT=$PPID"  # By this, a hook finds the server that its own host started.
_COMMAND_SECONDS = 90
# For a prompt that may be a command. It is also how long a vmem that hangs can delay such a host.
_TYPED_COMMAND_SECONDS = 30
_FOLDER_VARIABLES = ("VMEM_HOME", *(f"XDG_{kind}_HOME" for kind in ("CONFIG", "DATA", "STATE", "CACHE")))
_USES: dict[Moment, tuple[Use, ...]] = {
    "before_tool": ("shell", "own"),
    "after_tool": ("read", "edit", "shell"),
    "tool_failed": ("shell",),
}


def plan(host: Host, launch: Launch) -> Setup:
    return _LAYOUTS[host.layout](host, launch)


def _claude_code(host: Host, launch: Launch) -> Setup:
    """Make a plugin in the skills folder, where it loads by itself, so that no setting is touched."""
    loaded = {"alwaysLoad": True}  # Otherwise the model must search for the tools before it can know of them.
    own = {
        ".claude-plugin/plugin.json": as_json(_manifest()),
        ".mcp.json": as_json({"mcpServers": {"memory": _server(host, launch) | loaded}}),
        "hooks/hooks.json": _hooks_file(host, launch),
        "skills/recall/SKILL.md": (files("vmem.hosts") / "recall_skill.md").read_text("utf-8"),
        **_markdown_commands("commands/{}.md"),
    }
    folder = host.home() / "skills/vmem"
    return Setup(folder, {folder / name: text for name, text in own.items()})


def _extension(host: Host, launch: Launch) -> Setup:
    """Make an extension for Gemini CLI, or for Qwen Code, which began as its fork."""
    manifest = _manifest() | {"mcpServers": {"vmem": _server(host, launch)}}
    own = {f"{host.name}-extension.json": as_json(manifest), "hooks/hooks.json": _hooks_file(host, launch)}
    if host.layout == "qwen":
        own |= _markdown_commands("commands/{}.md")
    else:
        for name, command in slash_commands().items():
            description = json.dumps(command.description, ensure_ascii=False)
            own[f"commands/{name}.toml"] = f'description = {description}\nprompt = "/{name} {{{{args}}}}"\n'
    folder = host.home() / "extensions/vmem"
    return Setup(folder, {folder / name: text for name, text in own.items()})


def _codex(host: Host, launch: Launch) -> Setup:
    """Add entries to Codex's two files. An upgrade leaves them, or Codex would ask for trust again."""
    hooks = [
        Entry(host.home() / codex_trust.HOOKS, f"hooks.{event}", None, group, codex_trust.MARK)
        for event, group in _groups(host, launch).items()
    ]
    # Codex gives a server only the variables that are named here.
    names = [*_FOLDER_VARIABLES, "XDG_RUNTIME_DIR", "CODEX_HOME", "VMEM_DATABASE_URL"]
    names += sorted(key.variable for key in KEYS.values())
    server = _server(host, launch) | {"env_vars": names, "default_tools_approval_mode": "approve"}
    table = Table(host.home() / codex_trust.SETTINGS, ("mcp_servers", "vmem"), server)
    trust = codex_trust.Trust(
        host.home(), {entry.section.removeprefix("hooks."): entry.value for entry in hooks}
    )
    return Setup(entries=[*hooks, table, trust])


def _copilot(host: Host, launch: Launch) -> Setup:
    assert host.hooks
    program, *words = _hook_command(host, launch)
    handlers = {
        event: [
            {
                "type": "command",
                "exec": program,
                "args": [*words, "--event", event],
                "timeoutSec": _timeout(host.hooks, moment, launch),
            }
        ]
        for event, moment in host.hooks.events.items()
    }
    own = {"hooks/vmem.json": as_json({"version": 1, "hooks": handlers})}
    own |= _markdown_commands("skills/{}/SKILL.md")
    server = {"type": "local", **_server(host, launch), "tools": ["*"]}
    return Setup(
        host.home() / "vmem",
        {host.home() / name: text for name, text in own.items()},
        [Entry(host.home() / "mcp-config.json", "mcpServers", "vmem", server)],
    )


def _tools(host: Host, launch: Launch) -> Setup:
    server = _server(host, launch)
    # An editor started from the desktop never sees the shell's variables.
    if folders := {name: os.environ[name] for name in _FOLDER_VARIABLES if os.environ.get(name)}:
        server["env"] = {name: str(Path(value).expanduser().absolute()) for name, value in folders.items()}
    return Setup(entries=[Entry(host.home() / host.server_file, "mcpServers", "vmem", server)])


def _manifest() -> dict[str, Any]:
    return {"name": "vmem", "version": version("vmem-tui"), "description": _DESCRIPTION}


def _server(host: Host, launch: Launch) -> dict[str, Any]:
    program, *words = launch.command
    return {"command": program, "args": [*words, "mcp", "--host", host.name, *host.server_options]}


def _markdown_commands(path: str) -> dict[str, str]:
    """Return the slash commands' files. They are the person's, so the model is not offered them."""
    head = "---\nname: {}\ndisable-model-invocation: true\n"
    return {
        path.format(name): command.markdown.replace("---\n", head.format(name), 1)
        for name, command in slash_commands().items()
    }


def _hooks_file(host: Host, launch: Launch) -> str:
    return as_json({"hooks": {event: [group] for event, group in _groups(host, launch).items()}})


def _groups(host: Host, launch: Launch) -> dict[str, dict[str, Any]]:
    """Return each event's hook, in Claude Code's format."""
    hooks = host.hooks
    assert hooks
    groups = {}
    for event, moment in hooks.events.items():
        handler = {
            "type": "command",
            **_process(host, launch, moment),
            "timeout": _timeout(hooks, moment, launch),
        }
        if host.layout == "gemini":
            handler |= {"name": "vmem", "timeout": _timeout(hooks, moment, launch) * 1000}
        if host.layout == "codex" and moment not in ("turn_end", "session_end"):
            handler["additionalContextLimit"] = hooks.max_characters  # In units of four bytes.
        tools = "|".join(name for name, use in hooks.tools.items() if use in _USES.get(moment, ()))
        matcher = "^(vmem[:.])?memory-" if moment == "slash" else tools and f"^({tools})$"
        groups[event] = ({"matcher": matcher} if matcher else {}) | {"hooks": [handler]}
    return groups


def _hook_command(host: Host, launch: Launch) -> list[str]:
    return [*launch.command, "hook", "--host", host.name, "--deadline", str(launch.deadline)]


def _process(host: Host, launch: Launch, moment: Moment) -> dict[str, Any]:
    """Start the hook so that no failure blocks the agent, as some exit codes would.

    Hosts only warn of exit code 1, so the person hears of a missing vmem once, as a session starts.
    """
    words, status = _hook_command(host, launch), int(moment in ("start", "greeting"))
    if host.layout == "claude-code":  # With `args`, it does not start the user's shell.
        shell = [] if sys.platform == "win32" else ["/bin/sh", "-c", f'{_PARENT} "$0" "$@" || exit {status}']
        program, *arguments = *shell, *words
        return {"command": program, "args": arguments}
    if sys.platform != "win32":
        return {"command": f"{_PARENT} {shlex.join(words)} || exit {status}"}
    if host.layout == "gemini":  # Its shell is PowerShell.
        program = words[0].replace("'", "''")
        return {"command": f"& '{program}' {' '.join(words[1:])}; exit 0"}
    return {"command": f"{subprocess.list2cmdline(words)} || exit {status}"}


def _timeout(hooks: Hooks, moment: Moment, launch: Launch) -> int:
    least = _TYPED_COMMAND_SECONDS if moment == "prompt" and hooks.typed_command else 0
    return _COMMAND_SECONDS if moment == "slash" else max(ceil(launch.deadline) + 1, least)


_LAYOUTS: dict[Layout, Callable[[Host, Launch], Setup]] = {
    "opencode": lambda _host, launch: opencode.setup(launch),
    "claude-code": _claude_code,
    "codex": _codex,
    "pi": lambda _host, launch: pi.setup(launch),
    "gemini": _extension,
    "qwen": _extension,
    "copilot": _copilot,
    "tools": _tools,
}
