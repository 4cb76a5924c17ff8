"""Claude Code's transcript: one JSON object a line."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

from msgspec import Struct

from vmem.learning.transcripts.calls import ToolCall
from vmem.learning.transcripts.collector import Collector
from vmem.learning.transcripts.records import MalformedError, moment, parse, shaped, text_in
from vmem.model.transcript import Transcript

HOST = "claude-code"
_OPENING_LINES = 100


class Row(Struct, rename="camel"):
    type: str
    session_id: str | None = None
    uuid: str | None = None
    cwd: str | None = None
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


def opening_row(lines: Iterable[str | bytes]) -> Row | None:
    """The first row that names the session, and its folder if any does. None for another kind of file."""
    found = None
    for line in islice(lines, _OPENING_LINES):
        with suppress(MalformedError):
            row = shaped(parse(line), Row)
            if row.session_id and row.cwd:
                return row
            if row.session_id or (row.uuid and row.message):
                found = found or row
    return found


def read(lines: Iterable[str | bytes], file_stem: str) -> Transcript | None:
    """None for a subagent's transcript."""
    collector = Collector()
    calls: dict[str, _Block] = {}
    session_id, folder, title, custom_title = file_stem, None, None, None
    has_main_chain = has_side_chain = False
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        with collector.reading(f"line {number}"):
            row = shaped(parse(line), Row)
            if row.is_sidechain:
                has_side_chain = True
                continue
            # A forked session starts with rows of its source, so the last id is the file's own.
            session_id, folder = row.session_id or session_id, folder or row.cwd
            custom_title = row.custom_title or custom_title
            title = row.ai_title or (text_in(row.summary) if row.type == "summary" else title)
            if row.type in ("user", "assistant"):
                has_main_chain = True
                _read_message(row, row.uuid or f"line-{number}", calls, collector)
            elif isinstance(row.attachment, dict):
                _read_attachment(row, row.uuid or f"line-{number}", collector)
    if has_side_chain and not has_main_chain:
        return None
    return collector.transcript(session_id, HOST, folder, custom_title or title)


def _read_attachment(row: Row, row_id: str, collector: Collector) -> None:
    attachment = row.attachment
    # What a person types while the agent is working is stored only in this form.
    if attachment.get("type") == "queued_command" and attachment.get("commandMode") == "prompt":
        if not attachment.get("isMeta"):
            collector.user(row_id, text_in(attachment.get("prompt")), moment(row.timestamp))
    else:
        collector.hidden(text_in(attachment.get("content")))


def _read_message(row: Row, row_id: str, calls: dict[str, _Block], collector: Collector) -> None:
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
            # Without its call, a result could be one of vmem's own.
            if use := calls.pop(block.tool_use_id, None):
                arguments = use.input if isinstance(use.input, dict) else {}
                call = ToolCall(use.name, arguments, output, bool(block.is_error))
                collector.tool(f"{row_id}:{position}", call, at)
            else:
                collector.hidden(output)
    (collector.user if row.type == "user" else collector.assistant)(row_id, text, at)
