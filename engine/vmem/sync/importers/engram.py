"""engram's engram.db and its JSON export."""

from collections.abc import Iterable
from typing import Any

import msgspec

from vmem.model.bundle import Note
from vmem.model.scope import GLOBAL
from vmem.sync.formats.databases import ForeignDatabase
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


def is_store(database: ForeignDatabase) -> bool:
    return database.has("observations", "session_id", "title", "content", "project")


def read_store(database: ForeignDatabase) -> Found:
    return _notes(database.rows("observations"), database.rows("sessions"))


def is_export(document: Any) -> bool:
    return isinstance(document, dict) and {"exported_at", "sessions", "observations"} <= document.keys()


def read_export(document: dict[str, Any]) -> Found:
    return _notes(
        *(msgspec.convert(document[name] or [], list[Any]) for name in ("observations", "sessions"))
    )


def _notes(rows: Iterable[Any], sessions: Iterable[Any]) -> Found:
    folders = {
        str(session.get("project")): session["directory"]
        for session in sessions
        if isinstance(session, dict) and session.get("directory") and isinstance(session["directory"], str)
    }
    return from_rows("observation", rows, _Row, lambda row: _note(row, folders.get(row.project or "")))


def _note(row: _Row, folder: str | None) -> Note | None:
    if row.deleted_at:
        return None
    identity = (row.sync_id,) if row.sync_id else (row.id, row.session_id, row.created_at)
    return Note(
        row.content,
        source(TOOL, *identity),
        title=row.title,
        project=GLOBAL if row.scope == "personal" else row.project,
        folder=folder,
        created_at=from_iso(row.created_at),
        kind=kind_of(row.type),
        topic=row.topic_key,
    )
