from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np

from vmem.backends.sql.ranking import Numbers, Scores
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
