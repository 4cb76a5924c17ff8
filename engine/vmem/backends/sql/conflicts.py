"""The table of conflicts, and the rule by which one is open."""

from collections.abc import Collection, Sequence
from typing import Any

from msgspec import json
from msgspec.structs import replace

from vmem.backends.sql.database import Database, Row, marks, prefix_range, query_in
from vmem.backends.sql.selection import UNREVIEWED_PARTITIONS, scope_numbers
from vmem.model.clock import now, to_millis
from vmem.model.conflict import ConflictQuery, StoredConflict

_FROM = "FROM disputes d LEFT JOIN memories l ON l.id = d.left_id LEFT JOIN memories r ON r.id = d.right_id"
# A passage's id already derives from its text, and it can be in a conflict before it is published.
_STANDS = (
    "(d.{side}_id IS NULL OR {m}.id IS NOT NULL)"
    " AND (d.{side}_digest IS NULL OR ({m}.state IN ('live', 'staged')"
    " AND ({m}.document_id IS NOT NULL OR {m}.content_digest = d.{side}_digest)"
    " AND ({m}.expires IS NULL OR {m}.expires > ?)))"
)
_GLOBAL = "(SELECT num FROM scopes WHERE id = 'global')"
_UNREVIEWED = f"(l.scope IN {UNREVIEWED_PARTITIONS} OR r.scope IN {UNREVIEWED_PARTITIONS})"
_OPEN = (
    f"{_STANDS.format(side='left', m='l')} AND {_STANDS.format(side='right', m='r')}"
    f" AND (d.right_digest IS NULL OR abs(l.scope) = abs(r.scope)"
    f" OR {_GLOBAL} IN (abs(l.scope), abs(r.scope)) OR {_UNREVIEWED})"
    " AND NOT EXISTS (SELECT 1 FROM entries e WHERE e.id = d.id AND e.status = 'decided')"
)


class SqlConflictTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, conflicts: Sequence[StoredConflict]) -> None:
        self._database.execute_many(
            "INSERT INTO disputes (id, kind, scope_id, details, left_id, left_digest, right_id, right_digest)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
            [_row(conflict) for conflict in conflicts],
        )

    def remove(self, conflict_ids: Collection[str]) -> None:
        self._database.execute_many("DELETE FROM disputes WHERE id = ?", [(id_,) for id_ in conflict_ids])

    def involving(self, memory_ids: Collection[str]) -> list[StoredConflict]:
        selects = (
            f"SELECT id, details FROM disputes WHERE {side}_id IN ({{}})" for side in ("left", "right")
        )
        rows: dict[str, str] = dict(
            row for select in selects for row in query_in(self._database, select, memory_ids)
        )
        return [json.decode(details, type=StoredConflict) for details in rows.values()]

    def open(self, query: ConflictQuery, offset: int = 0, limit: int | None = None) -> list[StoredConflict]:
        condition, values = self._where(query)
        rows = self._database.query(
            f"SELECT d.details, d.advice {_FROM} WHERE {condition}"
            " ORDER BY d.kind = 'same', d.seq DESC LIMIT ? OFFSET ?",
            (*values, 2**62 if limit is None else limit, offset),
        )
        return [replace(json.decode(details, type=StoredConflict), advice=advice) for details, advice in rows]

    def count_open(self, query: ConflictQuery, most: int | None = None) -> int:
        condition, values = self._where(query)
        select = f"SELECT COUNT(*) FROM (SELECT 1 {_FROM} WHERE {condition} LIMIT ?) found"
        return int(self._database.query(select, (*values, most or 2**62))[0][0])

    def advise(self, conflict_id: str, advice: str) -> None:
        self._database.query("UPDATE disputes SET advice = ? WHERE id = ?", (advice, conflict_id))

    def _where(self, query: ConflictQuery) -> tuple[str, list[Any]]:
        conditions: list[tuple[str, Sequence[Any]]] = [(_OPEN, [to_millis(now())] * 2)]
        if query.scope_ids is not None:
            numbers = scope_numbers(self._database, query.scope_ids)
            seen = [
                f"(d.{side}_id IS NULL OR abs({side[0]}.scope) IN ({marks(numbers)}))"
                for side in ("left", "right")
            ]
            seen.append(f"(d.scope_id = '' OR d.scope_id IN ({marks(query.scope_ids)}))")
            conditions.append((" AND ".join(seen), [*numbers, *numbers, *query.scope_ids]))
        else:
            conditions.append((f"{_UNREVIEWED} IS NOT TRUE", ()))
        if query.kinds:
            conditions.append((f"d.kind IN ({marks(query.kinds)})", query.kinds))
        if (ids := query.involving) is not None:
            conditions.append((f"(d.left_id IN ({marks(ids)}) OR d.right_id IN ({marks(ids)}))", ids * 2))
        if query.id_prefix:
            conditions.append(("d.id BETWEEN ? AND ?", prefix_range(query.id_prefix)))
        if query.unadvised:
            conditions.append(("d.advice IS NULL", ()))
        return " AND ".join(sql for sql, _ in conditions), [
            value for _, values in conditions for value in values
        ]


def _row(conflict: StoredConflict) -> Row:
    parties = [value for party in conflict.parties for value in (party.memory_id, party.content_digest)]
    details = json.encode(conflict).decode()
    return conflict.id, conflict.kind, conflict.scope_id, details, *parties, *[None] * (4 - len(parties))
