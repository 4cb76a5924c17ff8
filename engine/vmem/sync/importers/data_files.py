"""Reads the databases and JSON files of other memory tools. `read_data_file` tells which tool wrote one."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path, PureWindowsPath
from typing import Any

import msgspec

from vmem.errors import InvalidInputError
from vmem.files import MEGABYTE, opening, read_lines, read_text
from vmem.model.bundle import Note, Notes
from vmem.model.clock import now
from vmem.model.scope import GLOBAL
from vmem.sync.formats.databases import ForeignDatabase, is_database, opened
from vmem.sync.formats.exports import UNREADABLE
from vmem.sync.importers.rows import (
    Found,
    comma_list,
    from_epoch,
    from_iso,
    from_rows,
    gathered,
    kind_of,
    source,
)
from vmem.text.display import one_line
from vmem.text.secrets import redact, without_password
from vmem.validation import MAX_LIST_LENGTH

MAX_JSON_BYTES = 256 * MEGABYTE
_CLAUDE_MEM, _ENGRAM, _OPENCODE_MEM = "claude-mem", "engram", "opencode-mem"
_LOCAL_MEMORY, _MEM0, _MCP, _PG_MEMORY = "local-memory", "mem0", "MCP memory server", "opcode-pg-memory"


def read_data_file(path: Path) -> tuple[str, list[Note | str]] | None:
    """Return the tool that wrote a file and what it holds, or None if it is no known tool's."""
    if is_database(path):
        with opened(path) as database:
            tool, found = _from_database(database)
            return (tool, list(found)) if tool else None
    if (start := opening(path)).startswith(b"{") and _GRAPH_SIGNATURE.search(start):
        return _MCP, list(_mcp_graph(path))
    if not looks_like_json(path) or path.suffix.lower() == ".jsonl":
        return None
    try:
        document = msgspec.json.decode(read_text(path, MAX_JSON_BYTES))
    except UNREADABLE as error:
        template = "{path} is cut short, or is not valid JSON ({reason})."
        raise InvalidInputError(template, path=path, reason=error) from None
    try:
        tool, found = _from_export(document)
        return (tool, list(found)) if tool else None
    except UNREADABLE as error:
        raise InvalidInputError("{path} cannot be imported: {reason}.", path=path, reason=error) from None


def looks_like_json(path: Path) -> bool:
    return path.suffix.lower() == ".json" or opening(path).startswith((b"{", b"["))


def _from_database(database: ForeignDatabase) -> tuple[str, Iterable[Note | str]]:
    if database.has("memories", "id", "content", "user_id", "project_id", "embedding"):
        return _LOCAL_MEMORY, from_rows("row", database.rows("memories"), _LocalRow, _LocalRow.note)
    if database.has("observations", "project", "text", "created_at_epoch"):
        return _CLAUDE_MEM, _claude_mem(database.rows("observations"), database.rows("session_summaries"))
    if database.has("memories", "id", "content", "container_tag"):
        return _OPENCODE_MEM, from_rows("row", database.rows("memories"), _OpencodeRow, _OpencodeRow.note)
    if database.has("observations", "session_id", "title", "content", "project"):
        return _ENGRAM, _engram(database.rows("observations"), database.rows("sessions"))
    return "", ()


def _from_export(document: Any) -> tuple[str, Iterable[Note | str]]:
    def rows(name: str) -> list[Any]:
        return msgspec.convert(document[name] or [], list[Any])

    match document:
        case {"schemaVersion": _, "memories": _}:
            return _OPENCODE_MEM, _opencode_export(document)
        case {"exported_at": _, "sessions": _, "observations": _}:
            return _ENGRAM, _engram(rows("observations"), rows("sessions"))
        case {"exportedAt": _, "observations": _, "summaries": _}:
            return _CLAUDE_MEM, _claude_mem(rows("observations"), rows("summaries"))
        case {"results": list(results)} | list(results):
            if any(isinstance(row, dict) and {"id", "memory"} <= row.keys() for row in results):
                return _MEM0, _mem0(results, document if isinstance(document, dict) else {})
    return "", ()


# local-memory's memory.db


