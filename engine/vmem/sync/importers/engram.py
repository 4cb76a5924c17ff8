"""engram's engram.db and its JSON export."""

from typing import Any

import msgspec

from vmem.model.bundle import Note
from vmem.sync.formats.databases import Database
from vmem.sync.importers.rows import Found, from_iso, from_rows, kind_of, source

TOOL = "engram"


class _Row(msgspec.Struct):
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


def is_store(database: Database) -> bool:
    return database.has("observations", "session_id", "title", "content", "project")


def read_store(database: Database) -> Found:
    return from_rows("observation", database.rows("observations"), _Row, _note)


def is_export(document: Any) -> bool:
    return isinstance(document, dict) and {"exported_at", "sessions", "observations"} <= document.keys()


def read_export(document: dict[str, Any]) -> Found:
    return from_rows("observation", msgspec.convert(document["observations"] or [], list[Any]), _Row, _note)


def _note(row: _Row) -> Note | None:
    if row.deleted_at:
        return None
    identity = (row.sync_id,) if row.sync_id else (row.id, row.session_id, row.created_at)
    return Note(
        row.content,
        source(TOOL, *identity),
        title=row.title,
        project=None if row.scope == "personal" else row.project,
        created_at=from_iso(row.created_at),
        kind=kind_of(row.type),
        topic=row.topic_key,
    )
