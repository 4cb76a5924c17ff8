"""Completes an event with what the host tells only in its transcript. Each file is read from its end."""

import json
import mmap
import re
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from vmem.hosts.events import Event, text_at

Row = dict[str, Any]

_BLOCK = re.compile(r"<vmem-(?:memory|guide)>\n(?:(?!<vmem-).)*?</vmem-\w+>", re.DOTALL)
_LOOKS_FAILED = re.compile(r"\b(?:error|failed|fatal|traceback|not found)\b", re.IGNORECASE)
_GEMINI_CUTS = (b'"removeIds":', b'{"$rewindTo":')
_RECENT_ROWS = 200
_FORK_TOLERANCE_SECONDS = 3


def claude_code(event: Event) -> Event:
    """Add the blocks that a rewind or a fork has left in the conversation."""
    if event.agent:
        return event
    if event.moment == "start" and event.text("source") == "fork":
        return replace(event, blocks=_claude_blocks(event.transcript) or _claude_blocks(_forked_from(event)))
    # A rewind shows only once the next prompt is stored, which is after that prompt's hook.
    is_tool = event.moment in ("after_tool", "tool_failed")
    if event.moment == "prompt" or (is_tool and _turn_follows_rewind(event.transcript)):
        return replace(event, blocks=_claude_blocks(event.transcript))
    return event


def codex(event: Event) -> Event:
    """Add the project, since `cwd` is that of one command, and whether the command failed."""
    with suppress(OSError, ValueError), Path(event.transcript).open("rb") as file:
        event = replace(event, project=text_at(json.loads(file.readline()), "payload.cwd") or event.project)
    if event.moment != "after_tool" or event.use != "shell":
        return event
    for row in islice(_newest_first(event.transcript, b'"CommandExecution"'), _RECENT_ROWS):
        if text_at(row, "payload.item.id") == event.text("tool_use_id"):
            return replace(event, failed=bool(row["payload"]["item"].get("exit_code")))
    return replace(event, failed=bool(_LOOKS_FAILED.search(event.output)))


def gemini(event: Event) -> Event:
    """Add the subagent whose tool this is, or else the blocks that a compaction or a rewind has left."""
    if event.use:  # While a subagent works, the main agent's latest call is the one that started it.
        latest = next(_newest_first(event.transcript, b'"type":"gemini"'), {})
        for call in _objects(latest.get("toolCalls")):
            if text_at(call, "name") == "invoke_agent" and call.get("status") in ("scheduled", "executing"):
                return replace(event, agent=text_at(call, "id"))
    if event.moment not in ("prompt", "after_tool"):
        return event
    with _mapped(event.transcript) as data:
        cut_since_sent = max(map(data.rfind, _GEMINI_CUTS)) > data.rfind(b"&lt;vmem-")
    return replace(event, blocks=_gemini_blocks(event.transcript)) if cut_since_sent else event


def copilot(event: Event) -> Event:
    """Add the transcript, which only some events name."""
    home = Path(event.environment.get("COPILOT_HOME") or Path.home() / ".copilot")
    path = home / "session-state" / event.session / "events.jsonl"
    return replace(event, transcript=event.transcript or str(path))


def _gemini_blocks(transcript: str) -> list[str]:
    blocks: list[str] = []
    gone: set[str] = set()
    rewound_to = ""
    for row in _newest_first(transcript, b"}"):
        if rewound_to:  # That message went too.
            rewound_to = "" if row.get("id") == rewound_to else rewound_to
            continue
        rewound_to = text_at(row, "$rewindTo")
        if isinstance(patch := row.get("$patch"), dict) and isinstance(patch.get("removeIds"), list):
            gone.update(map(str, patch["removeIds"]))
        if row.get("type") == "user" and text_at(row, "id") not in gone:
            paths = ("text", "functionResponse.response.output", "functionResponse.response.error")
            texts = (text_at(part, *paths) for part in _objects(row.get("content")))
            blocks += _blocks_in([text.replace("&lt;", "<").replace("&gt;", ">") for text in texts])
    return blocks[::-1]


def _claude_blocks(transcript: str) -> list[str] | None:
    """Return the blocks that the model still sees, or None if the transcript is not written yet."""
    blocks: list[str] = []
    rewound_to, is_written = None, False
    for row in _claude_rows(transcript):
        if rewound_to and row["uuid"] != rewound_to:
            continue
        rewound_to, is_written = None, is_written or row.get("type") == "assistant"
        if row.get("subtype") == "compact_boundary":
            break
        if _is_prompt(row) and not (rewound_to := row.get("parentUuid")):
            break
        if text_at(row, "attachment.type") == "hook_additional_context":
            blocks += _blocks_in(row["attachment"].get("content"))
        elif row.get("type") == "user" and not _is_prompt(row):  # A guard's refusal is a tool's error.
            blocks += _blocks_in([part.get("content") for part in _parts(row) if part.get("is_error")])
    return blocks[::-1] if is_written and not rewound_to else None


def _turn_follows_rewind(transcript: str) -> bool:
    rows = islice(_claude_rows(transcript), _RECENT_ROWS)
    prompt = next(filter(_is_prompt, rows), None)
    return bool(prompt and (before := next(rows, None)) and before["uuid"] != prompt.get("parentUuid"))


def _forked_from(event: Event) -> str:
    """Find a fork's source, of which Claude Code tells only when it last answered."""
    seconds = event.data.get("seconds_since_last_response")
    if not isinstance(seconds, int | float):
        return ""
    answered, found = time.time() - seconds, []
    for path in Path(event.transcript).parent.glob("*.jsonl"):
        with suppress(OSError, ValueError):
            if path.stat().st_mtime > answered - _FORK_TOLERANCE_SECONDS:
                last = next((row for row in _claude_rows(str(path)) if row.get("type") == "assistant"), {})
                at = datetime.fromisoformat(text_at(last, "timestamp")).timestamp()
                found += [str(path)] if abs(at - answered) < _FORK_TOLERANCE_SECONDS else []
    return found[0] if len(found) == 1 else ""


def _claude_rows(transcript: str) -> Iterator[Row]:
    rows = _newest_first(transcript, b'"parentUuid"')
    return (row for row in rows if row.get("uuid") and not row.get("isSidechain"))


def _is_prompt(row: Row) -> bool:
    return row.get("type") == "user" and not any(part.get("type") == "tool_result" for part in _parts(row))


def _parts(row: Row) -> list[Row]:
    return _objects(message.get("content")) if isinstance(message := row.get("message"), dict) else []


def _objects(items: object) -> list[Row]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _blocks_in(content: object) -> list[str]:
    texts = content if isinstance(content, list) else [content]
    return [block for text in texts if isinstance(text, str) for block in _BLOCK.findall(text)][::-1]


def _newest_first(transcript: str, mark: bytes) -> Iterator[Row]:
    """Yield the rows that hold `mark`."""
    with _mapped(transcript) as data:
        start = len(data)
        while (at := data.rfind(mark, 0, start)) >= 0:
            start, end = data.rfind(b"\n", 0, at) + 1, data.find(b"\n", at)
            with suppress(ValueError, RecursionError):
                if isinstance(row := json.loads(data[start : end if end >= 0 else None]), dict):
                    yield row


def _mapped(transcript: str) -> AbstractContextManager[mmap.mmap | bytes]:
    """Open a file to search it. One that is missing or empty holds nothing."""
    try:
        with Path(transcript).open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        return nullcontext(b"")
