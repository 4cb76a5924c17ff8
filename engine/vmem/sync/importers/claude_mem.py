"""claude-mem's claude-mem.db and JSON export: its observations and session summaries."""

from datetime import datetime
from pathlib import PureWindowsPath
from typing import Any

import msgspec

from vmem.model.bundle import Note
from vmem.sync.formats.databases import ForeignDatabase
from vmem.sync.importers.rows import Found, from_epoch, from_iso, from_rows, kind_of, source
from vmem.validation import MAX_LIST_LENGTH

TOOL = "claude-mem"
_List = str | tuple[str, ...] | None


class _Row(msgspec.Struct):
    id: int
    project: str | None = None
    merged_into_project: str | None = None
    created_at: Any = None
    created_at_epoch: Any = None

    @property
    def created(self) -> datetime | None:
        return from_epoch(self.created_at_epoch, 1000) or from_iso(self.created_at)

    def note(self, table: str, text: str, **fields: Any) -> Note:
        # Every database counts from 1, and session ids get rewritten. The millisecond tells rows apart.
        identity = source(TOOL, table, self.id, self.created or text)
        # A worktree is named `project/worktree`.
        project = self.merged_into_project or self.project or ""
        project = project.partition("/")[0] or project
        return Note(text, identity, project=project, created_at=self.created, **fields)


class _Observation(_Row):
    type: str | None = None
    title: str | None = None
    subtitle: str | None = None
    text: str | None = None
    narrative: str | None = None
    facts: _List = None
    concepts: _List = None
    files_modified: _List = None


class _Summary(_Row):
    request: str | None = None
    investigated: str | None = None
    learned: str | None = None
    completed: str | None = None
    next_steps: str | None = None
    notes: str | None = None


def is_store(database: ForeignDatabase) -> bool:
    return database.has("observations", "project", "text", "created_at_epoch")


def read_store(database: ForeignDatabase) -> Found:
    yield from from_rows("observation", database.rows("observations"), _Observation, _observation)
    yield from from_rows("summary", database.rows("session_summaries"), _Summary, _summary)


def is_export(document: Any) -> bool:
    return isinstance(document, dict) and {"exportedAt", "observations", "summaries"} <= document.keys()


def read_export(document: dict[str, Any]) -> Found:
    rows = {name: msgspec.convert(document[name] or [], list[Any]) for name in ("observations", "summaries")}
    yield from from_rows("observation", rows["observations"], _Observation, _observation)
    yield from from_rows("summary", rows["summaries"], _Summary, _summary)


def _observation(row: _Observation) -> Note:
    if row.type == "sensitive":
        raise ValueError("claude-mem marks it as sensitive")
    facts = "\n".join(f"- {fact}" for fact in _strings(row.facts))
    text = "\n\n".join(filter(None, (row.narrative or row.text, facts))) or row.subtitle or row.title or ""
    files = [path for path in _strings(row.files_modified) if not PureWindowsPath(path).anchor]
    return row.note(
        "observation",
        text,
        title=row.title,
        kind=kind_of(row.type),
        tags=_strings(row.concepts),
        files=tuple(files[:MAX_LIST_LENGTH]),
    )


def _summary(row: _Summary) -> Note:
    parts = {
        "Investigated": row.investigated,
        "Learned": row.learned,
        "Completed": row.completed,
        "Next steps": row.next_steps,
        "Notes": row.notes,
    }
    text = "\n".join(f"{label}: {value}" for label, value in parts.items() if value)
    return row.note("summary", text, title=row.request, kind="summary")


def _strings(array: _List) -> tuple[str, ...]:
    if not array or isinstance(array, tuple):
        return array or ()
    try:
        return msgspec.json.decode(array, type=tuple[str, ...] | None) or ()
    except msgspec.MsgspecError:
        raise ValueError("its facts, concepts or files are not a JSON list of strings") from None
