"""Turns a selection of scopes and filters into SQL.

The indexes keep a scope's memories under its number, and its documents' passages under the negative. So a
search, a list or a term's statistics take in one kind and never see the other."""

from collections.abc import Collection, Iterator
from typing import Any

from msgspec import json

from vmem.backends.sql.database import Database, like_literal, marks, prefix_range, query_in
from vmem.model.clock import now, to_millis
from vmem.model.query import Corpus, Filters, Selection
from vmem.model.record import FROM_FILE
from vmem.model.scope import Scope, unreviewed_in

UNREVIEWED_PARTITIONS = "(SELECT num FROM scopes WHERE name = '')"
"""Such a row has no name, and its `merged_into` is the project whose notes it holds."""
_REAL = "FROM scopes WHERE name <> ''"


class SqlScopeTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> dict[str, Scope]:
        rows = self._database.query(f"SELECT id, name, identity_keys, merged_into {_REAL} ORDER BY id")
        return {id_: Scope(id_, name, tuple(json.decode(keys)), merged) for id_, name, keys, merged in rows}

    def put(self, scope: Scope) -> None:
        self._database.query(
            "UPDATE scopes SET name = ?, identity_keys = ?, merged_into = ? WHERE id = ?"
            if scope_numbers(self._database, [scope.id])
            else "INSERT INTO scopes (name, identity_keys, merged_into, id) VALUES (?, ?, ?, ?)",
            (scope.name, json.encode(scope.keys).decode(), scope.merged_into, scope.id),
        )

    def remove(self, scope_id: str) -> None:
        self._database.query("DELETE FROM scopes WHERE id = ?", (scope_id,))


def add_unreviewed_partition(database: Database, scope_id: str) -> None:
    if not scope_numbers(database, [own_id := unreviewed_in(scope_id)]):
        SqlScopeTable(database).put(Scope(own_id, "", merged_into=scope_id))


def scope_numbers(database: Database, scope_ids: Collection[str] | None) -> list[int]:
    """The small integers by which the indexes know these scopes. None stands for all real ones."""
    if scope_ids is None:
        return [row[0] for row in database.query(f"SELECT num {_REAL}")]
    return [row[0] for row in query_in(database, "SELECT num FROM scopes WHERE id IN ({})", scope_ids)]


IS_OF: dict[Corpus, str] = {
    "memories": "m.document_id IS NULL",
    "passages": "m.document_id IS NOT NULL",
    "both": "1 = 1",
}
_SIGNS: dict[Corpus, tuple[int, ...]] = {"memories": (1,), "passages": (-1,), "both": (1, -1)}


def partitions(database: Database, selection: Selection) -> list[int]:
    """The values of `memories.scope` and `postings.scope` that the selection covers."""
    numbers = scope_numbers(database, selection.scope_ids)
    return [sign * number for sign in _SIGNS[selection.corpus] for number in numbers]


# A memory shows for its duplicates too, so it is found by its dedupe key.
# CROSS JOIN makes SQLite start from the links.
LINKED_MEMORIES = "links l CROSS JOIN memories d WHERE d.id = l.record_id"
_Condition = tuple[str, tuple[Any, ...]]


def where(database: Database, selection: Selection) -> tuple[str, list[Any]]:
    conditions = [_state_condition(selection), *_filter_conditions(selection.filters)]
    if selection.scope_ids is None:
        conditions.append(
            ({"memories": "m.scope > 0", "passages": "m.scope < 0", "both": "1 = 1"}[selection.corpus], ())
        )
        conditions.append((f"m.scope NOT IN {UNREVIEWED_PARTITIONS}", ()))
    else:
        numbers = partitions(database, selection)
        conditions.append((f"m.scope IN ({marks(numbers)})", tuple(numbers)))
    return " AND ".join(sql for sql, _ in conditions), [value for _, values in conditions for value in values]


def _state_condition(selection: Selection) -> _Condition:
    if selection.state == "forgotten":
        return "m.state = 'forgotten'", ()
    unexpired = "(m.expires IS NULL OR m.expires > ?)" if selection.state == "live" else "m.expires <= ?"
    return f"m.state = 'live' AND {unexpired}", (to_millis(now()),)


def _filter_conditions(filters: Filters) -> Iterator[_Condition]:
    if filters.topic:
        below = prefix_range(f"{filters.topic}/")
        yield "(m.topic = ? OR m.topic BETWEEN ? AND ?)", (filters.topic, *below)
    for tag in filters.tags:
        yield "m.tags LIKE ? ESCAPE '!'", (f"%\n{like_literal(tag)}\n%",)
    if filters.kinds:
        yield f"m.kind IN ({marks(filters.kinds)})", filters.kinds
    if filters.among is not None:
        yield f"m.id IN ({marks(filters.among)})", filters.among
    if filters.since:
        yield "m.created >= ?", (to_millis(filters.since),)
    if filters.until:
        yield "m.created < ?", (to_millis(filters.until),)
    if filters.origin:
        yield "m.origin = ?", (filters.origin,)
    if filters.source:
        link = f"{FROM_FILE}:{filters.source}"
        linked = (
            f"SELECT d.scope, d.sameness FROM {LINKED_MEMORIES} AND (l.link = ? OR l.link BETWEEN ? AND ?)"
        )
        yield f"(m.scope, m.sameness) IN ({linked})", (link, *prefix_range(f"{link}/"))
    if filters.created_by:
        yield "m.created_by = ?", (filters.created_by,)
    if filters.pinned:
        yield "m.pinned = 1", ()
    if filters.never_used:
        yield "NOT EXISTS (SELECT 1 FROM uses u WHERE u.memory_id = m.id)", ()
    if filters.containing:
        matching = (
            "SELECT 1 FROM memory_texts c WHERE c.memory = m.num AND lower(c.text) LIKE lower(?) ESCAPE '!'"
        )
        yield f"EXISTS ({matching})", (f"%{like_literal(filters.containing)}%",)
