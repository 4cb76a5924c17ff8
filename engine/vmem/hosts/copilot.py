"""Copilot CLI: a file of hooks, and an event log to which its subagents write too."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vmem.hosts import layouts
from vmem.hosts.user_files import JsonEntry
from vmem.learning.transcripts.rows import fitting, moment, shaped, text_at, text_in
from vmem.ports.hosts import (
    Collector,
    Event,
    EventFields,
    Hooks,
    Host,
    Launch,
    Opening,
    Row,
    RuleFiles,
    Setup,
    ToolCall,
)

_HOOK_LEAD_IN = re.compile(r'^Tool "[^"\n]+" \w+\. Additional guidance from \w+ hooks:$', re.MULTILINE)
_TOOLS = {"view": "read", "create": "write"}
# Its UI expands a skill, as each of vmem's commands is, before the prompt is seen or stored.
_COMMAND = re.compile(
    r'(?P<skill>The user explicitly invoked the ")?/(?P<name>[^\s"]+)'
    r'(?(skill)" skill\..*?(?:\nARGUMENTS: |(?=\n</skill-context>\Z))|(?:\s+|\Z))'
    r"(?P<text>.*?)(?(skill)\n</skill-context>)",
    re.DOTALL,
)
_HEADLESS = "You are running in non-interactive mode"


class _Data(Struct, rename="camel"):
    session_id: str = ""
    context: dict[str, Any] = {}
    content: Any = None
    transformed_content: str | None = None
    source: str | None = None
    tool_call_id: str = ""
    tool_name: str = ""
    arguments: Any = None
    success: bool = True
    result: dict[str, Any] = {}
    error: Any = None
    shell_execution: dict[str, Any] = {}


class _Line(Struct, rename="camel"):
    type: str
    data: _Data
    id: str = ""
    timestamp: Any = None


class Copilot(Host):
    name = "copilot"
    title = "Copilot CLI"
    program = "copilot"
    folder = ".copilot"
    moved_by = ("COPILOT_HOME", "")
    session_variable = "COPILOT_AGENT_SESSION_ID"
    needs_handshake = True  # It may give up its probe of the newer protocol, and then be refused the older.
    rule_files = RuleFiles(
        (("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"),),
        nested=True,
        folders=(".claude/rules/", ".github/instructions/"),
        includes=("AGENTS.md", "CLAUDE.md"),
    )
    hooks = Hooks(
        {  # There is no preToolUse: a hook that fails there refuses the tool.
            "subagentStart": "subagent",
            "userPromptSubmitted": "prompt",
            "postToolUse": "after_tool",
            "preCompact": "compaction",
            "agentStop": "turn_end",
            "sessionEnd": "session_end",
        },
        {
            "view": "read",
            **dict.fromkeys(("create", "edit", "apply_patch"), "edit"),
            "bash|powershell": "shell",
        },
        EventFields(
            session=("parentAgentId", "sessionId"),
            agent="agentId",
            transcript="transcriptPath",
            tool="toolName",
            arguments="toolArgs",
            output=("toolResult.textResultForLlm",),
        ),
        max_characters=10_000,
        failure=re.compile(r"with exit code [1-9]\d*>\s*\Z"),
        typed_command=_COMMAND,
        starts_late=True,
    )

    def setup(self, launch: Launch) -> Setup:
        assert self.hooks
        program, *words = layouts.hook_command(self, launch)
        handlers = {
            event: [
                {
                    "type": "command",
                    "exec": program,
                    "args": [*words, "--event", event],
                    "timeoutSec": layouts.timeout(self.hooks, moment, launch),
                }
            ]
            for event, moment in self.hooks.events.items()
        }
        own = {"hooks/vmem.json": layouts.as_json({"version": 1, "hooks": handlers})}
        own |= layouts.markdown_commands("skills/{}/SKILL.md")
        server = {"type": "local", **layouts.server(self, launch), "tools": ["*"]}
        return Setup(
            self.home() / "vmem",
            {self.home() / name: text for name, text in own.items()},
            [JsonEntry(self.home() / "mcp-config.json", ("mcpServers",), "vmem", server)],
        )

    def complete(self, event: Event) -> Event:
        """Add the transcript, which only some events name."""
        path = self.home(event.environment) / "session-state" / event.session / "events.jsonl"
        return replace(event, transcript=event.transcript or str(path))

    def notes_reply(self, event: Event, text: str, line: str) -> dict[str, Any]:
        return {"additionalContext": text} if text else {}

    def command_reply(self, shown: str) -> dict[str, Any]:
        return {"handled": True, "responseContent": shown}

    def transcripts(self, project: Path) -> Iterable[Path]:
        return self.home().glob("session-state/*/events.jsonl")

    def opening(self, rows: Sequence[Row]) -> Opening | None:
        if not (first := next(fitting(rows[:1], _Line), None)) or first.type != "session.start":
            return None
        instructions = next((row.data for row in rows if row.data.get("type") == "system.message"), {})
        folder = text_in(first.data.context.get("cwd")) or None
        return Opening(
            first.data.session_id, folder, scripted=_HEADLESS in text_at(instructions, "data.content")
        )

    def read(self, rows: Iterable[Row], collector: Collector) -> None:
        calls: dict[str, _Data] = {}
        kinds = ("user.message", "assistant.message", "tool.execution_start", "tool.execution_complete")
        for row in rows:
            if row.data.get("agentId") or row.data.get("type") not in kinds:
                continue
            with collector.reading(row.place):
                entry = shaped(row.data, _Line)
                data, entry_id, at = entry.data, entry.id or row.id, moment(entry.timestamp)
                output = _HOOK_LEAD_IN.sub("", text_in(data.result.get("content") or data.error))
                if entry.type == "user.message":
                    collector.hidden(data.transformed_content or "")
                    if data.source in (None, "user"):  # Otherwise an agent, a skill or a schedule wrote it.
                        collector.user(entry_id, _typed(text_in(data.content)), at)
                elif entry.type == "assistant.message":
                    collector.assistant(entry_id, text_in(data.content), at)
                elif entry.type == "tool.execution_start":
                    calls[data.tool_call_id] = data
                elif call := calls.pop(data.tool_call_id, None):
                    arguments = (
                        call.arguments if isinstance(call.arguments, dict) else {"patch": call.arguments}
                    )
                    failed = not data.success or bool(data.shell_execution.get("exitCode"))
                    tool = _TOOLS.get(call.tool_name, call.tool_name)
                    collector.tool(entry_id, ToolCall(tool, arguments, output, failed), at)
                else:
                    collector.hidden(output)


def _typed(prompt: str) -> str:
    """Return a prompt that calls a skill as it was typed."""
    found = _COMMAND.fullmatch(prompt)
    return f"/{found['name']} {found['text']}" if found and found["skill"] else prompt
