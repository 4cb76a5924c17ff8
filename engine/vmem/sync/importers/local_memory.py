"""local-memory's memory.db."""

from typing import Any

import msgspec

from vmem.model.bundle import Note
from vmem.sync.formats.databases import ForeignDatabase
from vmem.sync.importers.rows import Found, from_epoch, from_rows, source

TOOL = "local-memory"


class _Row(msgspec.Struct):
    id: str
    content: str
    project_id: str | None = None
    created_at: Any = None


def is_store(database: ForeignDatabase) -> bool:
    return database.has("memories", "id", "content", "user_id", "project_id", "embedding")


def read_store(database: ForeignDatabase) -> Found:
    return from_rows("row", database.rows("memories"), _Row, _note)


def _note(row: _Row) -> Note:
    return Note(
        row.content, source(TOOL, row.id), project=row.project_id, created_at=from_epoch(row.created_at)
    )
