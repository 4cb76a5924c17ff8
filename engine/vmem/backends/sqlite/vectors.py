"""Exact vector search, from matrices that follow the database as any process changes it."""

import threading
from collections.abc import Collection, Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from vmem.backends.sql.database import CURRENT_SEQUENCE, query_in
from vmem.backends.sql.memories import SELECT_MEMORIES, memory_in
from vmem.backends.sql.partitions import partitions
from vmem.backends.sql.ranking import admitted, best, ids_of
from vmem.backends.sqlite.database import SqliteDatabase
from vmem.backends.sqlite.matrix import Matrix
from vmem.model.bundle import PackedVectors
from vmem.model.memory import Memory
from vmem.model.query import Selection
from vmem.ports.providers import Vectors

_LACKS_VECTOR = "NOT EXISTS (SELECT 1 FROM vectors v WHERE v.memory = m.num AND v.model = ?)"
_JOIN_VECTORS = "CROSS JOIN vectors v ON v.memory = m.num AND v.model = ?"
_LOAD_BATCH = 1024
_QUERY_BATCH = 128


class SqliteVectorIndex:
    def __init__(self, database: SqliteDatabase) -> None:
        self._database = database
        self._matrices: dict[tuple[str, int], Matrix] = {}
        self._lock = threading.Lock()

    def put(self, model: str, vectors: Sequence[tuple[Memory, Vectors]]) -> None:
        select = "SELECT id, content_digest, num FROM memories WHERE id IN ({})"
        rows = query_in(self._database, select, [memory.id for memory, _ in vectors])
        numbers = {(id_, digest): number for id_, digest, number in rows}
        current = [
            (numbers[key], rows) for m, rows in vectors if (key := (m.id, m.content_digest)) in numbers
        ]
        self._database.execute_many(
            "INSERT OR REPLACE INTO vectors (memory, model, passage, vector) VALUES (?, ?, ?, ?)",
            [
                (number, model, passage, vector.astype("<f4").tobytes())
                for number, passages in current
                for passage, vector in enumerate(passages)
            ],
        )
        self._database.execute_many(
            f"UPDATE memories SET changed = {CURRENT_SEQUENCE} WHERE num = ?", [(n,) for n, _ in current]
        )

    def missing(self, model: str, limit: int, among: Collection[str] | None = None) -> list[Memory]:
        # The plus sign keeps SQLite from preferring an index on the state to the ids.
        select = f"{SELECT_MEMORIES} WHERE +m.state = 'live' AND {_LACKS_VECTOR}"
        if among is None:
            rows = self._database.query(f"{select} ORDER BY m.num DESC LIMIT ?", (model, limit))
        else:
            rows = list(query_in(self._database, f"{select} AND m.id IN ({{}})", among, model))[:limit]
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
            f"SELECT m.id, m.content_digest, v.vector FROM memories m {_JOIN_VECTORS}"
            " WHERE m.id IN ({}) ORDER BY m.id, v.passage"
        )
        packed = []
        for key, rows in groupby(query_in(self._database, select, memory_ids, model), itemgetter(0, 1)):
            passages = [row[2] for row in rows]
            packed.append(PackedVectors(key[0], key[1], len(passages), b"".join(passages)))
        return packed

    def search(self, model: str, query: Vectors, selection: Selection, limit: int) -> dict[str, float]:
        with self._database.snapshot():
            with self._lock:
                scopes = partitions(self._database, selection)
                parts = [self._matrix(model, scope, len(query)).cosines(query) for scope in scopes]
            if not parts:
                return {}
            numbers = np.concatenate([numbers for numbers, _ in parts])
            cosines = np.concatenate([cosines for _, cosines in parts])
            keep = admitted(self._database, selection, numbers)
            nearest = best(numbers[keep], cosines[keep], limit)
            ids = ids_of(self._database, list(nearest))
        # Another thread may have brought a matrix past this thread's snapshot.
        return {ids[number]: cosine for number, cosine in nearest.items() if number in ids}

    def cosines(self, model: str, query: Vectors, memory_ids: Collection[str]) -> dict[str, float]:
        select = f"SELECT m.id, v.vector FROM memories m {_JOIN_VECTORS} WHERE m.id IN ({{}})"
        found: dict[str, float] = {}
        for memory_id, vector in query_in(self._database, select, memory_ids, model):
            cosine = float(np.frombuffer(vector, dtype="<f4") @ query)
            found[memory_id] = max(cosine, found.get(memory_id, -1.0))
        return found

    def neighbours(
        self, model: str, memory_ids: Sequence[str], selection: Selection, limit: int, floor: float
    ) -> dict[str, dict[str, float]]:
        select = f"SELECT m.id, m.num, v.vector FROM memories m {_JOIN_VECTORS} WHERE m.id IN ({{}})"
        with self._database.snapshot():
            rows = list(query_in(self._database, select, memory_ids, model))
            near: dict[str, dict[int, float]] = {memory_id: {} for memory_id, _, _ in rows}
            scopes = partitions(self._database, selection)
            for start in range(0, len(rows), _QUERY_BATCH):
                batch = rows[start : start + _QUERY_BATCH]
                queries = np.stack([np.frombuffer(vector, dtype="<f4") for _, _, vector in batch])
                with self._lock:
                    matrices = [self._matrix(model, scope, queries.shape[1]) for scope in scopes]
                    found = [
                        hit for matrix in matrices for hit in matrix.closest(queries, 2 * limit + 4, floor)
                    ]
                for row, number, cosine in found:
                    memory_id, own_number, _ = batch[row]
                    if number != own_number:
                        near[memory_id][number] = max(cosine, near[memory_id].get(number, floor))
            numbers = np.array(list({number for own in near.values() for number in own}), dtype=np.int64)
            ids = ids_of(self._database, numbers[admitted(self._database, selection, numbers)].tolist())
        return {
            memory_id: {
                ids[n]: own[n] for n in sorted(own.keys() & ids.keys(), key=lambda n: -own[n])[:limit]
            }
            for memory_id, own in near.items()
        }

    def _matrix(self, model: str, scope: int, dimensions: int) -> Matrix:
        [(sequence,)] = self._database.query(f"SELECT {CURRENT_SEQUENCE}")
        # Taken out while it changes, so that a failure midway cannot leave a half-updated matrix in use.
        matrix = self._matrices.pop((model, scope), None)
        if matrix is None:
            sizes = self._database.query("SELECT indexed_memories FROM partitions WHERE num = ?", (scope,))
            matrix = Matrix(dimensions, sizes[0][0] if sizes else 0)
            self._load(matrix, "m.state = 'live' AND m.scope = ?", (model, scope))
        elif matrix.sequence < sequence:
            since = matrix.sequence
            matrix.remove(
                self._database.integers("SELECT num AS n FROM memories WHERE changed > ?", (since,))
            )
            self._load(matrix, "+m.state = 'live' AND +m.scope = ? AND m.changed > ?", (model, scope, since))
        matrix.sequence = max(matrix.sequence, sequence)
        self._matrices[model, scope] = matrix
        return matrix

    def _load(self, matrix: Matrix, condition: str, values: tuple[object, ...]) -> None:
        select = f"SELECT m.num, v.vector FROM memories m {_JOIN_VECTORS} WHERE {condition}"
        with self._database.connection() as connection:
            cursor = connection.execute(select, values)
            while rows := cursor.fetchmany(_LOAD_BATCH):
                matrix.add(rows)
