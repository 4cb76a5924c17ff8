"""Qwen Code's chat file: Claude Code's rows, around messages of the Gemini API."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from vmem.learning.transcripts.calls import ToolCall
from vmem.learning.transcripts.collector import Collector
from vmem.learning.transcripts.gemini import Function, Part
from vmem.learning.transcripts.records import MalformedError, Opening, Row, moment, shaped, text_in

HOST = "qwen"


class _Message(Struct):
    parts: list[Part]


class _Entry(Struct, rename="camel"):
    type: str
    session_id: str
    uuid: str = ""
    cwd: str | None = None
    timestamp: Any = None
    provenance: str | None = None
    is_sidechain: bool = False
    message: _Message | None = None
    system_payload: dict[str, Any] = {}


def paths() -> Iterable[Path]:
    folder = Path(os.environ.get("QWEN_HOME") or Path.home() / ".qwen").expanduser()
    return folder.glob("projects/*/chats/*.jsonl")


def opening(rows: Iterable[Row]) -> Opening | None:
    for row in rows:
        with suppress(MalformedError):
            if (entry := shaped(row.data, _Entry)).message or entry.provenance:
                return Opening(entry.session_id, entry.cwd, entry.is_sidechain)
    return None


def read(rows: Iterable[Row], collector: Collector) -> None:
    calls: dict[str, Function] = {}
    for row in rows:
        with collector.reading(row.place):
            if not (entry := shaped(row.data, _Entry)).message:
                continue
            parts, entry_id, at = entry.message.parts, entry.uuid or row.id, moment(entry.timestamp)
            texts = [part.text for part in parts if not part.thought]
            if entry.type == "assistant":
                calls |= {part.function_call.id: part.function_call for part in parts if part.function_call}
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