class _LocalRow(msgspec.Struct):
    id: str
    content: str
    project_id: str | None = None
    created_at: Any = None

    def note(self) -> Note:
        created = from_epoch(self.created_at)
        return Note(self.content, source(_LOCAL_MEMORY, self.id), project=self.project_id, created_at=created)


# claude-mem's claude-mem.db and JSON export: its observations and session summaries

_List = str | tuple[str, ...] | None


class _ClaudeMemRow(msgspec.Struct):
    id: int
    project: str | None = None
    merged_into_project: str | None = None
    created_at: Any = None
    created_at_epoch: Any = None

    @property
    def created(self) -> datetime | None:
        return from_epoch(self.created_at_epoch, 1000) or from_iso(self.created_at)

    def as_note(self, table: str, text: str, **fields: Any) -> Note:
        # Every database counts from 1, and session ids get rewritten. The millisecond tells rows apart.
        identity = source(_CLAUDE_MEM, table, self.id, self.created or text)
        # A worktree is named `project/worktree`.
        project = self.merged_into_project or self.project or ""
        project = project.partition("/")[0] or project
        return Note(text, identity, project=project, created_at=self.created, **fields)


class _ClaudeMemObservation(_ClaudeMemRow):
    type: str | None = None
    title: str | None = None
    subtitle: str | None = None
    text: str | None = None
    narrative: str | None = None
    facts: _List = None
    concepts: _List = None
    files_modified: _List = None

    def note(self) -> Note:
        if self.type == "sensitive":
            raise ValueError("claude-mem marks it as sensitive")
        facts = "\n".join(f"- {fact}" for fact in _strings(self.facts))
        text = "\n\n".join(filter(None, (self.narrative or self.text, facts))) or self.subtitle or self.title
        files = [path for path in _strings(self.files_modified) if not PureWindowsPath(path).anchor]
        return self.as_note(
            "observation",
            text or "",
            title=self.title,
            kind=kind_of(self.type),
            tags=_strings(self.concepts),
            files=tuple(files[:MAX_LIST_LENGTH]),
        )


class _ClaudeMemSummary(_ClaudeMemRow):
    request: str | None = None
    investigated: str | None = None
    learned: str | None = None
    completed: str | None = None
    next_steps: str | None = None
    notes: str | None = None

    def note(self) -> Note:
        parts = {
            "Investigated": self.investigated,
            "Learned": self.learned,
            "Completed": self.completed,
            "Next steps": self.next_steps,
            "Notes": self.notes,
        }
        text = "\n".join(f"{label}: {value}" for label, value in parts.items() if value)
        return self.as_note("summary", text, title=self.request, kind="summary")


def _claude_mem(observations: Iterable[Any], summaries: Iterable[Any]) -> Found:
    yield from from_rows("observation", observations, _ClaudeMemObservation, _ClaudeMemObservation.note)
    yield from from_rows("summary", summaries, _ClaudeMemSummary, _ClaudeMemSummary.note)


def _strings(array: _List) -> tuple[str, ...]:
    if not array or isinstance(array, tuple):
        return array or ()
    try:
        return msgspec.json.decode(array, type=tuple[str, ...] | None) or ()
    except msgspec.MsgspecError:
        raise ValueError("its facts, concepts or files are not a JSON list of strings") from None


# engram's engram.db and JSON export


class _EngramRow(msgspec.Struct):
    id: int
    content: str
    sync_id: str | None = None
    session_id: str | None = None
    type: str | None = None
    title: str | None = None
    project: str | None = None
    scope: str | None = None
    topic_key: str | None = None
    created_at: Any = None
    deleted_at: Any = None

    def note(self, folder: str | None) -> Note | None:
        if self.deleted_at:
            return None
        identity = (self.sync_id,) if self.sync_id else (self.id, self.session_id, self.created_at)
        return Note(
            self.content,
            source(_ENGRAM, *identity),
            title=self.title,
            project=GLOBAL if self.scope == "personal" else self.project,
            folder=folder,
            created_at=from_iso(self.created_at),
            kind=kind_of(self.type),
            topic=self.topic_key,
        )


def _engram(rows: Iterable[Any], sessions: Iterable[Any]) -> Found:
    folders = {
        str(session.get("project")): session["directory"]
        for session in sessions
        if isinstance(session, dict) and session.get("directory") and isinstance(session["directory"], str)
    }
    return from_rows("observation", rows, _EngramRow, lambda row: row.note(folders.get(row.project or "")))


