"""Picks the best of many scored memories, for both kinds of search."""

import numpy as np
from numpy.typing import NDArray

from vmem.backends.sql.database import Database, query_in
from vmem.backends.sql.selection import where
from vmem.model.clock import now, to_millis
from vmem.model.query import Filters, Selection

Numbers = NDArray[np.int64]
Scores = NDArray[np.float32]


def admitted(database: Database, selection: Selection, numbers: Numbers) -> NDArray[np.bool_] | slice:
    """Return an index of those live memories that pass the selection's filters and have not expired."""
    if selection.filters == Filters():
        expired = database.integers("SELECT num AS n FROM memories WHERE expires <= ?", (to_millis(now()),))
        return np.isin(numbers, expired, invert=True) if len(expired) else slice(None)
    condition, values = where(database, selection)
    return np.isin(numbers, database.integers(f"SELECT m.num AS n FROM memories m WHERE {condition}", values))


def best(numbers: Numbers, scores: Scores, limit: int) -> dict[int, float]:
    """Return the highest-scoring memories, best first. One that occurs twice takes its better score."""
    wanted = limit * 2
    while True:
        places = np.flatnonzero(scores >= _cut(scores, wanted))
        places = places[np.lexsort((-numbers[places], -scores[places]))]
        found: dict[int, float] = {}
        for number, score in zip(numbers[places].tolist(), scores[places].tolist(), strict=True):
            found.setdefault(number, score)
            if len(found) == limit:
                return found
        if wanted >= len(scores):
            return found
        wanted *= 8


def _cut(scores: Scores, wanted: int) -> float:
    """Return a score that at least `wanted` reach. Among many, each stripe's best stands for it."""
    if wanted >= len(scores):
        return -np.inf
    if (depth := len(scores) // (8 * wanted)) > 1:
        scores = scores[: depth * 8 * wanted].reshape(depth, -1).max(axis=0)
    return float(np.partition(scores, -wanted)[-wanted])


def ids_of(database: Database, numbers: list[int]) -> dict[int, str]:
    return dict(query_in(database, "SELECT num, id FROM memories WHERE num IN ({})", numbers))
