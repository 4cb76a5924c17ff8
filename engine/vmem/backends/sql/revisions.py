from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec import json

from vmem.backends.sql.database import Database, Row, marks, query_in
from vmem.model.revision import Fields, Revision

_COLUMNS = "id, record_id, record_type, parents, clock, node, author, actor, action, fields, resolves, undoes"


class SqlRevisionLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def append(self, revisions: Sequence[Revision], imported_by: str | None = None) -> None:
        insert = f"INSERT INTO revisions ({_COLUMNS}, imported_by) VALUES ({marks(range(13))})"
        self._database.execute_many(insert, ((*_row(revision), imported_by) for revision in revisions))

    def imported_by(self, action_id: str) -> dict[str, set[str]]:
        found = defaultdict(set)
        select = "SELECT record_id, id FROM revisions WHERE imported_by = ?"
        for record_id, revision_id in self._database.query(select, (action_id,)):
            found[record_id].add(revision_id)
        return dict(found)

    def withdraw(self, revision_ids: Collection[str]) -> None:
        self._database.execute_many("DELETE FROM revisions WHERE id = ?", [(id_,) for id_ in revision_ids])

    def owners(self, revision_ids: Collection[str]) -> dict[str, str]:
        return dict(
            query_in(self._database, "SELECT id, record_id FROM revisions WHERE id IN ({})", revision_ids)
        )

    def mark(self) -> str:
        [(count, last)] = self._database.query("SELECT COUNT(*), MAX(seq) FROM revisions")
        return f"{count}/{last}"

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

    def erase(self, revision_ids: Collection[str]) -> None:
        self.rewrite({id_: {} for id_ in revision_ids})

    def rewrite(self, fields: Mapping[str, Fields]) -> None:
        rows = [(json.encode(own).decode(), id_) for id_, own in fields.items()]
        self._database.execute_many("UPDATE revisions SET fields = ? WHERE id = ?", rows)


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
