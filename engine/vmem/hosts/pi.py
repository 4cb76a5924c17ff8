"""pi: an extension in JavaScript, and a session file of a header and then one entry a line."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from vmem.hosts import layouts
from vmem.hosts.user_files import setting
from vmem.learning.transcripts.rows import fitting, moment, shaped, text_in
from vmem.model.transcript import Route
from vmem.ports.hosts import Collector, Host, Launch, Opening, Row, RuleFiles, Setup, ToolCall

# pi puts the whole of a skill, and of each attached file, ahead of what was typed.
_EXPANDED = re.compile(r'\A(?:<(skill|file) name="[^\n>]*>.*?</\1>(?:\n+|\Z))++', re.DOTALL)


class _Part(Struct):
    type: str
    text: str = ""
    id: str = ""
    arguments: dict[str, Any] = {}


class _Message(Struct, rename="camel"):
    role: str
    content: str | list[_Part] = ""
    tool_call_id: str = ""
    tool_name: str = ""
    is_error: bool = False
    provider: str = ""
    model: str = ""


class _Line(Struct):
    type: str
    id: str = ""
    cwd: str | None = None
    timestamp: Any = None
    message: _Message | None = None
    content: Any = None
    name: str | None = None


class Pi(Host):
    name = "pi"
    title = "pi"
    program = "pi"
    folder = ".pi/agent"
    moved_by = ("PI_CODING_AGENT_DIR", "")
    has_plugin = True
    lends_model = True
    rule_files = RuleFiles(
        (("AGENTS.override.md",), ("AGENTS.md",), ("CLAUDE.md",)),
        personal=("AGENTS.override.md", "AGENTS.md"),
    )

    def setup(self, launch: Launch) -> Setup:
        """pi loads each folder under extensions/ by itself, so no setting is touched."""
        return layouts.own_folder(self.home() / "extensions/vmem", layouts.plugin_files(self, launch))

    def transcripts(self, project: Path) -> Iterable[Path]:
        yield from self.home().glob("sessions/*/*.jsonl")
        chosen = [
            setting(folder / "settings.json", "sessionDir") for folder in (self.home(), project / ".pi")
        ]
        for name in filter(None, (os.environ.get("PI_CODING_AGENT_SESSION_DIR"), *chosen)):
            yield from (project / Path(name).expanduser()).glob("*.jsonl")

    def opening(self, rows: Sequence[Row]) -> Opening | None:
        header = next(fitting(rows[:1], _Line), None)
        return Opening(header.id, header.cwd) if header and header.type == "session" and header.id else None

    def read(self, rows: Iterable[Row], collector: Collector) -> None:
        calls: dict[str, dict[str, Any]] = {}
        is_marked = False
        for row in rows:
            is_marked = is_marked or row.data.get("customType") == "vmem-scripted"
            with collector.reading(row.place):
                entry = shaped(row.data, _Line)
                if entry.type == "session_info":
                    collector.title = entry.name or ""
                if not (message := entry.message):
                    collector.hidden(text_in(entry.content))
                    continue
                parts = (
                    [_Part("text", message.content)] if isinstance(message.content, str) else message.content
                )
                text = "\n\n".join(part.text for part in parts if part.type == "text")
                calls |= {part.id: part.arguments for part in parts if part.type == "toolCall"}
                message_id, at = entry.id or row.id, moment(entry.timestamp)
                if message.role == "user":
                    collector.scripted, is_marked = is_marked, False
                    collector.user(message_id, _EXPANDED.sub("", text), at)
                elif message.role == "assistant":
                    collector.sent_to(Route(message.provider, model=message.model))
                    collector.assistant(message_id, text, at)
                elif message.role == "toolResult" and message.tool_call_id in calls:
                    call = ToolCall(
                        message.tool_name, calls.pop(message.tool_call_id), text, message.is_error
                    )
                    collector.tool(message_id, call, at)
                else:
                    collector.hidden(text)
