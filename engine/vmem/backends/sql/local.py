from collections.abc import Collection
from datetime import datetime
from typing import Any

from msgspec import json

from vmem.backends.sql.database import Database, prefix_range
from vmem.model.clock import now, to_millis
from vmem.ports.storage import PurgeIndex
from vmem.text.purged import PurgedTexts

_SELECT = "SELECT name, value FROM local_state WHERE area = ? AND (expires IS NULL OR expires > ?)"


class SqlLocalState:
    def __init__(self, database: Database, purged: PurgeIndex) -> None:
        self._database = database
        self._purged = purged

    def get(self, area: str, key: str) -> Any:
        rows = self._database.query(f"{_SELECT} AND name = ?", (area, to_millis(now()), key))
        return json.decode(rows[0][1]) if rows else None

    def all(self, area: str, key_prefix: str = "") -> dict[str, Any]:
        select = f"{_SELECT} AND name BETWEEN ? AND ?"
        rows = self._database.query(select, (area, to_millis(now()), *prefix_range(key_prefix)))
        return {key: json.decode(value) for key, value in rows}

    def put(
        self,
        area: str,
        key: str,
        value: Any,
        expires: datetime | None = None,
        *,
        about: Collection[str] | None = None,
        explicit: bool = False,
    ) -> None:
        names = None if about is None else "".join(f"\n{name}" for name in about) + "\n" * bool(about)
        encoded = json.encode(value)
        if names != "" and not explicit and (purged := self._purged.texts()):
            encoded = json.encode(purged.strike(json.decode(encoded)))
        self.remove(area, key)
        self._database.query(
            "INSERT INTO local_state (area, name, value, expires, about) VALUES (?, ?, ?, ?, ?)",
            (area, key, encoded.decode(), expires and to_millis(expires), names),
        )

    def erase(self, names: Collection[str], texts: PurgedTexts) -> list[str]:
        wanted = set(names)
        rows = self._database.query(
            "SELECT area, name, value, about FROM local_state WHERE about IS NULL OR about <> ''"
        )
        quoting = [
            (area, key)
            for area, key, value, about in rows
            if wanted.intersection((about or "").split("\n")) or texts.quoted_in(json.decode(value))
        ]
        self._database.execute_many("DELETE FROM local_state WHERE area = ? AND name = ?", quoting)
        return [key for _, key in quoting]

    def remove(self, area: str, key: str) -> None:
        self._database.query("DELETE FROM local_state WHERE area = ? AND name = ?", (area, key))

    def drop_expired(self) -> None:
        self._database.query("DELETE FROM local_state WHERE expires <= ?", (to_millis(now()),))
