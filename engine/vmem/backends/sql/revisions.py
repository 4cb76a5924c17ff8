from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec import json

from vmem.backends.sql.database import Database, Row, query_in
from vmem.model.revision import Revision

_COLUMNS = "id, record_id, record_type, parents, clock, node, author, actor, action, fields, resolves, undoes"


class SqlRevisionLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def append(self, revisions: Sequence[Revision]) -> None:
        insert = f"INSERT INTO revisions ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._database.execute_many(insert, map(_row, revisions))

    def of_records(self, record_ids: Collection[str]) -> dict[str, list[Revision]]:
        select = f"SELECT {_COLUMNS} FROM revisions WHERE record_id IN ({{}}) ORDER BY seq"
        found = defaultdict(list)
        for revision in map(_revision, query_in(self._database, select, set(record_ids))):
            found[revision.record_id].append(revision)
        return dict(found)

    def of_action(self, action_id: str) -> list[Revision]:
        select = f"SELECT {_COLUMNS} FROM revisions WHERE action = ? ORDER BY seq"
        return [_revision(row) for row in self._database.query(select, (action_id,))]

    def record_ids(self, record_type: str | None = None) -> list[str]:
        condition, values = ("WHERE record_type = ?", [record_type]) if record_type else ("", [])
        select = f"SELECT record_id FROM revisions {condition} GROUP BY record_id ORDER BY MIN(seq)"
        return [row[0] for row in self._database.query(select, values)]

    def erase(self, record_ids: Collection[str]) -> None:
        update = "UPDATE revisions SET fields = '{}' WHERE record_id = ?"
        self._database.execute_many(update, [(record_id,) for record_id in record_ids])


def _row(revision: Revision) -> Row:
    return (
        revision.id,
        revision.record_id,
        revision.record_type,
        " ".join(revision.parents),
        revision.clock,
        revision.node,
        revision.author,
        revision.actor,
        revision.action,
        json.encode(revision.fields).decode(),
        " ".join(revision.resolves),
        revision.undoes,
    )


def _revision(row: Row) -> Revision:
    id_, record_id, record_type, parents, clock, node, author, actor, action, fields, resolves, undoes = row
    return Revision(
        id_,
        record_id,
        record_type,
        tuple(parents.split()),
        clock,
        node,
        author,
        actor,
        action,
        json.decode(fields),
        tuple(resolves.split()),
        undoes,
    )
