"""pi's session file: a header, then one entry a line."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct

from vmem.learning.transcripts.calls import ToolCall
from vmem.learning.transcripts.collector import Collector
from vmem.learning.transcripts.records import MalformedError, Opening, Row, moment, shaped, text_in

HOST = "pi"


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


class _Entry(Struct):
    type: str
    id: str = ""
    cwd: str | None = None
    timestamp: Any = None
    message: _Message | None = None
    content: Any = None
    name: str | None = None


def paths() -> Iterable[Path]:
    folder = Path(os.environ.get("PI_CODING_AGENT_DIR") or Path.home() / ".pi/agent").expanduser()
    return folder.glob("sessions/*/*.jsonl")


def opening(rows: Iterable[Row]) -> Opening | None:
    for row in islice(rows, 1):
        with suppress(MalformedError):
            if (header := shaped(row.data, _Entry)).type == "session" and header.id:
                return Opening(header.id, header.cwd)
    return None


def read(rows: Iterable[Row], collector: Collector) -> None:
    calls: dict[str, dict[str, Any]] = {}
    for row in rows:
        with collector.reading(row.place):
            entry = shaped(row.data, _Entry)
            if entry.type == "session_info":
                collector.title = entry.name or ""
            if not (message := entry.message):
                collector.hidden(text_in(entry.content))
                continue
            parts = [_Part("text", message.content)] if isinstance(message.content, str) else message.content
            text = "\n\n".join(part.text for part in parts if part.type == "text")
            calls |= {part.id: part.arguments for part in parts if part.type == "toolCall"}
            message_id, at = entry.id or row.id, moment(entry.timestamp)
            if message.role in ("user", "assistant"):
                (collector.user if message.role == "user" else collector.assistant)(message_id, text, at)
            elif message.role == "toolResult" and message.tool_call_id in calls:
                call = ToolCall(message.tool_name, calls.pop(message.tool_call_id), text, message.is_error)
                collector.tool(message_id, call, at)
            else:
                collector.hidden(text)
