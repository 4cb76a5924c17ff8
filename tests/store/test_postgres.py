"""What is particular to PostgreSQL. The tests marked `both_backends` hold the rest."""

import sys
from contextlib import ExitStack, closing

import numpy as np
import pytest

from tests.support.cli import refusal, vmem, vmem_json
from tests.support.clock import shifted
from tests.support.crowd import acknowledged_by, start_writers
from tests.support.embedders import WordEmbedder
from tests.support.postgres import PASSWORD, Postgres
from tests.support.store import bytes_under, live_texts, texts
from tests.support.sync import exported
from tests.support.transcripts import write_claude_transcript
from vmem import Engine, Selection
from vmem.backends.postgres.backend import PostgresBackend
from vmem.backends.postgres.vectors import _index_name
from vmem.errors import NotFoundError, UndoError


@pytest.fixture
def database(postgres, monkeypatch):
    monkeypatch.setenv("VMEM_DATABASE_URL", postgres.url(name := postgres.new_database()))
    return name


@pytest.fixture
def people(database, tmp_path):
    with ExitStack() as opened:
        yield [
            opened.enter_context(
                Engine.open(
                    tmp_path / name, overrides=[f"author={name}", "scope=shop"], embedder=WordEmbedder()
                )
            )
            for name in ("first", "second")
        ]


@pytest.fixture
def fragile(postgres, monkeypatch):
    """A server of this test's own, to crash."""
    with Postgres() as server:
        monkeypatch.setenv("VMEM_DATABASE_URL", server.url())
        yield server


def test_project_memories_are_shared_and_the_rest_belongs_to_a_person(people, tmp_path):
    first, second = people
    first.remember("Otters are shared")
    private = first.remember("Otters are my hobby", "global").memory
    first.learner.capture(
        write_claude_transcript(tmp_path / "s.jsonl", [("user", "Always use pnpm, never npm.")])
    )
    first.context("otters"), first.pauses.pause()
    assert (first.inbox.count(), len(first.recaps.summaries())) == (1, 1)

    assert texts(second.recall("otters")) == live_texts(second) == ["Otters are shared"]
    assert (second.inbox.count(), second.recaps.summaries(), second.receipts.list(), second.pauses.all()) == (
        0,
        [],
        [],
        [],
    )
    assert not any(word in exported(second).read_bytes() for word in (b"hobby", b"pnpm"))
    with pytest.raises(NotFoundError):
        second.catalog.get(private.id)
    with pytest.raises(UndoError):
        second.actions.undo()
    (
        second.remember("Otters bore me", "global"),
        second.maintenance.rebuild(),
        second.eraser.purge_scope("global"),
    )
    first.editor.move([private.id], scope="shop")
    assert texts(second.recall("hobby", limit=1)) == ["Otters are my hobby"]
    assert first.inbox.count() == 1


def test_a_purge_reaches_a_teammates_receipts(people, postgres, database):
    first, second = people
    memory = first.remember("Otters hold hands while asleep").memory
    second.context("is it true that otters hold hands while asleep")
    first.eraser.purge([memory.id])
    assert [(receipt.prompt, receipt.lines) for receipt in second.receipts.list()] == [("", ())]


def test_it_keeps_to_its_own_schema_and_needs_no_sqlite(database, postgres, home):
    assert vmem_json("remember", "Red fox")["created"]
    schemas = postgres.execute("SELECT DISTINCT schemaname FROM pg_stat_user_tables", database)
    assert (schemas, list(home.glob("*.db"))) == ([("vmem",)], [])
    postgres.execute("UPDATE vmem.vmem_version SET value = 99", database)
    assert "newer vmem" in refusal("list")


class Planted(WordEmbedder):
    """Texts that start with "near" lie around the query, and all others far from it."""

    def embed_passages(self, texts):
        vectors = (
            np.random.default_rng(len(texts)).normal(size=(len(texts), self.dimensions)).astype(np.float32)
        )
        vectors[:, 0] += [30 * text.startswith("near") for text in texts]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("dimensions", "indexed"), [(16, "vector_ip_ops"), (2001, "halfvec_ip_ops"), (4001, None)]
)
def test_a_small_scope_among_nearer_rows_gets_all_its_results(
    database, postgres, monkeypatch, dimensions, indexed
):
    monkeypatch.setattr("vmem.backends.postgres.vectors.EXACT_UP_TO", 3)
    monkeypatch.setattr("vmem.backends.postgres.vectors._LEAST_SHARE", 0)
    with Engine.open(
        embedder=Planted(dimensions=dimensions), overrides=["retrieval.retriever=vector"]
    ) as engine:
        engine.remember_many([f"near{n}" for n in range(600 if dimensions < 99 else 60)], "big")
        engine.remember_many([f"far{n}" for n in range(5)], "small")
        assert sorted(texts(engine.recall("near", "small"))) == [f"far{n}" for n in range(5)]
        assert len(engine.recall("near", "big", limit=50)) == 50
    indexes = postgres.execute("SELECT indexdef FROM pg_indexes WHERE indexdef LIKE '%hnsw%'", database)
    assert [indexed in definition for (definition,) in indexes] == ([True] if indexed else [])


@pytest.fixture
def member(postgres, database, monkeypatch):
    """A role that row-level security binds."""
    with closing(PostgresBackend("me", postgres.url(database))) as backend:
        backend.administration.set_up()
        backend.administration.add(role := postgres.new_role())
    monkeypatch.setenv("VMEM_DATABASE_URL", postgres.url(database, role))
    return role


