"""Claude Code's transcript: one JSON object a line."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from vmem.learning.transcripts.calls import ToolCall
from vmem.learning.transcripts.collector import Collector
from vmem.learning.transcripts.records import MalformedError, Opening, Row, moment, shaped, text_in

HOST = "claude-code"
# What a person types when refusing a tool call arrives as that call's result.
_REFUSAL = re.compile(
    r"(?:The user doesn't want to proceed with this tool use|Permission for this tool use was denied)\."
    r".{0,300}?(?:the user said|reason for the rejection):\s*(.*?)(?:\n\nNote: The user's next message|\Z)",
    re.DOTALL | re.IGNORECASE,
)


class _Entry(Struct, rename="camel"):
    type: str
    session_id: str | None = None
    uuid: str | None = None
    cwd: str | None = None
    entrypoint: str | None = None
    timestamp: Any = None
    message: Any = None
    attachment: Any = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    custom_title: str | None = None
    ai_title: str | None = None
    summary: Any = None


class _Block(Struct):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    is_error: bool | None = None


class _Body(Struct):
    content: str | list[_Block]
    model: str | None = None


def paths() -> Iterable[Path]:
    folder = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser()
    return folder.glob("projects/*/*.jsonl")


def opening(rows: Iterable[Row]) -> Opening | None:
    entries = []
    for row in rows:
        with suppress(MalformedError):
            entries.append(shaped(row.data, _Entry))
    if not (named := [entry for entry in entries if entry.session_id or (entry.uuid and entry.message)]):
        return None
    is_child = {bool(entry.is_sidechain) for entry in named if entry.message} == {True}
    return Opening("", next((entry.cwd for entry in named if entry.cwd), None), is_child)


def read(rows: Iterable[Row], collector: Collector) -> None:
    calls: dict[str, _Block] = {}
    title = custom_title = None
    for row in rows:
        with collector.reading(row.place):
            entry = shaped(row.data, _Entry)
            if entry.is_sidechain:
                continue
            # A forked session starts with rows of its source, so the last id is the file's own.
            collector.session_id = entry.session_id or collector.session_id
            custom_title = entry.custom_title or custom_title
            title = entry.ai_title or (text_in(entry.summary) if entry.type == "summary" else title)
            if entry.type in ("user", "assistant"):
                collector.scripted = (entry.entrypoint or "").startswith("sdk")
                _read_message(entry, entry.uuid or row.id, calls, collector)
            elif isinstance(entry.attachment, dict):
                _read_attachment(entry, entry.uuid or row.id, collector)
    collector.title = custom_title or title or ""


def _read_attachment(row: _Entry, row_id: str, collector: Collector) -> None:
    attachment = row.attachment
    # What a person types while the agent is working is stored only in this form.
    if attachment.get("type") == "queued_command" and attachment.get("commandMode") == "prompt":
        if not attachment.get("isMeta"):
            collector.user(row_id, text_in(attachment.get("prompt")), moment(row.timestamp))
    else:
        collector.hidden(text_in(attachment.get("content")))


def _read_message(row: _Entry, row_id: str, calls: dict[str, _Block], collector: Collector) -> None:
    body, at = shaped(row.message, _Body), moment(row.timestamp)
    blocks = [_Block("text", body.content)] if isinstance(body.content, str) else body.content
    text = "\n\n".join(block.text for block in blocks if block.type == "text")
    if row.is_meta or row.is_compact_summary or row.is_api_error_message or body.model == "<synthetic>":
        collector.hidden(text)
        return
    for position, block in enumerate(blocks):
        if block.type == "tool_use":
            calls[block.id] = block
        elif block.type == "tool_result":
            output = text_in(block.content)
            if block.is_error and (refusal := _REFUSAL.match(output)):
                collector.user(f"{row_id}:{position}", refusal[1], at)
            # Without its call, a result could be one of vmem's own.
            elif use := calls.pop(block.tool_use_id, None):
                arguments = use.input if isinstance(use.input, dict) else {}
                call = ToolCall(use.name, arguments, output, bool(block.is_error))
                collector.tool(f"{row_id}:{position}", call, at)
            else:
                collector.hidden(output)
    (collector.user if row.type == "user" else collector.assistant)(row_id, text, at)
