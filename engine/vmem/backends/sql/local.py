"""Local state, and the index of what was purged, which is kept there."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from functools import cached_property
from typing import Any

from msgspec import json

from vmem.backends.sql.database import Database, prefix_range
from vmem.model.clock import now, to_millis
from vmem.model.ids import new_id
from vmem.ports.storage import SHARED, PurgeIndex
from vmem.text.purged import PurgedTexts, keyed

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


OWN_AREA, _SHARED_AREA = "purged", f"{SHARED}purged"
_EPOCH = (f"{SHARED}purge", "epoch")
"""The area and key of a value that changes whenever the marks do."""


class _Marks:
    def __init__(self, rows: Mapping[tuple[str, str], frozenset[str]], key: bytes) -> None:
        self.rows = rows
        """By area and record."""
        self.texts = PurgedTexts(frozenset().union(*rows.values()), key=key)

    @cached_property
    def records(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for (_, record_id), marks in self.rows.items():
            for mark in marks:
                found[mark].append(record_id)
        return found


class SqlPurgeIndex:
    def __init__(self, database: Database, load_key: Callable[[], bytes]) -> None:
        self._database = database
        self._load_key = load_key
        self._cached: tuple[object, _Marks] = (None, _Marks({}, b""))

    @cached_property
    def key(self) -> bytes:
        return self._load_key()

    def keyed(self, mark: str) -> str:
        return keyed(mark, self.key)

    def texts(self) -> PurgedTexts:
        return self._current().texts

    def marks_of(self, record_ids: Collection[str]) -> dict[str, frozenset[str]]:
        return {id_: marks for (_, id_), marks in self._current().rows.items() if id_ in record_ids}

    def records_with(self, marks: Collection[str]) -> dict[str, list[str]]:
        records = self._current().records
        return {mark: records[mark] for mark in marks if mark in records}

    def add(self, marks: Mapping[str, Collection[str]], shared: Collection[str] = ()) -> None:
        rows = self._current().rows
        places = {(_SHARED_AREA if id_ in shared else OWN_AREA, id_): own for id_, own in marks.items()}
        self._write({place: rows.get(place, frozenset()).union(own) for place, own in places.items() if own})

    def discard(self, marks: Collection[str], record_ids: Collection[str] | None = None) -> None:
        rows = self._current().rows.items() if marks else ()
        self._write({p: own.difference(marks) for p, own in rows if record_ids is None or p[1] in record_ids})

    def _current(self) -> _Marks:
        epoch = self._database.query("SELECT value FROM local_state WHERE area = ? AND name = ?", _EPOCH)
        if (cached := self._cached)[0] != epoch:
            select = "SELECT area, name, value FROM local_state WHERE area IN (?, ?)"
            rows = self._database.query(select, (OWN_AREA, _SHARED_AREA))
            marks = {(area, id_): json.decode(own, type=frozenset[str]) for area, id_, own in rows}
            self._cached = cached = epoch, _Marks(marks, self.key if marks else b"")
        return cached[1]

    def _write(self, rows: Mapping[tuple[str, str], frozenset[str]]) -> None:
        before = self._current().rows
        if changed := {place: sorted(marks) for place, marks in rows.items() if marks != before.get(place)}:
            values = {**changed, _EPOCH: new_id()}
            self._database.execute_many("DELETE FROM local_state WHERE area = ? AND name = ?", list(values))
            self._database.execute_many(
                "INSERT INTO local_state (area, name, value, about) VALUES (?, ?, ?, '')",
                [(*place, json.encode(value).decode()) for place, value in values.items()],
            )
