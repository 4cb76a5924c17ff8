from collections.abc import Collection

from vmem.backends.sql.database import Database, Row, prefix_range, query_in
from vmem.model.clock import from_millis, to_millis
from vmem.model.revision import Action

_COLUMNS = "id, at, actor, author, origin, verb, noun, records, undoable"
_SELECT = f"SELECT {_COLUMNS} FROM actions"


class SqlActionLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, action: Action) -> None:
        who = (action.actor, action.author, action.origin)
        what = (action.verb, action.noun, action.count, int(action.undoable))
        self._database.query(
            f"INSERT INTO actions ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE SET records = actions.records + excluded.records",
            (action.id, to_millis(action.at), *who, *what),
        )

    def get(self, action_ids: Collection[str]) -> dict[str, Action]:
        rows = query_in(self._database, f"{_SELECT} WHERE id IN ({{}})", action_ids)
        return {row[0]: _action(row) for row in rows}

    def matching(self, prefix: str) -> list[Action]:
        rows = self._database.query(f"{_SELECT} WHERE id BETWEEN ? AND ?", prefix_range(prefix))
        return [_action(row) for row in rows]

    def recent(self, limit: int) -> list[Action]:
        return [
            _action(row) for row in self._database.query(f"{_SELECT} ORDER BY seq DESC LIMIT ?", (limit,))
        ]

    def last_undoable(self, actor: str, author: str) -> Action | None:
        select = f"{_SELECT} WHERE undoable = 1 AND actor = ? AND author = ? ORDER BY seq DESC LIMIT 1"
        rows = self._database.query(select, (actor, author))
        return _action(rows[0]) if rows else None

    def close(self, action_id: str) -> None:
        self._database.query("UPDATE actions SET undoable = 0 WHERE id = ?", (action_id,))


def _action(row: Row) -> Action:
    id_, at, actor, author, origin, verb, noun, count, undoable = row
    return Action(id_, from_millis(at), actor, author, origin, verb, noun, count, bool(undoable))
