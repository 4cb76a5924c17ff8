"""opencode 1.x and 2.x: a plugin in JavaScript, and sessions in a SQLite store or an export of one."""

import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from vmem.errors import InvalidInputError
from vmem.files import database_uri
from vmem.hosts import layouts
from vmem.hosts.user_files import JsonEntry
from vmem.learning.transcripts.rows import (
    MalformedError,
    fitting,
    moment,
    objects_in,
    parse,
    shaped,
    text_at,
    text_in,
)
from vmem.model.transcript import Route
from vmem.ports.hosts import Collector, Host, Launch, Opening, Row, RuleFiles, Setup, ToolCall

# 2.x loads server.js and tui.js from each folder in plugins/. 1.x loads only files, and what tui.json lists.
_LOADER = """// Written by `vmem install opencode`, for opencode 1.x. 2.x loads the vmem folder itself.
import { server } from "./vmem/server-1.js"

export default { id: "vmem-1", server, setup() {} }
"""
_TUI_LOADER = "./plugins/vmem/tui-1.js"
# `opencode run` puts quotes around each argument that has a space in it, and joins the arguments.
_RUN_ARGUMENT = re.compile(r'"((?:\\"|[^"])*+)"')
_REFUSAL = re.compile(r"(?:Error: )?The user rejected permission .{0,60} following feedback: (.+)", re.DOTALL)
_UNFINISHED = ("pending", "streaming", "running")
_SESSION_TABLES = ("session", "session_v2")
_READABLE = frozenset((*_SESSION_TABLES, "message", "part", "session_message", "sqlite_master"))
# All that tells of `opencode run`, and only in 1.x.
_NO_QUESTIONS = {"permission": "question", "pattern": "*", "action": "deny"}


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


class _Part(Struct):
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


class _StoredV2(Struct):
    id: str
    type: str
    time: _Time = field(default_factory=_Time)
    text: str | None = None
    metadata: dict[str, Any] | None = None
    content: list[_Part] = field(default_factory=list)
    error: Any = None


class _Message(Struct, frozen=True):
    id: str
    role: str
    time: _Time
    parts: Sequence[_Part]
    aborted: bool
    route: Route


class _Session(Struct):
    id: str
    title: str | None = None
    parent_id: str | None = field(default=None, name="parentID")
    directory: str | None = None
    location: Any = None
    permission: Any = None
    updated: int | None = None
    table: str = ""

    def opening(self) -> Opening:
        folder = self.directory or text_at(self.location, "directory") or None
        scripted = _NO_QUESTIONS in objects_in(self.permission)
        return Opening(self.id, folder, bool(self.parent_id), scripted, moment(self.updated))


class _Export(Struct):
    info: _Session
    messages: list[Any]


class _ExportedV1(Struct):
    info: Any
    parts: list[Any]


class Opencode(Host):
    name = "opencode"
    title = "opencode"
    program = "opencode"
    folder = ".config/opencode"
    moved_by = ("XDG_CONFIG_HOME", "opencode")
    has_plugin = True
    lends_model = True
    keeps_database = True
    rule_files = RuleFiles((("AGENTS.md",),), nested=True, personal=("AGENTS.md",))

    def setup(self, launch: Launch) -> Setup:
        """Write one layout that both 1.x and 2.x load."""
        config = self.home()
        own = layouts.own_folder(config / "plugins/vmem", layouts.plugin_files(self, launch))
        chosen, other = (
            JsonEntry(config / name, ("plugin",), None, _TUI_LOADER) for name in ("tui.jsonc", "tui.json")
        )
        if not chosen.path.exists():
            chosen, other = other, chosen
        copied = JsonEntry(config / "cli.json", ("plugins",), None, _TUI_LOADER)
        return Setup(
            own.folder, {**own.files, config / "plugins/vmem-1.js": _LOADER}, [chosen], [other, copied]
        )

    def transcripts(self, project: Path) -> Iterable[Path]:
        """Return the store of each channel. opencode follows the XDG layout on every platform."""
        folder = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "opencode"
        if chosen := os.environ.get("OPENCODE_DB"):
            return [folder / chosen]
        return [folder / "opencode.db", *sorted(folder.glob("opencode-*.db"))]

    def opening(self, rows: Sequence[Row]) -> Opening | None:
        export = next(fitting(rows[:1], _Export), None)
        return export.info.opening() if export else None

    def read(self, rows: Iterable[Row], collector: Collector) -> None:
        """Read the JSON that opencode prints when it exports a session."""
        export, messages = next(fitting(rows, _Export)), []
        collector.title = export.info.title or ""
        for number, data in enumerate(export.messages, 1):
            with collector.reading(place := f"message {number}"):
                is_v1 = isinstance(data, dict) and "info" in data
                messages.append(_exported_v1(data, place, collector) if is_v1 else _message_v2(data))
        _collect(messages, collector)

    def stored_sessions(self, database: Path, session_id: str | None) -> list[Opening]:
        with open_store(database) as store:
            return [session.opening() for session in _sessions(store, session_id)]

    def read_stored(self, database: Path, session_id: str, count: int | None, collector: Collector) -> bool:
        with open_store(database) as store:
            for session in _sessions(store, session_id):
                collector.title = session.title or ""
                read_latest = _stored_v1 if session.table == "session" else _stored_v2
                return read_latest(store, session_id, count or -1, collector) == count
        return False


