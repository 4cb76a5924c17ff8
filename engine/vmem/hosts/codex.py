"""Codex: entries in its hooks.json and config.toml, and a rollout file whose events hold what was said."""

import json
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from vmem.config import jsonc
from vmem.errors import Message
from vmem.hosts import layouts
from vmem.hosts.user_files import TomlTable, read, read_json, read_toml, understanding
from vmem.learning.transcripts.rows import (
    MalformedError,
    fitting,
    moment,
    newest_first,
    shaped,
    text_at,
    text_in,
)
from vmem.ports.hosts import Collector, Event, Hooks, Host, Launch, Opening, Row, Setup, ToolCall

_MARK = " hook --host codex "
_LOOKS_FAILED = re.compile(r"\b(?:error|failed|fatal|traceback|not found)\b", re.IGNORECASE)
# The editor extension and the app put open files, selections and the like above what was typed.
_EDITOR_CONTEXT = re.compile(r"\A\s*# .*^## My request(?: for Codex)?:", re.DOTALL | re.MULTILINE)
_RECENT_ROWS = 200


class _Line(Struct):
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


class Codex(Host):
    name = "codex"
    title = "Codex"
    program = "codex"
    folder = ".codex"
    moved_by = ("CODEX_HOME", "")
    next_step = Message("Restart it, and trust vmem's hooks when it asks. Until then it has only the tools.")
    rule_files = (("AGENTS.override.md",), ("AGENTS.md",))
    hooks = Hooks(
        {
            "SessionStart": "start",
            "SubagentStart": "subagent",
            "UserPromptSubmit": "prompt",
            "PreToolUse": "before_tool",
            "PostToolUse": "after_tool",
            "Stop": "turn_end",
            "SessionEnd": "session_end",
        },
        {"Bash": "shell", "apply_patch": "edit"},
        max_characters=20_000,
        project_variable=None,
        typed_command=re.compile(rf"\${layouts.TYPED_COMMAND}", re.DOTALL),
    )

    def setup(self, launch: Launch) -> Setup:
        """Add entries to Codex's two files. An upgrade leaves them, or Codex would ask for trust again."""
        from vmem.config.keys import KEYS

        assert self.hooks
        groups = layouts.hook_groups(self, launch)
        for event, group in groups.items():
            if self.hooks.events[event] not in ("turn_end", "session_end"):  # It is in units of four bytes.
                group["hooks"][0]["additionalContextLimit"] = self.hooks.max_characters
        # Codex gives a server only the variables that are named here.
        names = [*layouts.FOLDER_VARIABLES, "XDG_RUNTIME_DIR", "CODEX_HOME", "VMEM_DATABASE_URL"]
        names += sorted(key.variable for key in KEYS.values())
        server = layouts.server(self, launch) | {"env_vars": names, "default_tools_approval_mode": "approve"}
        hooks, settings = _HooksEdit(self.home() / "hooks.json", groups), self.home() / "config.toml"
        return Setup(
            edits=[hooks, TomlTable(settings, ("mcp_servers", "vmem"), server), _TrustEdit(settings, hooks)]
        )

    def started_programs(self) -> list[str]:
        return [text_at(read_toml(self.home() / "config.toml"), "mcp_servers.vmem.command")]

    def fault(self) -> tuple[Message, Message] | None:
        assert self.hooks
        path, settings, trusted = self.home() / "hooks.json", read_toml(self.home() / "config.toml"), set()
        for handler in _handlers(read_json(path)):
            state = jsonc.entries_at(settings, handler.trust_table(path)) or {}
            if handler.is_ours and "trusted_hash" in state and state.get("enabled", True):
                trusted.add(handler.event)
        if not (events := ", ".join(event for event in self.hooks.events if event not in trusted)):
            return None
        mend = Message("Run `vmem install codex`, start Codex, and trust vmem's hooks when it asks.")
        return Message("These hooks are not trusted, so they do not run: {events}.", events=events), mend

    def complete(self, event: Event) -> Event:
        """Add the project, since `cwd` is that of one command, and whether the command failed."""
        with suppress(OSError, ValueError), Path(event.transcript).open("rb") as file:
            event = replace(
                event, project=text_at(json.loads(file.readline()), "payload.cwd") or event.project
            )
        if event.moment != "after_tool" or event.use != "shell":
            return event
        for row in islice(newest_first(event.transcript, b'"CommandExecution"'), _RECENT_ROWS):
            if text_at(row, "payload.item.id") == text_at(event.data, "tool_use_id"):
                return replace(event, failed=bool(row["payload"]["item"].get("exit_code")))
        return replace(event, failed=bool(_LOOKS_FAILED.search(event.output)))

    def transcripts(self, project: Path) -> Iterable[Path]:
        paths = self.home().glob("*sessions/**/rollout-*.jsonl*")
        return (path for path in paths if path.suffix in (".jsonl", ".zst"))

    def opening(self, rows: Sequence[Row]) -> Opening | None:
        with suppress(MalformedError):
            if (first := next(fitting(rows[:1], _Line), None)) and first.type == "session_meta":
                meta = shaped(first.payload, _Meta)
                is_child = meta.thread_source == "subagent" or (
                    isinstance(meta.source, dict) and "subagent" in meta.source
                )
                return Opening(meta.id, meta.cwd, is_child, scripted=meta.source in ("exec", "mcp"))
        return None

    def read(self, rows: Iterable[Row], collector: Collector) -> None:
        last_said = None
        for row in rows:
            with collector.reading(row.place):
                entry = shaped(row.data, _Line)
                payload, at = entry.payload, moment(entry.timestamp)
                if entry.type == "response_item" and payload.get("role") == "developer":
                    collector.hidden(text_in(payload.get("content")))
                elif entry.type == "event_msg" and (item := _item(payload)):
                    if item.type not in ("UserMessage", "AgentMessage"):
                        _read_tool(item, item.id or row.id, at, collector)
                    # Older versions write a message in another form, and some write both.
                    elif (said := (item.type, text_in(item.content or item.message))) != last_said:
                        last_said = said
                        if item.type == "UserMessage":
                            collector.user(item.id or row.id, _EDITOR_CONTEXT.sub("", said[1]), at)
                        else:
                            collector.assistant(item.id or row.id, said[1], at)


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


