"""The table of records other than memories and scopes, and the links by which any record is found."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec import json

from vmem.backends.sql.database import Database, marks, prefix_range, query_in
from vmem.model.clock import to_millis
from vmem.model.record import Entry, EntryQuery
from vmem.model.revision import SOURCE
from vmem.ports.storage import PurgeIndex

_entry = json.Decoder(Entry)


class SqlEntryTable:
    def __init__(self, database: Database, purged: PurgeIndex) -> None:
        self._database = database
        self._purged = purged

    def put(self, entries: Sequence[Entry]) -> None:
        self.remove([entry.id for entry in entries])
        self._database.execute_many(
            "INSERT INTO entries (id, type, scope_id, status, priority, updated, details)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (e.id, e.type, e.scope_id, e.status, e.rank, to_millis(e.updated_at), json.encode(e).decode())
                for e in entries
            ],
        )

    def remove(self, record_ids: Collection[str]) -> None:
        self._database.execute_many("DELETE FROM entries WHERE id = ?", [(id_,) for id_ in record_ids])

    def get(self, record_ids: Collection[str]) -> dict[str, Entry]:
        rows = query_in(self._database, "SELECT id, details FROM entries WHERE id IN ({})", record_ids)
        return {id_: _entry.decode(details) for id_, details in rows}

    def select(self, query: EntryQuery, offset: int = 0, limit: int | None = None) -> list[Entry]:
        condition, values = _where(query)
        rows = self._database.query(
            f"SELECT details FROM entries WHERE {condition}"
            " ORDER BY priority DESC, updated DESC, id LIMIT ? OFFSET ?",
            (*values, 2**62 if limit is None else limit, offset),
        )
        return [_entry.decode(details) for (details,) in rows]

    def count(self, query: EntryQuery) -> int:
        condition, values = _where(query)
        return int(self._database.query(f"SELECT COUNT(*) FROM entries WHERE {condition}", values)[0][0])

    def ids_in_scopes(self, scope_ids: Collection[str]) -> list[str]:
        return [
            id_
            for (id_,) in query_in(self._database, "SELECT id FROM entries WHERE scope_id IN ({})", scope_ids)
        ]

    def set_links(self, links: Mapping[str, Sequence[str]]) -> None:
        self._database.execute_many("DELETE FROM links WHERE record_id = ?", [(id_,) for id_ in links])
        self._database.execute_many(
            "INSERT INTO links (link, record_id) VALUES (?, ?)",
            [(link, record_id) for record_id, own in links.items() for link in own],
        )

    def linked(self, links: Collection[str]) -> dict[str, list[str]]:
        found = defaultdict(list)
        select = "SELECT link, record_id FROM links WHERE link IN ({}) ORDER BY record_id"
        for link, record_id in query_in(self._database, select, set(links)):
            found[link].append(record_id)
        if (sources := [link for link in links if link.startswith(f"{SOURCE}:")]) and self._purged.texts():
            marks = {self._purged.keyed(link): link for link in sources}
            for mark, ids in self._purged.records_with(marks).items():
                found[marks[mark]] = sorted({*found[marks[mark]], *ids})
        return dict(found)


def _where(query: EntryQuery) -> tuple[str, list[Any]]:
    conditions: list[tuple[str, Sequence[Any]]] = [("type = ?", [query.type])]
    if query.status:
        conditions.append(("status = ?", [query.status]))
    if query.scope_ids is not None:
        conditions.append((f"scope_id IN ({marks(query.scope_ids)})", query.scope_ids))
    if query.updated_after:
        conditions.append(("updated > ?", [to_millis(query.updated_after)]))
    if query.updated_before:
        conditions.append(("updated <= ?", [to_millis(query.updated_before)]))
    if query.id_prefix:
        conditions.append(("id BETWEEN ? AND ?", prefix_range(query.id_prefix)))
    return " AND ".join(sql for sql, _ in conditions), [value for _, values in conditions for value in values]
