"""Copilot CLI's event log. Its subagents write to the same file."""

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

HOST = "copilot"
_HOOK_LEAD_IN = re.compile(r'^Tool "[^"\n]+" \w+\. Additional guidance from \w+ hooks:$', re.MULTILINE)
_TOOLS = {"view": "read", "create": "write"}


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


class _Entry(Struct, rename="camel"):
    type: str
    data: _Data
    id: str = ""
    timestamp: Any = None


def paths() -> Iterable[Path]:
    folder = Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot").expanduser()
    return folder.glob("session-state/*/events.jsonl")


def opening(rows: Iterable[Row]) -> Opening | None:
    for row in islice(rows, 1):
        with suppress(MalformedError):
            if (entry := shaped(row.data, _Entry)).type == "session.start":
                return Opening(entry.data.session_id, text_in(entry.data.context.get("cwd")) or None)
    return None


def read(rows: Iterable[Row], collector: Collector) -> None:
    calls: dict[str, _Data] = {}
    kinds = ("user.message", "assistant.message", "tool.execution_start", "tool.execution_complete")
    for row in rows:
        if row.data.get("agentId") or row.data.get("type") not in kinds:
            continue
        with collector.reading(row.place):
            entry = shaped(row.data, _Entry)
            data, entry_id, at = entry.data, entry.id or row.id, moment(entry.timestamp)
            output = _HOOK_LEAD_IN.sub("", text_in(data.result.get("content") or data.error))
            if entry.type == "user.message":
                collector.hidden(data.transformed_content or "")
                if data.source in (None, "user"):  # Otherwise an agent, a skill or a schedule wrote it.
                    collector.user(entry_id, text_in(data.content), at)
            elif entry.type == "assistant.message":
                collector.assistant(entry_id, text_in(data.content), at)
            elif entry.type == "tool.execution_start":
                calls[data.tool_call_id] = data
            elif call := calls.pop(data.tool_call_id, None):
                arguments = call.arguments if isinstance(call.arguments, dict) else {"patch": call.arguments}
                failed = not data.success or bool(data.shell_execution.get("exitCode"))
                tool = _TOOLS.get(call.tool_name, call.tool_name)
                collector.tool(entry_id, ToolCall(tool, arguments, output, failed), at)
            else:
                collector.hidden(output)