class _Handler(NamedTuple):
    """One command in hooks.json. Codex records trust in it by its group's position and its own."""

    event: str
    position: int
    place: int
    group: dict[str, Any]

    @property
    def value(self) -> Any:
        return self.group["hooks"][self.place]

    @property
    def is_ours(self) -> bool:
        return _MARK in text_at(self.value, "command")

    def trust_table(self, hooks_file: Path) -> tuple[str, ...]:
        label = re.sub("(?<=.)(?=[A-Z])", "_", self.event).lower()
        return "hooks", "state", f"{hooks_file}:{label}:{self.position}:{self.place}"


def _handlers(document: dict[str, Any]) -> Iterator[_Handler]:
    events = document.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for position, group in enumerate(groups if isinstance(groups, list) else ()):
            if isinstance(group, dict) and isinstance(group.get("hooks"), list):
                yield from (_Handler(event, position, place, group) for place in range(len(group["hooks"])))


class _HooksEdit(Struct, frozen=True):
    """vmem's handlers in hooks.json. A group that also holds the user's is edited only in that handler."""

    path: Path
    groups: Mapping[str, Any]

    def added_to(self, text: str) -> str:
        earlier = {handler.event: handler for handler in _handlers(jsonc.parse(text)) if handler.is_ours}
        for event, group in self.groups.items():
            if (old := earlier.get(event)) and len(old.group["hooks"]) > 1:
                shared = ("hooks", event, old.position, "hooks")
                text = jsonc.with_entry(text, shared, None, group["hooks"][0], old.value)
            else:
                text = jsonc.with_entry(text, ("hooks", event), None, group, old and old.group)
        return text

    def removed_from(self, text: str) -> str:
        for old in reversed([handler for handler in _handlers(jsonc.parse(text)) if handler.is_ours]):
            if len(old.group["hooks"]) > 1:
                text = jsonc.without_entry(text, ("hooks", old.event, old.position, "hooks"), None, old.value)
            else:
                text = jsonc.without_entry(text, ("hooks", old.event), None, old.group)
        return text


class _TrustEdit(Struct, frozen=True):
    """Makes config.toml's records of trust follow an edit of the hooks. vmem never grants trust.

    A record moves with its handler, and goes when that changes or goes.
    """

    path: Path
    hooks: _HooksEdit

    def added_to(self, text: str) -> str:
        return self._following(text, self.hooks.added_to)

    def removed_from(self, text: str) -> str:
        return self._following(text, self.hooks.removed_from)

    def _following(self, text: str, edit: Callable[[str], str]) -> str:
        def content(handler: _Handler) -> object:
            return handler.event, handler.group.get("matcher"), handler.value

        with understanding(file := self.hooks.path):
            before, after = (list(_handlers(jsonc.parse(t))) for t in (read(file), edit(read(file))))
        settings, moved = read_toml(self.path), []
        for old in before:
            if new := next((handler for handler in after if content(handler) == content(old)), None):
                after.remove(new)
            if not new or new.trust_table(file) != old.trust_table(file):
                text = TomlTable(self.path, old.trust_table(file)).removed_from(text)
                if new and (record := jsonc.entries_at(settings, old.trust_table(file))):
                    moved.append(TomlTable(self.path, new.trust_table(file), record))
        for table in moved:
            text = table.added_to(text)
        return text
