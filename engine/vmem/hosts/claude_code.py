"""The Claude Code plugin. A plugin in the skills folder loads by itself, so no setting is touched."""

import os
from importlib.metadata import version
from importlib.resources import files
from math import ceil
from pathlib import Path
from typing import Any

from vmem.hosts.installer import Launch, Setup, as_json
from vmem.servers.slash import slash_commands

_COMMAND_SECONDS = 90


def plugin_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "skills", "vmem")


def setup(launch: Launch) -> Setup:
    folder = plugin_folder()
    program, *words = launch.command
    deadline = ["--deadline", str(launch.deadline)]
    server = {"command": program, "args": [*words, "mcp", "--host", "claude-code", *deadline]}
    loaded = {"alwaysLoad": True}  # Otherwise the model must search for the tools before it can know of them.
    plugin = {
        "name": "vmem",
        "version": version("vmem-tui"),
        "description": "Long-term memory that you can see and correct",
    }
    own = {
        ".claude-plugin/plugin.json": as_json(plugin),
        ".mcp.json": as_json({"mcpServers": {"memory": server | loaded}}),
        "hooks/hooks.json": as_json({"hooks": _hooks(launch)}),
        "skills/recall/SKILL.md": (files("vmem.hosts") / "recall_skill.md").read_text("utf-8"),
    }
    for command in slash_commands().values():
        # The commands are the person's: the model is not offered them.
        head = f"---\nname: {command.name}\ndisable-model-invocation: true\n"
        markdown = command.markdown.replace("---\n", head, 1)
        own[f"commands/{command.name}.md"] = markdown
    return Setup(folder, {folder / name: text for name, text in own.items()})


def _hooks(launch: Launch) -> dict[str, Any]:
    program, *words = launch.command
    timeout = ceil(launch.deadline) + 1
    # With `args`, no shell is involved.
    process = {
        "type": "command",
        "command": program,
        "args": [*words, "hook", "--deadline", str(launch.deadline)],
    }
    # The MCP server has the model loaded already. At the start of a session it is not connected yet.
    running_server = {
        "type": "mcp_tool",
        "server": "plugin:vmem:memory",
        "tool": "hook",
        "timeout": timeout,
    }

    def passing(*fields: str) -> dict[str, Any]:
        given = {
            field.rpartition(".")[2]: f"${{{field}}}" for field in ("hook_event_name", "session_id", *fields)
        }
        return running_server | {"input": given}

    return {
        "SessionStart": [{"hooks": [process | {"timeout": timeout}]}],
        "UserPromptSubmit": [{"hooks": [passing("prompt")]}],
        "PostToolUse": [{"matcher": "Read|Edit|MultiEdit|Write", "hooks": [passing("tool_input.file_path")]}],
        "Stop": [{"hooks": [passing("transcript_path")]}],
        "SessionEnd": [{"hooks": [process | {"timeout": timeout}]}],
        "UserPromptExpansion": [
            {"matcher": "^(vmem:)?memory-", "hooks": [process | {"timeout": _COMMAND_SECONDS}]}
        ],
        "PreCompact": [{"hooks": [process | {"timeout": timeout}]}],
    }
