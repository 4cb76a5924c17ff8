"""The table of hosts: where each keeps its files, which events it fires, and how it words them."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from vmem.errors import Message
from vmem.hosts import conversations
from vmem.hosts.events import Event, Fields, Moment, Use

Layout = Literal["claude-code", "codex", "copilot", "gemini", "opencode", "pi", "qwen", "tools"]
_RESTART = Message("Restart it to begin.")


class Hooks(Struct, frozen=True):
    """How a host's hooks behave. The defaults are Claude Code's conventions, which most hosts follow."""

    events: Mapping[str, Moment]
    tools: Mapping[str, Use]
    fields: Fields = field(default_factory=Fields)
    max_characters: int | None = None
    project_variable: str | None = "CLAUDE_PROJECT_DIR"
    """Names the project that the session began in, while `cwd` follows the agent's shell."""
    failure: re.Pattern[str] | None = None
    """Marks a failed command's output, where a failure has no event of its own."""
    typed_command: re.Pattern[str] | None = None
    """Finds one of vmem's commands in a prompt, where a command has no event of its own."""
    starts_late: bool = False
    """No event can carry a subagent's first block, or that after compaction, so the next tool result does."""
    replies: Literal["claude-code", "gemini", "copilot"] = "claude-code"
    complete: Callable[[Event], Event] = lambda event: event
    """Adds what only the transcript tells."""


class Host(Struct, frozen=True):
    name: str
    title: str
    program: str
    folder: str
    """The host's own folder, from the user's home."""
    layout: Layout
    """Which files vmem writes there. See layouts.py."""
    moved_by: tuple[str, str] | None = None
    """A variable that moves the folder, and the folder's path from the variable's value."""
    hooks: Hooks | None = None
    next_step: Message = _RESTART
    server_file: str = ""
    """For a host with tools alone: its list of MCP servers, and the options that vmem's needs there."""
    server_options: tuple[str, ...] = ()

    @property
    def gets_notes(self) -> bool:
        return self.layout != "tools"

    def home(self) -> Path:
        if self.moved_by and (moved := os.environ.get(self.moved_by[0])):
            return Path(moved, self.moved_by[1]).expanduser()
        return Path.home() / self.folder


_COMMAND = r"(?P<name>memory-[a-z]+)(?:\s+(?P<text>.*))?"

_CLAUDE_CODE = Hooks(
    {
        "SessionStart": "start",
        "SubagentStart": "subagent",
        "UserPromptSubmit": "prompt",
        "UserPromptExpansion": "slash",
        "PreToolUse": "before_tool",
        "PostToolUse": "after_tool",
        "PostToolUseFailure": "tool_failed",
        "PreCompact": "compaction",
        "Stop": "turn_end",
        "SessionEnd": "session_end",
    },
    {
        "Read": "read",
        **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
        **dict.fromkeys(("Bash", "PowerShell"), "shell"),
        "mcp__plugin_vmem_memory__memory_[a-z]+": "own",
    },
    max_characters=10_000,
    complete=conversations.claude_code,
)
_CODEX = Hooks(
    {
        "SessionStart": "start",
        "SubagentStart": "subagent",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before_tool",
        "PostToolUse": "after_tool",
        "Stop": "turn_end",
        "SessionEnd": "session_end",
    },
    {"Bash": "shell", "apply_patch": "edit"},
    max_characters=20_000,
    project_variable=None,
    typed_command=re.compile(rf"\${_COMMAND}", re.DOTALL),
    complete=conversations.codex,
)
_GEMINI = Hooks(
    {
        "SessionStart": "greeting",  # Context given here can make a resumed session lose its first prompt.
        "BeforeAgent": "prompt",
        "BeforeTool": "before_tool",
        "AfterTool": "after_tool",
        "AfterAgent": "turn_end",
        "SessionEnd": "session_end",
    },
    {"read_file": "read", "replace": "edit", "write_file": "edit", "run_shell_command": "shell"},
    failure=re.compile(r"^Exit Code: [1-9]", re.MULTILINE),
    typed_command=re.compile(rf"/{_COMMAND}", re.DOTALL),
    starts_late=True,
    replies="gemini",
    complete=conversations.gemini,
)
_QWEN = Hooks(
    {
        "SessionStart": "greeting",  # Context given here goes into the system prompt, and is not stored.
        "UserPromptSubmit": "prompt",
        "UserPromptExpansion": "slash",
        "PreToolUse": "before_tool",
        "PostToolUse": "after_tool",
        "PostToolUseFailure": "tool_failed",
        "PostCompact": "compaction",
        "Stop": "turn_end",
    },
    {
        "read_file": "read",
        **dict.fromkeys(("edit", "write_file", "notebook_edit"), "edit"),
        "run_shell_command": "shell",
    },
    starts_late=True,
)
_COPILOT = Hooks(
    {  # There is no preToolUse: a hook that fails there refuses the tool.
        "subagentStart": "subagent",
        "userPromptSubmitted": "prompt",
        "postToolUse": "after_tool",
        "preCompact": "compaction",
        "agentStop": "turn_end",
        "sessionEnd": "session_end",
    },
    {"view": "read", **dict.fromkeys(("create", "edit", "apply_patch"), "edit"), "bash|powershell": "shell"},
    Fields(
        session=("parentAgentId", "sessionId"),
        agent="agentId",
        transcript="transcriptPath",
        tool="toolName",
        arguments="toolArgs",
        output=("toolResult.textResultForLlm",),
    ),
    max_characters=10_000,
    failure=re.compile(r"with exit code [1-9]\d*>\s*\Z"),
    typed_command=re.compile(  # Its UI expands the command as a skill first.
        r'(?P<skill>The user explicitly invoked the ")?/(?P<name>memory-[a-z]+)'
        r'(?(skill)" skill\..*?(?:\nARGUMENTS: |(?=\n</skill-context>\Z))|(?:\s+|\Z))'
        r"(?P<text>.*?)(?(skill)\n</skill-context>)",
        re.DOTALL,
    ),
    starts_late=True,
    replies="copilot",
    complete=conversations.copilot,
)

