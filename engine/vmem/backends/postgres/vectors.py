"""Vector search: by HNSW where the selection is large, and exact where it is small or HNSW falls short."""

import logging
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import psycopg
from pgvector import Vector

from vmem.backends.postgres.database import PostgresDatabase
from vmem.backends.sql.database import marks
from vmem.backends.sql.selection import where
from vmem.backends.sql.vectors import SqlVectorStore
from vmem.errors import Message
from vmem.model.clock import now
from vmem.model.health import Check
from vmem.model.ids import digest
from vmem.model.memory import Memory
from vmem.model.query import Filters, Selection
from vmem.ports.providers import Vectors

EXACT_UP_TO = 2000
_LEAST_SHARE = 0.03
"""Below this share of the store, an index scan passes over more rows than an exact search reads."""
_BUILD_AGAIN_AFTER = timedelta(hours=1)
_MOST_DIMENSIONS = {"vector": 2000, "halfvec": 4000}
_SIGNS = {"memories": "p.num = s.num", "passages": "p.num = -s.num", "both": "abs(p.num) = s.num"}

log = logging.getLogger(__name__)


class PostgresVectorIndex(SqlVectorStore):
    def __init__(self, database: PostgresDatabase) -> None:
        super().__init__(database)
        self._connection = database.connection
        self._failed_at: datetime | None = None

    def put(self, model: str, vectors: Sequence[tuple[Memory, Vectors]]) -> None:
        super().put(model, vectors)
        if vectors and not (self._failed_at and now() < self._failed_at + _BUILD_AGAIN_AFTER):
            self._index_if_worthwhile(model, vectors[0][1].shape[1])

    def drop(self, model: str) -> None:
        self._database.query("SELECT drop_vector_index(?)", (digest(model),))
        super().drop(model)

    def search(self, model: str, query: Vectors, selection: Selection, limit: int) -> dict[str, float]:
        return self._nearest(
            model, query, where(self._database, selection), limit, self._is_large(model, selection)
        )

    def neighbours(
        self, model: str, memory_ids: Sequence[str], selection: Selection, limit: int, floor: float
    ) -> dict[str, dict[str, float]]:
        near: dict[str, dict[str, float]] = {}
        condition, large = where(self._database, selection), self._is_large(model, selection)
        for memory_id, _, vector in self._vectors_of(model, memory_ids):
            own = near.setdefault(memory_id, {})
            for other, cosine in self._nearest(model, vector, condition, limit + 1, large).items():
                if other != memory_id and cosine >= own.get(other, floor):
                    own[other] = cosine
        return {
            id_: dict(sorted(own.items(), key=lambda pair: -pair[1])[:limit]) for id_, own in near.items()
        }

    def checks(self) -> Iterator[Check]:
        select = "SELECT vector_dims(vector) FROM vectors WHERE model = ? LIMIT 1"
        for model, count in self.models().items():
            if count > EXACT_UP_TO and self._lacks_index(model, self._database.query(select, (model,))[0][0]):
                yield Check(
                    "Vector index",
                    "yellow",
                    Message("The server could not build the vector index, so searches are exact but slow."),
                    Message("Its log says why. The next save tries again, at most once an hour."),
                )

    def _stored(self, vector: Vectors) -> object:
        return Vector(vector)

    def _loaded(self, value: Any) -> Vectors:
        return np.asarray(value.to_numpy() if isinstance(value, Vector) else value, dtype=np.float32)

    def _nearest(
        self, model: str, query: Vectors, selected: tuple[str, list[Any]], limit: int, large: bool
    ) -> dict[str, float]:
        condition, values = selected
        if large and (name := _indexable_type(len(query))):
            typed = f"{name}({len(query)})"
            # Given a join, or a limit that it cannot see, the planner sorts the whole table instead.
            scan = (
                "SELECT (SELECT id FROM all_memories WHERE num = v.memory),"
                f" vector::{typed} <#> ?::{typed} FROM vectors v WHERE model = {_quoted(model)}"
                f" AND (SELECT true FROM memories m WHERE m.num = v.memory AND {condition})"
            )
            # More than the limit, since a memory with several passages comes more than once.
            for wanted in (limit + limit // 5, 4 * limit):
                rows = self._database.query(f"{scan} ORDER BY 2 LIMIT {wanted:d}", (Vector(query), *values))
                best = dict(sorted(((id_, -distance) for id_, distance in rows), key=lambda row: row[1]))
                if len(best) >= limit:
                    return dict(sorted(best.items(), key=lambda pair: -pair[1])[:limit])
        # Given a join, the planner may read every vector and check the policy on each.
        exact = (
            "SELECT m.id, best.cosine FROM memories m, LATERAL"
            " (SELECT MAX(-(vector <#> ?)) FROM vectors v WHERE v.memory = m.num AND model = ?) best (cosine)"
            f" WHERE best.cosine IS NOT NULL AND {condition} ORDER BY 2 DESC, m.num DESC LIMIT ?"
        )
        return dict(self._database.query(exact, (Vector(query), model, *values, limit)))

    def _is_large(self, model: str, selection: Selection) -> bool:
        if selection.filters != Filters():
            return False
        ids = selection.scope_ids
        chosen = "" if ids is None else f" WHERE s.id IN ({marks(ids)})"
        [(own, everything, indexed)] = self._database.query(
            "SELECT (SELECT SUM(indexed_memories)"
            f" FROM scopes s JOIN partitions p ON {_SIGNS[selection.corpus]}{chosen}),"
            " (SELECT SUM(indexed_memories) FROM partitions), to_regclass(?) IS NOT NULL",
            (*(ids or ()), _index_name(model)),
        )
        return bool(indexed and own and own > max(EXACT_UP_TO, _LEAST_SHARE * float(everything)))

    def _lacks_index(self, model: str, dimensions: int) -> bool:
        [(lacking,)] = self._database.query(
            "SELECT to_regclass(?) IS NULL AND (SELECT SUM(indexed_memories) FROM partitions) > ?",
            (_index_name(model), EXACT_UP_TO),
        )
        return bool(lacking and _indexable_type(dimensions))

    def _index_if_worthwhile(self, model: str, dimensions: int) -> None:
        if not self._lacks_index(model, dimensions):
            return
        arguments = (digest(model), model, _indexable_type(dimensions), dimensions)
        with self._connection() as connection:
            try:
                with connection.transaction():
                    connection.execute("SELECT build_vector_index(%s, %s, %s, %s)", arguments)
            except psycopg.Error as error:
                if connection.broken:
                    raise
                # Search is exact without the index, so the vectors are stored all the same.
                self._failed_at = now()
                log.warning("The vector index could not be built: %s", error.diag.message_primary)


def _indexable_type(dimensions: int) -> str:
    """Return the type that HNSW can index at this size, if any."""
    return next((name for name, most in _MOST_DIMENSIONS.items() if dimensions <= most), "")


def _quoted(model: str) -> str:
    """Return the name as an escaped literal, which the planner must see to use the partial index."""
    return "U&'" + "".join(f"\\+{ord(character):06x}" for character in model) + "'"


def _index_name(model: str) -> str:
    return f"vectors_{digest(model)}"
