"""Exact vector search, from matrices that follow the database as any process changes it."""

import threading
from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np

from vmem.backends.sql.database import CURRENT_SEQUENCE
from vmem.backends.sql.ranking import Numbers, Scores, admitted, best, ids_of
from vmem.backends.sql.selection import partitions
from vmem.backends.sql.vectors import WITH_VECTORS, SqlVectorStore
from vmem.backends.sqlite.database import SqliteDatabase
from vmem.model.query import Selection
from vmem.ports.providers import Vectors


class Matrix:
    """One scope's passage vectors in memory. Rows come and go without the rest being copied."""

    def __init__(self, dimensions: int, capacity: int) -> None:
        self.sequence = -1
        """The store's sequence number that these rows reflect."""
        self._vectors = np.empty((_with_room(capacity), dimensions), dtype=np.float32)
        self._memories = np.empty(len(self._vectors), dtype=np.int64)
        self._size = 0

    def add(self, rows: Sequence[tuple[int, bytes]]) -> None:
        """Append each (memory number, packed vector)."""
        start, end = self._size, self._size + len(rows)
        if end > len(self._memories):
            self._grow(_with_room(end))
        packed = b"".join(vector for _, vector in rows)
        self._vectors[start:end] = np.frombuffer(packed, dtype="<f4").reshape(
            len(rows), self._vectors.shape[1]
        )
        self._memories[start:end] = [memory for memory, _ in rows]
        self._size = end

    def remove(self, memories: Numbers) -> None:
        leaving = np.isin(self._memories[: self._size], memories)
        size = self._size - int(leaving.sum())
        holes, fillers = np.flatnonzero(leaving[:size]), size + np.flatnonzero(~leaving[size:])
        self._vectors[holes], self._memories[holes] = self._vectors[fillers], self._memories[fillers]
        self._size = size

    def cosines(self, query: Vectors) -> tuple[Numbers, Scores]:
        """Return the rows' memories, which are valid until the next change, and their cosines."""
        return self._memories[: self._size], self._vectors[: self._size] @ query

    def closest(self, queries: Vectors, count: int, floor: float) -> Iterator[tuple[int, int, float]]:
        """Yield (query row, memory number, cosine) for each query's nearest rows, at or above `floor`."""
        cosines = queries @ self._vectors[: self._size].T
        for row, own in enumerate(cosines):
            places = np.flatnonzero(own >= floor)
            if len(places) > count:
                places = places[np.argpartition(-own[places], count)[:count]]
            yield from zip(repeat(row), self._memories[places].tolist(), own[places].tolist())

    def _grow(self, capacity: int) -> None:
        vectors = np.empty((capacity, self._vectors.shape[1]), dtype=np.float32)
        vectors[: self._size] = self._vectors[: self._size]
        self._vectors, self._memories = vectors, np.resize(self._memories, capacity)


def _with_room(rows: int) -> int:
    # Rows that were never written take no memory.
    return rows * 2 + 64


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
