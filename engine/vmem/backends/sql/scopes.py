"""The table of scopes, which also numbers the partitions that hold unreviewed notes."""

from collections.abc import Collection

from msgspec import json

from vmem.backends.sql.database import Database, query_in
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
