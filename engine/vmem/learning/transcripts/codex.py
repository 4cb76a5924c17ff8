"""Codex's rollout file. Its `event_msg` rows hold what was said, free of the harness's own text."""

import os
import shlex
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct

from vmem.learning.transcripts.calls import ToolCall
from vmem.learning.transcripts.collector import Collector
from vmem.learning.transcripts.records import MalformedError, Opening, Row, moment, shaped, text_in

HOST = "codex"


class _Entry(Struct):
    type: str
    payload: dict[str, Any]
    timestamp: Any = None


class _Meta(Struct):
    id: str
    cwd: str | None = None
    source: Any = None
    thread_source: str | None = None


class _Item(Struct):
    type: str
    id: str = ""
    content: Any = None
    message: Any = None
    command: list[str] = []
    aggregated_output: str | None = None
    exit_code: int | None = None
    changes: dict[str, Any] = {}
    status: str | None = None
    server: str = ""
    tool: str = ""
    arguments: Any = None
    result: dict[str, Any] | None = None


def paths() -> Iterable[Path]:
    folder = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").expanduser()
    return folder.glob("*sessions/**/rollout-*.jsonl")


def opening(rows: Iterable[Row]) -> Opening | None:
    for row in islice(rows, 1):
        with suppress(MalformedError):
            if (entry := shaped(row.data, _Entry)).type == "session_meta":
                meta = shaped(entry.payload, _Meta)
                is_child = meta.thread_source == "subagent" or (
                    isinstance(meta.source, dict) and "subagent" in meta.source
                )
                return Opening(meta.id, meta.cwd, is_child)
    return None


def read(rows: Iterable[Row], collector: Collector) -> None:
    last_said = None
    for row in rows:
        with collector.reading(row.place):
            entry = shaped(row.data, _Entry)
            payload, at = entry.payload, moment(entry.timestamp)
            if entry.type == "session_meta":
                collector.scripted = payload.get("source") == "exec"
            elif entry.type == "response_item" and payload.get("role") == "developer":
                collector.hidden(text_in(payload.get("content")))
            elif entry.type == "event_msg" and (item := _item(payload)):
                if item.type not in ("UserMessage", "AgentMessage"):
                    _read_tool(item, item.id or row.id, at, collector)
                # Older versions write a message in another form, and some write both.
                elif (said := (item.type, text_in(item.content or item.message))) != last_said:
                    last_said = said
                    speak = collector.user if item.type == "UserMessage" else collector.assistant
                    speak(item.id or row.id, said[1], at)


def _item(payload: dict[str, Any]) -> _Item | None:
    match payload.get("type"):
        case "item_completed":
            return shaped(payload.get("item"), _Item)
        case "user_message":
            return _Item("UserMessage", message=payload.get("message"))
        case "agent_message":
            return _Item("AgentMessage", message=payload.get("message"))
    return None


def _read_tool(item: _Item, item_id: str, at: datetime | None, collector: Collector) -> None:
    failed = bool(item.exit_code) or item.status in ("failed", "declined")
    if item.type == "CommandExecution":
        in_shell = len(item.command) == 3 and item.command[1] in ("-c", "-lc", "-Command")
        command = item.command[2] if in_shell else shlex.join(item.command)
        collector.tool(
            item_id, ToolCall("bash", {"command": command}, item.aggregated_output or "", failed), at
        )
    elif item.type == "FileChange":
        for number, path in enumerate(item.changes):
            collector.tool(f"{item_id}:{number}", ToolCall("edit", {"path": path}, "", failed), at)
    elif item.type == "McpToolCall":
        arguments = item.arguments if isinstance(item.arguments, dict) else {}
        output = text_in((item.result or {}).get("content"))
        collector.tool(item_id, ToolCall(f"{item.server}.{item.tool}", arguments, output, failed), at)
