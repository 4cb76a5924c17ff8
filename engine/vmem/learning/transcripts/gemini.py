"""Gemini CLI's chat file. A message is written again as it changes, and the last writing counts."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct

from vmem.learning.transcripts.calls import ToolCall
from vmem.learning.transcripts.collector import Collector
from vmem.learning.transcripts.records import MalformedError, Opening, Row, moment, shaped, text_in

HOST = "gemini"
_HOST_TEXT = ("<session_context>", "<hook_context>", "<state_snapshot>")
_WRAPPER = re.compile(r"</?(?:untrusted|hook)_context>")
_FAILURE = re.compile(r"^Exit Code: [1-9]", re.MULTILINE)


class Function(Struct):
    id: str = ""
    name: str = ""
    args: dict[str, Any] = {}
    response: dict[str, Any] = {}

    @property
    def output(self) -> str:
        return _WRAPPER.sub("", text_in(self.response.get("output") or self.response.get("error")))


class Part(Struct, rename="camel"):
    """A part of a message in the Gemini API, which Qwen Code stores too."""

    text: str = ""
    thought: Any = None
    function_call: Function | None = None
    function_response: Function | None = None


class _Header(Struct, rename="camel"):
    session_id: str
    project_hash: str
    kind: str = "main"


class _Call(Struct):
    id: str
    name: str
    args: dict[str, Any] = {}
    status: str = ""
    result: list[Part] | None = None


class _Message(Struct, rename="camel"):
    id: str
    type: str
    timestamp: Any = None
    content: str | list[Part] = ""
    display_content: Any = None
    tool_calls: list[_Call] = []


def paths() -> Iterable[Path]:
    return _projects().glob("*/chats/session-*.jsonl")


def opening(rows: Iterable[Row]) -> Opening | None:
    for row in islice(rows, 1):
        with suppress(MalformedError):
            header = shaped(row.data, _Header)
            return Opening(header.session_id, _folder(header.project_hash), header.kind == "subagent")
    return None


def read(rows: Iterable[Row], collector: Collector) -> None:
    latest: dict[str, _Message] = {}
    for row in rows:
        with collector.reading(row.place):
            if "id" in row.data:  # The others are the header, and changes to it.
                message = shaped(row.data, _Message)
                latest[message.id] = message
    for message in latest.values():
        _read_message(message, collector)


def _read_message(message: _Message, collector: Collector) -> None:
    parts = [Part(message.content)] if isinstance(message.content, str) else message.content
    at, said = moment(message.timestamp), []
    for part in parts:
        if part.text.startswith(_HOST_TEXT):
            collector.hidden(part.text)
        elif not part.thought:
            said.append(part.text)
    if message.type == "user":  # What was typed, without the files that it names.
        collector.user(message.id, text_in(message.display_content or said), at)
    elif message.type == "gemini":
        collector.assistant(message.id, text_in(said), at)
    for call in message.tool_calls:
        if results := [part.function_response.output for part in call.result or () if part.function_response]:
            output = "\n".join(results)
            failed = call.status != "success" or (
                call.name == "run_shell_command" and bool(_FAILURE.search(output))
            )
            collector.tool(f"{message.id}:{call.id}", ToolCall(call.name, call.args, output, failed), at)


def _projects() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini/tmp").expanduser()


def _folder(project_hash: str) -> str | None:
    """Find the project, which a chat file names only by its hash."""
    for path in _projects().glob("*/.project_root"):
        with suppress(OSError):
            if hashlib.sha256(root := path.read_bytes().strip()).hexdigest() == project_hash:
                return os.fsdecode(root)
    return None
