"""Claude Code: a plugin with hooks, and a transcript of one JSON object a line."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vmem.errors import Message
from vmem.hosts import layouts
from vmem.hosts.user_files import read_json
from vmem.learning.transcripts.rows import (
    blocks_in,
    fitting,
    moment,
    newest_first,
    objects_in,
    shaped,
    text_at,
    text_in,
)
from vmem.ports.hosts import Collector, Event, Hooks, Host, Launch, Opening, Row, Setup, ToolCall

# What a person types when refusing a tool call arrives as that call's result.
_REFUSAL = re.compile(
    r"(?:The user doesn't want to proceed with this tool use|Permission for this tool use was denied)\."
    r".{0,300}?(?:the user said|reason for the rejection):\s*(.*?)(?:\n\nNote: The user's next message|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_HEADLESS = ("sdk", "mcp", "claude-code-github-action")
_RECENT_ROWS = 200
_FORK_TOLERANCE_SECONDS = 3


class _Line(Struct, rename="camel"):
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


class ClaudeCode(Host):
    name = "claude-code"
    title = "Claude Code"
    program = "claude"
    folder = ".claude"
    moved_by = ("CLAUDE_CONFIG_DIR", "")
    rule_files = (("**/CLAUDE.md", "**/CLAUDE.local.md", ".claude/rules/**"), ("**/AGENTS.md",))
    has_common_rows = True
    hooks = Hooks(
        {
            "SessionStart": "start",
            "SubagentStart": "subagent",
            "UserPromptSubmit": "prompt",
            "UserPromptExpansion": "slash",
            "PreToolUse": "before_tool",
            "PostToolUse": "after_tool",
            "PostToolUseFailure": "tool_failed",
            "PreCompact": "compaction",
            "Stop": "turn_end",
            "SessionEnd": "session_end",
        },
        {
            "Read": "read",
            **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
            **dict.fromkeys(("Bash", "PowerShell"), "shell"),
            "mcp__plugin_vmem_memory__memory_[a-z]+": "own",
        },
        max_characters=10_000,
    )

    def setup(self, launch: Launch) -> Setup:
        """Make a plugin in the skills folder, where it loads by itself, so that no setting is touched."""
        # Otherwise the model must search for the tools before it can know of them.
        server = layouts.server(self, launch) | {"alwaysLoad": True}
        own = {
            ".claude-plugin/plugin.json": layouts.manifest(),
            ".mcp.json": {"mcpServers": {"memory": server}},
            "hooks/hooks.json": layouts.hooks_file(layouts.hook_groups(self, launch, in_shell=False)),
            "skills/recall/SKILL.md": Path(__file__).with_name("recall_skill.md").read_text("utf-8"),
            **layouts.markdown_commands("commands/{}.md"),
        }
        return layouts.own_folder(self.home() / "skills/vmem", own)

    def fault(self) -> tuple[Message, Message] | None:
        if not read_json(path := self.home() / "settings.json").get("disableAllHooks"):
            return None
        mend = Message("Remove disableAllHooks from {path}.", path=path)
        return Message("Its hooks are turned off, so no notes arrive."), mend

    def complete(self, event: Event) -> Event:
        """Add the blocks that a rewind or a fork has left in the conversation."""
        if event.agent:
            return event
        if event.moment == "start" and text_at(event.data, "source") == "fork":
            return replace(event, blocks=_held_blocks(event.transcript) or _held_blocks(_forked_from(event)))
        # A rewind shows only once the next prompt is stored, which is after that prompt's hook.
        is_tool = event.moment in ("after_tool", "tool_failed")
        if event.moment == "prompt" or (is_tool and _turn_follows_rewind(event.transcript)):
            return replace(event, blocks=_held_blocks(event.transcript))
        return event

    def transcripts(self, project: Path) -> Iterable[Path]:
        return self.home().glob("projects/*/*.jsonl")

    def opening(self, rows: Sequence[Row]) -> Opening | None:
        named = [
            entry for entry in fitting(rows, _Line) if entry.session_id or (entry.uuid and entry.message)
        ]
        is_child = {bool(entry.is_sidechain) for entry in named if entry.message} == {True}
        return (
            Opening("", next((entry.cwd for entry in named if entry.cwd), None), is_child) if named else None
        )

    def read(self, rows: Iterable[Row], collector: Collector) -> None:
        calls: dict[str, _Block] = {}
        title = custom_title = None
        for row in rows:
            with collector.reading(row.place):
                entry = shaped(row.data, _Line)
                if entry.is_sidechain:
                    continue
                # A forked session starts with rows of its source, so the last id is the file's own.
                collector.session_id = entry.session_id or collector.session_id
                custom_title = entry.custom_title or custom_title
                title = entry.ai_title or (text_in(entry.summary) if entry.type == "summary" else title)
                if entry.type in ("user", "assistant"):
                    collector.scripted = (entry.entrypoint or "").startswith(_HEADLESS)
                    _read_message(entry, entry.uuid or row.id, calls, collector)
                elif isinstance(entry.attachment, dict):
                    _read_attachment(entry, entry.uuid or row.id, collector)
        collector.title = custom_title or title or ""


def _read_attachment(row: _Line, row_id: str, collector: Collector) -> None:
    attachment = row.attachment
    # What a person types while the agent is working is stored only in this form.
    if attachment.get("type") == "queued_command" and attachment.get("commandMode") == "prompt":
        if not attachment.get("isMeta"):
            collector.user(row_id, text_in(attachment.get("prompt")), moment(row.timestamp))
    else:
        collector.hidden(text_in(attachment.get("content")))


def _read_message(row: _Line, row_id: str, calls: dict[str, _Block], collector: Collector) -> None:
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


def _held_blocks(transcript: str) -> list[str] | None:
    """Return the blocks that the model still sees, or None if the transcript is not written yet."""
    blocks: list[str] = []
    rewound_to, is_written = None, False
    for row in _main_rows(transcript):
        if rewound_to and row["uuid"] != rewound_to:
            continue
        rewound_to, is_written = None, is_written or row.get("type") == "assistant"
        if row.get("subtype") == "compact_boundary":
            break
        if _is_prompt(row) and not (rewound_to := row.get("parentUuid")):
            break
        if text_at(row, "attachment.type") == "hook_additional_context":
            blocks += blocks_in(row["attachment"].get("content"))
        elif row.get("type") == "user" and not _is_prompt(row):  # A guard's refusal is a tool's error.
            blocks += blocks_in([part.get("content") for part in _parts(row) if part.get("is_error")])
    return blocks[::-1] if is_written and not rewound_to else None


def _turn_follows_rewind(transcript: str) -> bool:
    rows = islice(_main_rows(transcript), _RECENT_ROWS)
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
                last = next((row for row in _main_rows(str(path)) if row.get("type") == "assistant"), {})
                at = datetime.fromisoformat(text_at(last, "timestamp")).timestamp()
                found += [str(path)] if abs(at - answered) < _FORK_TOLERANCE_SECONDS else []
    return found[0] if len(found) == 1 else ""


def _main_rows(transcript: str) -> Iterator[dict[str, Any]]:
    rows = newest_first(transcript, b'"parentUuid"')
    return (row for row in rows if row.get("uuid") and not row.get("isSidechain"))


def _is_prompt(row: dict[str, Any]) -> bool:
    return row.get("type") == "user" and not any(part.get("type") == "tool_result" for part in _parts(row))


def _parts(row: dict[str, Any]) -> list[dict[str, Any]]:
    return objects_in(message.get("content")) if isinstance(message := row.get("message"), dict) else []