HOSTS = {
    host.name: host
    for host in (
        Host(
            "opencode",
            "opencode",
            program="opencode",
            folder=".config/opencode",
            moved_by=("XDG_CONFIG_HOME", "opencode"),
            layout="opencode",
        ),
        Host(
            "claude-code",
            "Claude Code",
            program="claude",
            folder=".claude",
            moved_by=("CLAUDE_CONFIG_DIR", ""),
            layout="claude-code",
            hooks=_CLAUDE_CODE,
        ),
        Host(
            "codex",
            "Codex",
            program="codex",
            folder=".codex",
            moved_by=("CODEX_HOME", ""),
            layout="codex",
            hooks=_CODEX,
            next_step=Message(
                "Restart it, and trust vmem's hooks when it asks. Until then it has only the tools."
            ),
        ),
        Host("pi", "pi", program="pi", folder=".pi/agent", moved_by=("PI_CODING_AGENT_DIR", ""), layout="pi"),
        Host(
            "gemini",
            "Gemini CLI",
            program="gemini",
            folder=".gemini",
            moved_by=("GEMINI_CLI_HOME", ".gemini"),
            layout="gemini",
            hooks=_GEMINI,
        ),
        Host(
            "qwen",
            "Qwen Code",
            program="qwen",
            folder=".qwen",
            moved_by=("QWEN_HOME", ""),
            layout="qwen",
            hooks=_QWEN,
        ),
        Host(
            "copilot",
            "Copilot CLI",
            program="copilot",
            folder=".copilot",
            moved_by=("COPILOT_HOME", ""),
            layout="copilot",
            hooks=_COPILOT,
        ),
        Host(
            "cursor",
            "Cursor",
            program="cursor",
            folder=".cursor",
            layout="tools",
            server_file="mcp.json",
            server_options=("--folder", "${workspaceFolder}"),
        ),
        Host(
            "windsurf",
            "Windsurf",
            program="windsurf",
            folder=".codeium/windsurf",
            layout="tools",
            server_file="mcp_config.json",
            server_options=("--ask-folder",),
        ),
        Host(
            "devin",
            "Devin Desktop",
            program="devin",
            folder=".config/devin",
            moved_by=("APPDATA", "devin"),
            layout="tools",
            server_file="mcp_config.json",
            server_options=("--ask-folder",),
        ),
        Host(
            "continue",
            "Continue",
            program="cn",
            folder=".continue",
            layout="tools",
            server_file="mcpServers/vmem.json",
        ),
    )
}
