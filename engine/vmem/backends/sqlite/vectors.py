"""Exact vector search, from matrices that follow the database as any process changes it."""

import threading
from collections.abc import Sequence

import numpy as np

from vmem.backends.sql.database import CURRENT_SEQUENCE
from vmem.backends.sql.partitions import partitions
from vmem.backends.sql.ranking import admitted, best, ids_of
from vmem.backends.sql.vectors import WITH_VECTORS, SqlVectorStore
from vmem.backends.sqlite.database import SqliteDatabase
from vmem.backends.sqlite.matrix import Matrix
from vmem.model.query import Selection
from vmem.ports.providers import Vectors

_LOAD_BATCH = 1024
_QUERY_BATCH = 128


class SqliteVectorIndex(SqlVectorStore):
    def __init__(self, database: SqliteDatabase) -> None:
        super().__init__(database)
        self._connection = database.connection
        self._matrices: dict[tuple[str, int], Matrix] = {}
        self._lock = threading.Lock()

    def _stored(self, vector: Vectors) -> object:
        return vector.astype("<f4").tobytes()

    def _loaded(self, value: bytes) -> Vectors:
        return np.frombuffer(value, dtype="<f4")

    def search(self, model: str, query: Vectors, selection: Selection, limit: int) -> dict[str, float]:
        with self._database.snapshot():
            with self._lock:
                scopes = partitions(self._database, selection)
                parts = [self._matrix(model, scope, len(query)).cosines(query) for scope in scopes]
                if not (parts := [part for part in parts if len(part[0])]):
                    return {}
                numbers, cosines = (
                    parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
                )
                keep = admitted(self._database, selection, numbers)
                nearest = best(numbers[keep], cosines[keep], limit)
            ids = ids_of(self._database, list(nearest))
        # Another thread may have brought a matrix past this thread's snapshot.
        return {ids[number]: cosine for number, cosine in nearest.items() if number in ids}

    def neighbours(
        self, model: str, memory_ids: Sequence[str], selection: Selection, limit: int, floor: float
    ) -> dict[str, dict[str, float]]:
        with self._database.snapshot():
            rows = self._vectors_of(model, memory_ids)
            near: dict[str, dict[int, float]] = {memory_id: {} for memory_id, _, _ in rows}
            scopes = partitions(self._database, selection)
            for start in range(0, len(rows), _QUERY_BATCH):
                batch = rows[start : start + _QUERY_BATCH]
                queries = np.stack([vector for _, _, vector in batch])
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
        select = f"SELECT m.num, v.vector {WITH_VECTORS} AND {condition}"
        with self._connection() as connection:
            cursor = connection.execute(select, values)
            while rows := cursor.fetchmany(_LOAD_BATCH):
                matrix.add(rows)