# opencode-mem's shards, in libSQL or plain SQLite, and its JSON export

_TAGS_LINE = re.compile(r"\n\nTags: ([^\n]*)\Z")


class _OpencodeRow(msgspec.Struct):
    id: str
    content: str
    type: str | None = None
    tags: str | tuple[str, ...] | None = None
    created_at: Any = None
    is_pinned: bool | int | None = None
    container_tag: str | None = None
    project_name: str | None = None
    project_path: str | None = None

    def note(self) -> Note:
        text = self.content.rstrip()
        tags = self.tags if isinstance(self.tags, tuple) else comma_list(self.tags)
        if line := _TAGS_LINE.search(text):
            text, tags = text[: line.start()], (*tags, *comma_list(line[1]))
        project = self.project_name or PureWindowsPath(self.project_path or "").name
        return Note(
            text,
            source(_OPENCODE_MEM, self.id),
            project=GLOBAL if "_user_" in (self.container_tag or "") else project,
            folder=self.project_path,
            created_at=from_epoch(self.created_at, 1000),
            tags=tags,
            kind=kind_of(self.type),
            pinned=bool(self.is_pinned),
        )


class _OpencodeExported(_OpencodeRow):
    created_at: Any = msgspec.field(default=None, name="createdAt")
    is_pinned: bool | int | None = msgspec.field(default=None, name="isPinned")
    project_name: str | None = msgspec.field(default=None, name="projectName")
    project_path: str | None = msgspec.field(default=None, name="projectPath")


def shards_in(folder: Path) -> list[Path]:
    """Return the shards, and not the `.legacy.bak` files, which keep memories that were deleted since."""
    places = [f"{data}{scope}" for data in ("", "data/") for scope in ("projects", "users")]
    return [shard for place in places for shard in sorted((folder / place).glob("*_shard_*.db"))]


def lists_shards(path: Path) -> bool:
    with opened(path) as database:
        return database.has("shards", "scope_hash", "shard_index", "db_path")


def _opencode_export(document: dict[str, Any]) -> Found:
    if document["schemaVersion"] != 1:
        raise ValueError("its schemaVersion is not 1, the only one that this vmem reads")
    origin = document.get("source")
    names = ("projectName", "projectPath")
    project = {name: origin.get(name) for name in names} if isinstance(origin, dict) else {}
    rows = msgspec.convert(document["memories"], list[Any])
    whole = (project | row if isinstance(row, dict) else row for row in rows)
    return from_rows("memory", whole, _OpencodeExported, _OpencodeRow.note)


# What mem0's `get_all()` returns, from the open-source SDK or a page of the platform's API

_MEM0_LIMIT = 20


class _Mem0Row(msgspec.Struct):
    id: str
    memory: str
    app_id: str | None = None
    user_id: str | None = None
    agent_id: str | None = None
    run_id: str | None = None
    categories: tuple[str, ...] | None = None
    metadata: dict[str, Any] | None = None
    created_at: Any = None
    expiration_date: str | None = None
    replaced_by: Any = None

    def note(self, *, names_user: bool) -> Note | None:
        expires_at = None
        if self.expiration_date:
            if not (last_day := from_iso(self.expiration_date)):
                raise ValueError("its expiration_date is not a date like 2026-03-31")
            # mem0 still shows it on that day. The last year of the calendar is a way to say never.
            expires_at = last_day + timedelta(days=1) if last_day.year < 9999 else None
        if self.replaced_by or (expires_at and expires_at <= now()):
            return None
        owners = {"user_id": self.user_id, "agent_id": self.agent_id, "run_id": self.run_id}
        return Note(
            self.memory,
            source(_MEM0, self.id),
            title=self.user_id if names_user else None,
            project=self.app_id,
            created_at=from_iso(self.created_at),
            tags=self.categories or (),
            metadata={name: id_ for name, id_ in owners.items() if id_} | (self.metadata or {}),
            expires_at=expires_at,
        )


