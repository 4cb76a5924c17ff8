"""Vector search on PostgreSQL as a member of a team: python -m benchmarks.postgres DOCS WORK"""

import tempfile
from contextlib import closing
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

_BARE = (
    f"SELECT memory FROM vmem.vectors WHERE model = '{DEFAULT_MODEL}'"
    " ORDER BY vector::vector(384) <#> %s::vector(384) LIMIT 10"
)


def measure(corpus: Corpus, size: int, server: Postgres, home: str) -> None:
    vectors, model = np.array(corpus.vectors()[:size]), corpus.embedder()
    scopes = {"most": range(size // 10 + 50, size), "tenth": range(50, size // 10 + 50), "fifty": range(50)}
    # Row-level security does not bind a superuser.
    with closing(PostgresBackend("benchmark", server.url())) as administrator:
        administrator.administration.set_up()
        administrator.administration.add(member := server.new_role())
    backend = PostgresBackend("benchmark", url := server.url(user=member))
    overrides = ["backend=pgvector", f"backend.options.url={url}"]
    with Engine.open(home, overrides=[*overrides, "embedder=none"]) as engine:
        saved = {
            row: item.memory
            for scope, rows in scopes.items()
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
    for scope, rows in scopes.items():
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
        with Engine.open(home, overrides=overrides) as engine:
            show(
                "  whole recall",
                each(lambda text, scope=scope, engine=engine: engine.recall(text, scope), corpus.queries),
            )
    backend.close()


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--size", type=int, default=LARGEST, help="how many memories to store")
    given = arguments.parse_args()
    with (
        Postgres("shared_buffers=1GB", "max_wal_size=4GB") as running,
        tempfile.TemporaryDirectory() as folder,
    ):
        measure(Corpus(given.docs, given.work), given.size, running, folder)
