"""Vector search on PostgreSQL at 100,000 memories: python -m benchmarks.postgres DOCS WORK"""

import tempfile
from statistics import mean

import numpy as np
import psycopg
from pgvector.psycopg import register_vector

from benchmarks.corpus import LARGEST, Corpus, parser
from benchmarks.measuring import each, show
from tests.support.postgres import Postgres
from vmem import Engine, Selection
from vmem.backends.postgres.backend import PostgresBackend
from vmem.model.calibration import DEFAULT_MODEL

SCOPES = {"most": range(10_050, LARGEST), "tenth": range(50, 10_050), "fifty": range(50)}
_BARE = (
    f"SELECT memory FROM vmem.vectors WHERE model = '{DEFAULT_MODEL}'"
    " ORDER BY vector::vector(384) <#> %s::vector(384) LIMIT 10"
)


def measure(corpus: Corpus, server: Postgres, home: str) -> None:
    vectors, model = np.array(corpus.vectors()), corpus.embedder()
    backend = PostgresBackend("benchmark", server.url())
    with Engine.open(home, overrides=[*server.overrides(), "embedder=none"]) as engine:
        saved = {
            row: item.memory
            for scope, rows in SCOPES.items()
            for row, item in zip(
                rows, engine.remember_many([corpus.texts[row] for row in rows], scope), strict=True
            )
        }
    with backend.transaction():  # At once, so that the index is built in one go.
        backend.vectors.put(
            DEFAULT_MODEL, [(memory, vectors[row : row + 1]) for row, memory in saved.items()]
        )
    server.execute("VACUUM ANALYZE")
    queries = list(model.embed_passages(corpus.queries))

    with psycopg.connect(server.url(), autocommit=True) as connection:
        register_vector(connection)
        connection.execute("SET hnsw.ef_search = 200")
        bare = each(lambda query: connection.execute(_BARE, (query,)).fetchall(), queries)
    show("A bare pgvector query, with the same ef_search", bare)
    for scope, rows in SCOPES.items():
        selection = Selection((saved[rows[0]].scope_id, "global"))

        def search(query, selection=selection):
            return backend.vectors.search(DEFAULT_MODEL, query, selection, 10)

        # By score, since equal texts tie.
        tenth_best = [np.sort(vectors[rows.start : rows.stop] @ query)[-10] for query in queries]
        found = [
            sum(c >= least - 1e-5 for c in search(q).values()) / 10
            for q, least in zip(queries, tenth_best, strict=True)
        ]
        show(f"A scope of {len(rows):,}: recall@10 {mean(found):.3f}", each(search, queries), bare)
        with Engine.open(home, overrides=server.overrides()) as engine:
            show(
                "  whole recall",
                each(lambda text, scope=scope, engine=engine: engine.recall(text, scope), corpus.queries),
            )
    backend.close()


if __name__ == "__main__":
    given = parser(__doc__).parse_args()
    with (
        Postgres("shared_buffers=1GB", "max_wal_size=4GB") as running,
        tempfile.TemporaryDirectory() as folder,
    ):
        measure(Corpus(given.docs, given.work), running, folder)
