"""The log of revisions, and of the actions that they are part of."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec import json

from vmem.backends.sql.database import Database, Row, marks, prefix_range, query_in
from vmem.model.clock import from_millis, to_millis
from vmem.model.revision import Action, Fields, Revision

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


_ACTION_COLUMNS = "id, at, actor, author, origin, verb, noun, records, undoable"
_SELECT_ACTIONS = f"SELECT {_ACTION_COLUMNS} FROM actions"


class SqlActionLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, action: Action) -> None:
        who = (action.actor, action.author, action.origin)
        what = (action.verb, action.noun, action.count, int(action.undoable))
        self._database.query(
            f"INSERT INTO actions ({_ACTION_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE SET records = actions.records + excluded.records",
            (action.id, to_millis(action.at), *who, *what),
        )

    def get(self, action_ids: Collection[str]) -> dict[str, Action]:
        rows = query_in(self._database, f"{_SELECT_ACTIONS} WHERE id IN ({{}})", action_ids)
        return {row[0]: _action(row) for row in rows}

    def matching(self, prefix: str) -> list[Action]:
        rows = self._database.query(f"{_SELECT_ACTIONS} WHERE id BETWEEN ? AND ?", prefix_range(prefix))
        return [_action(row) for row in rows]

    def recent(self, limit: int) -> list[Action]:
        return [
            _action(row)
            for row in self._database.query(f"{_SELECT_ACTIONS} ORDER BY seq DESC LIMIT ?", (limit,))
        ]

    def last_undoable(self, actor: str, author: str) -> Action | None:
        select = (
            f"{_SELECT_ACTIONS} WHERE undoable = 1 AND actor = ? AND author = ? ORDER BY seq DESC LIMIT 1"
        )
        rows = self._database.query(select, (actor, author))
        return _action(rows[0]) if rows else None

    def close(self, action_id: str) -> None:
        self._database.query("UPDATE actions SET undoable = 0 WHERE id = ?", (action_id,))


def _action(row: Row) -> Action:
    id_, at, actor, author, origin, verb, noun, count, undoable = row
    return Action(id_, from_millis(at), actor, author, origin, verb, noun, count, bool(undoable))