def test_a_members_search_uses_the_indexes_even_once_its_queries_are_prepared(database, postgres, member):
    with Engine.open(embedder=Planted(dimensions=16)) as engine:
        engine.remember_many([f"far{n}" for n in range(3000)], "big")
    postgres.execute("ANALYZE", database)
    backend = PostgresBackend("me", postgres.url(database, member))
    [model], query = backend.vectors.models(), Planted(dimensions=16).embed_passages(["near"])[0]

    def scans(*names):
        select = "SELECT sum(pg_stat_get_xact_numscans(oid)) FROM pg_class WHERE relname = ANY(?)"
        return backend._database.query(select, (list(names),))[0][0]

    tables = ("vectors", "all_memories", "memory_texts", "postings", "all_revisions")
    with closing(backend), backend.snapshot():
        whole_table_scans = scans(*tables)
        for n in range(20):
            assert len(found := backend.vectors.search(model, query, Selection(), 10)) == 10
            assert len(backend.keywords.search([f"far{n}"], Selection(), 10)) == 1
            assert len(backend.memories.get(found)) == len(backend.revisions.of_records(found)) == 10
        assert (scans(_index_name(model)) >= 20, scans(*tables)) == (True, whole_table_scans)


def test_an_index_that_cannot_be_built_loses_no_vector_and_is_tried_again(
    database, postgres, member, monkeypatch
):
    monkeypatch.setattr("vmem.backends.postgres.vectors.EXACT_UP_TO", 3)
    postgres.execute(
        "CREATE FUNCTION public.refuse() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN"
        " RAISE disk_full USING MESSAGE = 'workers: ' || current_setting('max_parallel_maintenance_workers');"
        " END $$; CREATE EVENT TRIGGER no_room ON ddl_command_start WHEN TAG IN ('CREATE INDEX')"
        " EXECUTE FUNCTION public.refuse()",
        database,
    )
    with Engine.open(embedder=Planted(dimensions=16), overrides=["retrieval.retriever=vector"]) as engine:
        engine.remember_many(["near", *(f"far{n}" for n in range(5))])
        assert texts(engine.recall("near it", limit=1)) == ["near"]
        assert "workers: 0" in engine.config.paths.log_file.read_text()
        assert "Vector index" in [check.name for check in engine.doctor.checks()]
        postgres.execute("DROP EVENT TRIGGER no_room", database)
        with shifted(hours=2):
            engine.remember("far away")
        assert "Vector index" not in [check.name for check in engine.doctor.checks()]


def test_without_the_client_library_the_message_says_what_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    for name in [name for name in sys.modules if name.startswith("vmem.backends.postgres")]:
        monkeypatch.delitem(sys.modules, name)
    assert "client library, libpq" in refusal("list", "--override", "backend=pgvector")
    assert vmem_json("list") == []


def test_each_refusal_gives_its_fix_and_never_the_password(postgres, monkeypatch, home):
    name = postgres.new_database()
    postgres.execute(f"CREATE ROLE {(user := f'user_{name}')} LOGIN PASSWORD '{PASSWORD}'")

    def said(url):
        monkeypatch.setenv("VMEM_DATABASE_URL", url)
        output = refusal("list") + vmem("doctor").out + vmem("config").out + bytes_under(home).decode()
        for secret in (PASSWORD, "hunter", "tail"):
            assert secret not in output
        return output

    assert "PGPASSWORD" in said(postgres.url(name, user, "hunter2"))
    assert "percent-encoded" in said(postgres.url(name, user, "hunter@tail"))
    assert "percent-encoded" in said(postgres.url(name, user, "hunter/tail"))
    assert 'CREATE DATABASE "absent"' in said(postgres.url("absent", user))
    assert "CREATE EXTENSION vector;" in said(postgres.url(name, user))
    postgres.execute("CREATE EXTENSION vector", name)
    assert f'GRANT CONNECT, CREATE ON DATABASE "{name}"' in said(postgres.url(name, user))
    postgres.execute(f"GRANT CREATE ON DATABASE {name} TO {user}")
    assert vmem_json("list") == []


def test_while_the_server_is_down_saves_wait_and_are_then_delivered_once(fragile, home):
    with Engine.open(overrides=["scope=shop"]) as engine:
        engine.remember("Before")
        fragile.stop()
        queued = engine.remember("Meanwhile")
        assert (queued.queued, "waits on disk" in vmem("remember", "Elsewhere", "--scope", "pond").out) == (
            True,
            True,
        )
        assert "cannot be reached" in refusal("list")
        parcels = {path: path.read_bytes() for path in (engine.store_folder / "spool/saves").iterdir()}
        fragile.start()
        engine.saver.deliver(1)
        for path, content in parcels.items():  # As after a kill between the commit and the tidying.
            path.write_bytes(content)
        engine.saver.deliver(1)
        assert (live_texts(engine, "shop"), live_texts(engine, "pond")) == (
            ["Before", "Meanwhile"],
            ["Elsewhere"],
        )
        assert len(engine.catalog.history(queued.memory.id)) == 1


def test_a_crash_of_the_server_under_eight_writers_loses_no_acknowledged_write(fragile):
    writers = start_writers(8, 60)
    acknowledged = [writer.stdout.readline().strip() for writer in writers]
    fragile.stop(), fragile.start()
    acknowledged += acknowledged_by(writers)
    assert (len(acknowledged), [writer.returncode for writer in writers]) == (480, [0] * 8)
    with Engine.open() as engine:
        assert live_texts(engine) == sorted(acknowledged)
        assert all(len(engine.catalog.history(id_)) == 1 for id_ in engine.catalog.ids(Selection()))