def _mem0(rows: list[Any], page: dict[str, Any]) -> Found:
    users = {str(row.get("user_id")) for row in rows if isinstance(row, dict)}
    yield from from_rows("memory", rows, _Mem0Row, lambda row: row.note(names_user=len(users) > 1))
    if page.get("next"):
        yield "the pages after this one. Save each of them too, and import them together"
    elif len(rows) == _MEM0_LIMIT and "count" not in page:
        yield f"any memories after these {_MEM0_LIMIT}, where get_all() stops without a larger top_k"


# The knowledge graph of the reference MCP memory server, in JSON Lines

_GRAPH_SIGNATURE = re.compile(rb'(?m)^\s{0,20}\{[^\n{]*"(?:entityType|relationType)"\s*:')


class _Entity(msgspec.Struct, tag="entity", rename="camel"):
    name: str
    entity_type: str = ""
    observations: tuple[object, ...] = ()

    def note(self, observation: str) -> Note:
        return Note(observation, source(_MCP, self.name, observation), self.name, tags=(self.entity_type,))


class _Relation(msgspec.Struct, tag="relation", rename={"start": "from", "relation": "relationType"}):
    start: str
    relation: str
    to: str


def _mcp_graph(path: Path) -> Found:
    decoder: msgspec.json.Decoder[_Entity | _Relation] = msgspec.json.Decoder(_Entity | _Relation)
    for number, line in enumerate(read_lines(path, MAX_JSON_BYTES), 1):
        if not line.strip():
            continue
        try:
            item = decoder.decode(line)
        except UNREADABLE as error:
            yield f"line {number}: {error}"
            continue
        if isinstance(item, _Entity) and not item.observations:
            yield f"line {number}: the entity {one_line(redact(item.name), 80)} has no observations"
        elif isinstance(item, _Entity):
            yield from from_rows(f"line {number}, observation", item.observations, str, item.note)
        else:
            parts = item.start, item.relation, item.to
            yield Note(" ".join(parts), source(_MCP, *parts), tags=("relation",))


# opcode-pg-memory's PostgreSQL database, by its URL

_PG_SESSION = "LEFT JOIN session_map s ON s.id = t.session_map_id"
_PG_SUMMARY = ", ".join(
    f"'{part.replace('_', ' ').capitalize()}: ' || NULLIF({part}, '')"
    for part in ("request", "investigated", "learned", "completed", "next_steps")
)
_PG_QUERIES = {
    "observations": "SELECT t.id::text, tool_input_summary, project_id, t.created_at"
    f" FROM observations t {_PG_SESSION}"
    " WHERE tool_name IN ('user_message', 'import_document', 'session:user', 'session:agent')",
    "reflections": f"SELECT t.id::text, summary, project_id, t.created_at FROM reflections t {_PG_SESSION}",
    "session_summaries": f"SELECT id::text, concat_ws(chr(10), {_PG_SUMMARY}), project_id, created_at"
    " FROM session_summaries",
}


class _PgRow(msgspec.Struct, array_like=True):
    id: str
    text: str
    project: str | None
    created_at: datetime | None

    def note(self) -> Note:
        return Note(self.text, source(_PG_MEMORY, self.id), project=self.project, created_at=self.created_at)


def read_pg_memory(url: str) -> Notes:
    try:
        import psycopg
    except ImportError:
        template = "Reading {tool} needs PostgreSQL's client library, libpq. Install it and put it on PATH."
        raise InvalidInputError(template, tool=_PG_MEMORY) from None

    try:
        with psycopg.connect(url, connect_timeout=10) as connection:
            connection.read_only = True
            exists = "SELECT to_regclass(%s) IS NOT NULL"
            tables = [t for t in _PG_QUERIES if connection.execute(exists, (t,)).fetchall()[0][0]]
            rows = {table: connection.execute(_PG_QUERIES[table]).fetchall() for table in tables}
    except psycopg.Error as error:
        reason = without_password(str(error), url).partition("\n")[0]
        template = "The {tool} database cannot be read: {reason}"
        raise InvalidInputError(template, tool=_PG_MEMORY, reason=reason) from None
    if "observations" not in rows:
        raise InvalidInputError(
            "That database is not {tool}'s: it has no observations table.", tool=_PG_MEMORY
        )
    found = (item for table, own in rows.items() for item in from_rows(table, own, _PgRow, _PgRow.note))
    return gathered(_PG_MEMORY, found)
