"""Qwen Code: an extension with hooks, and a chat file of Claude Code's rows around Gemini's messages."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from vmem.hosts import layouts
from vmem.hosts.gemini import Function, Part
from vmem.hosts.user_files import setting
from vmem.learning.transcripts.rows import fitting, moment, shaped, text_in
from vmem.ports.hosts import Collector, Hooks, Host, Launch, Opening, Row, RuleFiles, Setup, ToolCall


class _Message(Struct):
    parts: list[Part]


class _Line(Struct, rename="camel"):
    type: str
    session_id: str
    uuid: str = ""
    cwd: str | None = None
    timestamp: Any = None
    provenance: str | None = None
    is_sidechain: bool = False
    message: _Message | None = None
    system_payload: dict[str, Any] = {}


class Qwen(Host):
    name = "qwen"
    title = "Qwen Code"
    program = "qwen"
    folder = ".qwen"
    moved_by = ("QWEN_HOME", "")
    session_variable = "QWEN_CODE_SESSION_ID"
    rule_files = RuleFiles(
        (("QWEN.md", "AGENTS.md"),), folders=(".qwen/rules/",), includes=(".md",), personal=("QWEN.md",)
    )
    hooks = Hooks(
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

    def setup(self, launch: Launch) -> Setup:
        groups = layouts.hook_groups(self, launch)
        for group in groups.values() if sys.platform == "win32" else ():
            group["hooks"][0]["shell"] = (
                "powershell"  # Or it would be bash or cmd, by where Qwen was started.
            )
        return layouts.extension(self, launch, groups, layouts.markdown_commands("commands/{}.md"))

    def transcripts(self, project: Path) -> Iterable[Path]:
        settings = (folder / "settings.json" for folder in (self.home(), project / ".qwen"))
        moved = [
            os.environ.get("QWEN_RUNTIME_DIR"),
            *(setting(s, "advanced.runtimeOutputDir") for s in settings),
        ]
        for folder in (self.home(), *(project / Path(name).expanduser() for name in moved if name)):
            yield from folder.glob("projects/*/chats/**/*.jsonl")  # Archived chats are in a folder there.

    def opening(self, rows: Sequence[Row]) -> Opening | None:
        entry = next((entry for entry in fitting(rows, _Line) if entry.message or entry.provenance), None)
        return Opening(entry.session_id, entry.cwd, entry.is_sidechain) if entry else None

    def read(self, rows: Iterable[Row], collector: Collector) -> None:
        calls: dict[str, Function] = {}
        for row in rows:
            with collector.reading(row.place):
                if not (entry := shaped(row.data, _Line)).message:
                    continue
                parts, entry_id, at = entry.message.parts, entry.uuid or row.id, moment(entry.timestamp)
                texts = [part.text for part in parts if not part.thought]
                if entry.type == "assistant":
                    calls |= {
                        part.function_call.id: part.function_call for part in parts if part.function_call
                    }
                    collector.assistant(entry_id, text_in(texts), at)
                    continue
                collector.hidden(text_in(texts))
                if entry.type == "user" and entry.provenance in ("real_user", None):
                    typed = [text for text in texts if not text.startswith("<qwen:")]
                    collector.user(entry_id, text_in(entry.system_payload.get("displayText") or typed), at)
                for result in filter(None, (part.function_response for part in parts)):
                    if call := calls.pop(result.id, None):
                        made = ToolCall(*_unwrapped(call), result.output, "error" in result.response)
                        collector.tool(f"{entry_id}:{result.id}", made, at)
                    else:
                        collector.hidden(result.output)


def _unwrapped(call: Function) -> tuple[str, dict[str, Any]]:
    """Return a call's tool and arguments. MCP tools, vmem's among them, are called through `tool_call`."""
    match call.name, call.args:
        case "tool_call", {"name": str(name), "arguments": dict(arguments)}:
            return name, arguments
    return call.name, call.args
