"""What storing vectors involves in any database. Searching them is each backend's own."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from vmem.backends.sql.database import CURRENT_SEQUENCE, Database, query_in
from vmem.backends.sql.memories import SELECT_MEMORIES, memory_in
from vmem.model.bundle import PackedVectors
from vmem.model.memory import Memory
from vmem.ports.providers import Vectors

_LACKS_VECTOR = "NOT EXISTS (SELECT 1 FROM vectors v WHERE v.memory = m.num AND v.model = ?)"
# CROSS JOIN makes SQLite start from the memories.
WITH_VECTORS = "FROM memories m CROSS JOIN vectors v WHERE v.memory = m.num AND v.model = ?"


class SqlVectorStore(ABC):
    def __init__(self, database: Database) -> None:
        self._database = database

    @abstractmethod
    def _stored(self, vector: Vectors) -> object:
        """As the database takes it."""

    @abstractmethod
    def _loaded(self, value: Any) -> Vectors: ...

    def put(self, model: str, vectors: Sequence[tuple[Memory, Vectors]]) -> None:
        select = "SELECT id, content_digest, num FROM memories WHERE id IN ({})"
        rows = query_in(self._database, select, [memory.id for memory, _ in vectors])
        numbers = {(id_, digest): number for id_, digest, number in rows}
        current = {numbers[key]: own for m, own in vectors if (key := (m.id, m.content_digest)) in numbers}
        for statement, leading in (
            ("DELETE FROM vectors WHERE model = ? AND memory IN ({})", [model]),
            (f"UPDATE memories SET changed = {CURRENT_SEQUENCE} WHERE num IN ({{}})", []),
        ):
            list(query_in(self._database, statement, current, *leading))
        self._database.execute_many(
            "INSERT INTO vectors (memory, model, passage, vector) VALUES (?, ?, ?, ?)",
            [
                (number, model, passage, self._stored(vector))
                for number, passages in current.items()
                for passage, vector in enumerate(passages)
            ],
        )

    def missing(self, model: str, limit: int, among: Collection[str] | None = None) -> list[Memory]:
        # Without the concatenation, SQLite prefers an index on the state to the ids.
        select = f"{SELECT_MEMORIES} WHERE {_LACKS_VECTOR} AND m.state || ''"
        if among is None:
            rows = self._database.query(f"{select} = 'live' ORDER BY m.num DESC LIMIT ?", (model, limit))
        else:
            select += " IN ('live', 'staged') AND m.id IN ({})"
            rows = list(query_in(self._database, select, among, model))[:limit]
        return [memory_in(row) for row in rows]

    def count_missing(self, model: str) -> int:
        select = f"SELECT COUNT(*) FROM memories m WHERE m.state = 'live' AND {_LACKS_VECTOR}"
        return int(self._database.query(select, (model,))[0][0])

    def models(self) -> dict[str, int]:
        return dict(self._database.query("SELECT model, COUNT(*) FROM vectors GROUP BY model"))

    def drop(self, model: str) -> None:
        self._database.query(
            f"UPDATE memories SET changed = {CURRENT_SEQUENCE}"
            " WHERE num IN (SELECT memory FROM vectors WHERE model = ?)",
            (model,),
        )
        self._database.query("DELETE FROM vectors WHERE model = ?", (model,))

    def packed(self, model: str, memory_ids: Collection[str]) -> list[PackedVectors]:
        select = (
            f"SELECT m.id, m.content_digest, v.vector {WITH_VECTORS} AND m.id IN ({{}})"
            " ORDER BY m.id, v.passage"
        )
        packed = []
        for key, rows in groupby(query_in(self._database, select, memory_ids, model), itemgetter(0, 1)):
            passages = np.stack([self._loaded(row[2]) for row in rows]).astype("<f4")
            packed.append(PackedVectors(key[0], key[1], len(passages), passages.tobytes()))
        return packed

    def cosines(self, model: str, query: Vectors, memory_ids: Collection[str]) -> dict[str, float]:
        found: dict[str, float] = {}
        for memory_id, _, vector in self._vectors_of(model, memory_ids):
            found[memory_id] = max(float(vector @ query), found.get(memory_id, -1.0))
        return found

    def _vectors_of(self, model: str, memory_ids: Collection[str]) -> list[tuple[str, int, Vectors]]:
        """The memory's id and number, for each of its passages."""
        select = f"SELECT m.id, m.num, v.vector {WITH_VECTORS} AND m.id IN ({{}})"
        return [
            (id_, n, self._loaded(v)) for id_, n, v in query_in(self._database, select, memory_ids, model)
        ]