@contextmanager
def open_store(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a store to read its sessions, and nothing else: it also holds the user's credentials."""

    def authorize(action: int, table: str | None, *_: str | None) -> int:
        is_barred = action == sqlite3.SQLITE_READ and table not in _READABLE
        return sqlite3.SQLITE_DENY if is_barred else sqlite3.SQLITE_OK

    try:
        uri = f"{database_uri(path.absolute())}?mode=ro"
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.set_authorizer(authorize)
            connection.execute("BEGIN")  # One view of all the tables, while opencode goes on writing.
            yield connection
    except sqlite3.Error as error:
        raise InvalidInputError(
            "{path} cannot be read as an opencode store: {reason}.", path=path, reason=error
        ) from None


def _sessions(store: sqlite3.Connection, session_id: str | None) -> list[_Session]:
    """Return them oldest first. 2.x copies the sessions of 1.x, and the newer copy counts."""
    present = {name for (name,) in store.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if not (tables := [table for table in _SESSION_TABLES if table in present]):
        raise sqlite3.DatabaseError("it has no table of sessions")
    where, values = ("", ()) if session_id is None else ("WHERE id = ?", (session_id,))
    found = []
    for table in tables:
        columns = [column[0] for column in store.execute(f"SELECT * FROM {table} LIMIT 0").description]
        permission = "permission" if "permission" in columns else "NULL"
        wanted = f"id, title, parent_id, directory, {permission}, CAST(time_updated AS INTEGER)"
        for id_, title, parent, folder, rules, updated in store.execute(
            f"SELECT {wanted} FROM {table} {where}", values
        ):
            with suppress(MalformedError):
                rules = parse(rules)
            found.append(_Session(id_, title, parent, folder, None, rules, updated, table))
    newest = {session.id: session for session in sorted(found, key=lambda session: session.updated or 0)}
    return sorted(newest.values(), key=lambda session: session.updated or 0)


def _stored_v1(store: sqlite3.Connection, session_id: str, limit: int, collector: Collector) -> int:
    """Collect the latest messages, and return how many rows that took."""
    parts, messages = defaultdict(list), []
    latest = "FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT ?"
    for part_id, message_id, data in store.execute(
        f"SELECT id, message_id, data FROM part WHERE message_id IN (SELECT id {latest}) ORDER BY id",
        (session_id, limit),
    ):
        with collector.reading(f"part {part_id}"):
            parts[message_id].append(shaped(parse(data), _Part))
    rows = store.execute(f"SELECT id, data {latest}", (session_id, limit)).fetchall()
    for message_id, data in reversed(rows):
        with collector.reading(f"message {message_id}"):
            messages.append(_message_v1(_record(data, id=message_id), parts[message_id]))
    _collect(messages, collector)
    return len(rows)


def _stored_v2(store: sqlite3.Connection, session_id: str, limit: int, collector: Collector) -> int:
    messages = []
    rows = store.execute(
        "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq DESC LIMIT ?",
        (session_id, limit),
    ).fetchall()
    for message_id, kind, data in reversed(rows):
        with collector.reading(f"message {message_id}"):
            messages.append(_message_v2(_record(data, id=message_id, type=kind)))
    _collect(messages, collector)
    return len(rows)


def _record(data: str, **columns: str) -> dict[str, Any]:
    return shaped(parse(data), dict[str, Any]) | columns


def _exported_v1(data: object, place: str, collector: Collector) -> _Message:
    exported, parts = shaped(data, _ExportedV1), []
    for number, part in enumerate(exported.parts, 1):
        with collector.reading(f"{place}, part {number}"):
            parts.append(shaped(part, _Part))
    return _message_v1(exported.info, parts)


def _message_v1(info: object, parts: Sequence[_Part]) -> _Message:
    stored = shaped(info, _Info)
    role = "compaction" if stored.summary is True else stored.role
    route = Route(text_at(info, "providerID"), model=text_at(info, "modelID"))
    return _Message(stored.id, role, stored.time, parts, bool(stored.error), route)


def _message_v2(data: object) -> _Message:
    stored = shaped(data, _StoredV2)
    parts = stored.content or [_Part("text", stored.text or "", metadata=stored.metadata)]
    route = Route(text_at(data, "model.providerID"), model=text_at(data, "model.id"))
    return _Message(stored.id, stored.type, stored.time, parts, bool(stored.error), route)


def _collect(messages: Sequence[_Message], collector: Collector) -> None:
    for message in _finished(messages):
        if message.role == "user":
            _collect_user(message, collector)
        elif message.role == "assistant":
            collector.sent_to(message.route)
            _collect_assistant(message, collector)
        else:
            for part in message.parts:
                collector.hidden(part.text)


def _finished(messages: Sequence[_Message]) -> Sequence[_Message]:
    """Return all before an answer that is still being written, so that a later reading only adds."""
    for position in reversed(range(len(messages))):
        if (message := messages[position]).role == "assistant":
            return messages if message.time.completed or message.aborted else messages[:position]
    return messages


def _collect_user(message: _Message, collector: Collector) -> None:
    texts = [part for part in message.parts if part.type == "text"]
    typed = [_unquoted(part.text) for part in texts if not _is_added(part)]
    if typed:
        collector.user(message.id, "\n\n".join(typed), moment(message.time.created))
    for part in filter(_is_added, texts):
        # vmem shows its reply to a slash command as an ignored part.
        (collector.shown if part.ignored else collector.hidden)(part.text)


def _collect_assistant(message: _Message, collector: Collector) -> None:
    at = moment(message.time.created)
    for position, part in enumerate(part for part in message.parts if part.type in ("text", "tool")):
        part_id, state = f"{message.id}:{position}", part.state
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


def _is_added(part: _Part) -> bool:
    return bool(part.synthetic or part.ignored) or "vmem" in (part.metadata or {})


def _unquoted(text: str) -> str:
    """Remove the quotes from a prompt that was one argument. With more, they may be the person's own."""
    argument = _RUN_ARGUMENT.match(text)
    if argument and " " in argument[1] and text[argument.end() :][:1] in ("", "\n"):
        return argument[1].replace('\\"', '"') + text[argument.end() :]
    return text
