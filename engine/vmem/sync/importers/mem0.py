"""What mem0's `get_all()` returns, from the open-source SDK or a page of the platform's API."""

from datetime import timedelta
from typing import Any

import msgspec

from vmem.model.bundle import Note
from vmem.model.clock import now
from vmem.sync.importers.rows import Found, from_iso, from_rows, source

TOOL = "mem0"
_DEFAULT_LIMIT = 20


class _Row(msgspec.Struct):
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


def is_export(document: Any) -> bool:
    return any(isinstance(row, dict) and {"id", "memory"} <= row.keys() for row in _rows(document))


def read_export(document: Any) -> Found:
    rows, page = _rows(document), document if isinstance(document, dict) else {}
    users = {str(row.get("user_id")) for row in rows if isinstance(row, dict)}
    yield from from_rows("memory", rows, _Row, lambda row: _note(row, names_user=len(users) > 1))
    if page.get("next"):
        yield "the pages after this one. Save each of them too, and import them together"
    elif len(rows) == _DEFAULT_LIMIT and "count" not in page:
        yield f"any memories after these {_DEFAULT_LIMIT}, where get_all() stops without a larger top_k"


def _rows(document: Any) -> list[Any]:
    rows = document.get("results") if isinstance(document, dict) else document
    return rows if isinstance(rows, list) else []


def _note(row: _Row, *, names_user: bool) -> Note | None:
    expires_at = None
    if row.expiration_date:
        if not (last_day := from_iso(row.expiration_date)):
            raise ValueError("its expiration_date is not a date like 2026-03-31")
        # mem0 still shows it on that day. The last year of the calendar is a way to say never.
        expires_at = last_day + timedelta(days=1) if last_day.year < 9999 else None
    if row.replaced_by or (expires_at and expires_at <= now()):
        return None
    owners = {"user_id": row.user_id, "agent_id": row.agent_id, "run_id": row.run_id}
    return Note(
        row.memory,
        source(TOOL, row.id),
        title=row.user_id if names_user else None,
        project=row.app_id,
        created_at=from_iso(row.created_at),
        tags=row.categories or (),
        metadata={name: id_ for name, id_ in owners.items() if id_} | (row.metadata or {}),
        expires_at=expires_at,
    )
