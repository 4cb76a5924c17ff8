"""opencode-mem's shards, in libSQL or plain SQLite, and its JSON export."""

import re
from pathlib import Path, PureWindowsPath
from typing import Any

import msgspec

from vmem.model.bundle import Note
from vmem.model.scope import GLOBAL
from vmem.sync.formats.databases import ForeignDatabase
from vmem.sync.importers.rows import Found, comma_list, from_epoch, from_rows, kind_of, source

TOOL = "opencode-mem"
_TAGS_LINE = re.compile(r"\n\nTags: ([^\n]*)\Z")


class _Row(msgspec.Struct):
    id: str
    content: str
    type: str | None = None
    tags: str | tuple[str, ...] | None = None
    created_at: Any = None
    is_pinned: bool | int | None = None
    container_tag: str | None = None
    project_name: str | None = None
    project_path: str | None = None


class _Exported(_Row):
    created_at: Any = msgspec.field(default=None, name="createdAt")
    is_pinned: bool | int | None = msgspec.field(default=None, name="isPinned")
    project_name: str | None = msgspec.field(default=None, name="projectName")
    project_path: str | None = msgspec.field(default=None, name="projectPath")


def shards_in(folder: Path) -> list[Path]:
    """Return the shards, and not the `.legacy.bak` files, which keep memories that were deleted since."""
    places = [f"{data}{scope}" for data in ("", "data/") for scope in ("projects", "users")]
    return [shard for place in places for shard in sorted((folder / place).glob("*_shard_*.db"))]


def is_list_of_shards(database: ForeignDatabase) -> bool:
    return database.has("shards", "scope_hash", "shard_index", "db_path")


def is_store(database: ForeignDatabase) -> bool:
    return database.has("memories", "id", "content", "container_tag")


def read_store(database: ForeignDatabase) -> Found:
    return from_rows("row", database.rows("memories"), _Row, _note)


def is_export(document: Any) -> bool:
    return isinstance(document, dict) and "schemaVersion" in document and "memories" in document


def read_export(document: dict[str, Any]) -> Found:
    if document["schemaVersion"] != 1:
        raise ValueError("its schemaVersion is not 1, the only one that this vmem reads")
    origin = document.get("source")
    names = ("projectName", "projectPath")
    project = {name: origin.get(name) for name in names} if isinstance(origin, dict) else {}
    rows = msgspec.convert(document["memories"], list[Any])
    return from_rows(
        "memory", (project | row if isinstance(row, dict) else row for row in rows), _Exported, _note
    )


def _note(row: _Row) -> Note:
    text = row.content.rstrip()
    tags = row.tags if isinstance(row.tags, tuple) else comma_list(row.tags)
    if line := _TAGS_LINE.search(text):
        text, tags = text[: line.start()], (*tags, *comma_list(line[1]))
    project = row.project_name or PureWindowsPath(row.project_path or "").name
    return Note(
        text,
        source(TOOL, row.id),
        project=GLOBAL if "_user_" in (row.container_tag or "") else project,
        folder=row.project_path,
        created_at=from_epoch(row.created_at, 1000),
        tags=tags,
        kind=kind_of(row.type),
        pinned=bool(row.is_pinned),
    )
