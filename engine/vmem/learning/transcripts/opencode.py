"""opencode's messages, in the shapes of 1.x and 2.x. Stores and exports hold the same ones."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field

from vmem.learning.transcripts.calls import ToolCall
from vmem.learning.transcripts.collector import Collector
from vmem.learning.transcripts.records import moment, shaped, text_in

HOST = "opencode"
# `opencode run` puts quotes around each argument that has a space in it, and joins the arguments.
_RUN_ARGUMENT = re.compile(r'"((?:\\"|[^"])*+)"')
_REFUSAL = re.compile(r"(?:Error: )?The user rejected permission .{0,60} following feedback: (.+)", re.DOTALL)
_UNFINISHED = ("pending", "streaming", "running")


class _Time(Struct):
    created: Any = None
    completed: Any = None


class _State(Struct):
    status: str = ""
    input: Any = None
    output: Any = None
    content: Any = None
    error: Any = None
    metadata: dict[str, Any] | None = None


class Part(Struct):
    type: str
    text: str = ""
    synthetic: bool | None = None
    ignored: bool | None = None
    metadata: dict[str, Any] | None = None
    tool: str = ""
    name: str = ""
    state: _State = field(default_factory=_State)


class _Info(Struct):
    id: str
    role: str
    time: _Time = field(default_factory=_Time)
    summary: Any = None
    error: Any = None


class _MessageV2(Struct):
    id: str
    type: str
    time: _Time = field(default_factory=_Time)
    text: str | None = None
    metadata: dict[str, Any] | None = None
    content: list[Part] = field(default_factory=list)
    error: Any = None


class Entry(Struct, frozen=True):
    id: str
    role: str
    time: _Time
    parts: Sequence[Part]
    aborted: bool


def entry_v1(info: object, parts: Sequence[Part]) -> Entry:
    message = shaped(info, _Info)
    role = "compaction" if message.summary is True else message.role
    return Entry(message.id, role, message.time, parts, bool(message.error))


def entry_v2(data: object) -> Entry:
    message = shaped(data, _MessageV2)
    parts = message.content or [Part("text", message.text or "", metadata=message.metadata)]
    return Entry(message.id, message.type, message.time, parts, bool(message.error))


def collect(entries: Sequence[Entry], collector: Collector) -> None:
    for entry in _finished(entries):
        if entry.role == "user":
            _collect_user(entry, collector)
        elif entry.role == "assistant":
            _collect_assistant(entry, collector)
        else:
            for part in entry.parts:
                collector.hidden(part.text)


def _finished(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Return all before an answer that is still being written, so that a later reading only adds."""
    for position in reversed(range(len(entries))):
        if (entry := entries[position]).role == "assistant":
            return entries if entry.time.completed or entry.aborted else entries[:position]
    return entries


def _collect_user(entry: Entry, collector: Collector) -> None:
    texts = [part for part in entry.parts if part.type == "text"]
    typed = [_unquoted(part.text) for part in texts if not _is_added(part)]
    if typed:
        collector.user(entry.id, "\n\n".join(typed), moment(entry.time.created))
    for part in filter(_is_added, texts):
        # vmem shows its reply to a slash command as an ignored part.
        (collector.shown if part.ignored else collector.hidden)(part.text)


def _collect_assistant(entry: Entry, collector: Collector) -> None:
    at = moment(entry.time.created)
    for position, part in enumerate(part for part in entry.parts if part.type in ("text", "tool")):
        part_id, state = f"{entry.id}:{position}", part.state
        if part.type == "text" and _is_added(part):
            collector.hidden(part.text)
        elif part.type == "text":
            collector.assistant(part_id, part.text, at)
        elif refusal := _REFUSAL.match(text_in(state.error)):
            collector.user(part_id, refusal[1], at)
        elif state.status not in _UNFINISHED:
            arguments = state.input if isinstance(state.input, dict) else {}
            failed = state.status == "error" or bool((state.metadata or {}).get("exit"))
            output = text_in(state.error or state.output or state.content)
            collector.tool(part_id, ToolCall(part.tool or part.name, arguments, output, failed), at)


def _is_added(part: Part) -> bool:
    return bool(part.synthetic or part.ignored) or "vmem" in (part.metadata or {})


def _unquoted(text: str) -> str:
    """Remove the quotes from a prompt that was one argument. With more, they may be the person's own."""
    argument = _RUN_ARGUMENT.match(text)
    if argument and " " in argument[1] and text[argument.end() :][:1] in ("", "\n"):
        return argument[1].replace('\\"', '"') + text[argument.end() :]
    return text
