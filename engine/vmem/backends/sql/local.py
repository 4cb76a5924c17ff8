from datetime import datetime
from typing import Any

from msgspec import json

from vmem.backends.sql.database import Database, prefix_range
from vmem.model.clock import now, to_millis

_SELECT = "SELECT name, value FROM local_state WHERE area = ? AND (expires IS NULL OR expires > ?)"


class SqlLocalState:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, area: str, key: str) -> Any:
        rows = self._database.query(f"{_SELECT} AND name = ?", (area, to_millis(now()), key))
        return json.decode(rows[0][1]) if rows else None

    def all(self, area: str, key_prefix: str = "") -> dict[str, Any]:
        select = f"{_SELECT} AND name BETWEEN ? AND ?"
        rows = self._database.query(select, (area, to_millis(now()), *prefix_range(key_prefix)))
        return {key: json.decode(value) for key, value in rows}

    def put(self, area: str, key: str, value: Any, expires: datetime | None = None) -> None:
        self.remove(area, key)
        self._database.query(
            "INSERT INTO local_state (area, name, value, expires) VALUES (?, ?, ?, ?)",
            (area, key, json.encode(value).decode(), expires and to_millis(expires)),
        )

    def remove(self, area: str, key: str) -> None:
        self._database.query("DELETE FROM local_state WHERE area = ? AND name = ?", (area, key))

    def drop_expired(self) -> None:
        self._database.query("DELETE FROM local_state WHERE expires <= ?", (to_millis(now()),))
