import logging
import os
import random
import re
import sqlite3
import subprocess
import sys
import threading
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.crowd import acknowledged_by, start_writers
from tests.support.store import live_texts, texts
from vmem import Engine, diagnose
from vmem.backends.sqlite import backend as sqlite
from vmem.errors import StoreBusyError, StoreError
from vmem.ports.storage import waiting_at_most


@pytest.fixture
def database(home):
    with Engine.open() as engine:
        engine.remember_many(["red fox", *(f"filler {number}" for number in range(300))])
    return home / "vmem.db"


def pragma(database, statement):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(f"PRAGMA {statement}").fetchone()


def statuses():
    return {check.name: check.status for check in diagnose()}


def test_eight_writers_on_a_new_store_lose_no_acknowledged_write_though_one_is_killed(home):
    writers = start_writers(8, 100)
    acknowledged = [writers[0].stdout.readline().strip() for _ in range(30)]
    writers[0].kill()
    acknowledged += acknowledged_by(writers)
    assert [writer.returncode for writer in writers[1:]] == [0] * 7
    with Engine.open() as engine:
        assert len(acknowledged) >= 730
        assert set(acknowledged) <= set(live_texts(engine))
        assert [summary.scope.name for summary in engine.scopes.summaries()] == ["global", "shop"]
    assert pragma(home / "vmem.db", "integrity_check") == ("ok",)


def test_while_the_store_is_locked_reads_work_and_a_write_waits_or_says_busy(database):
    with closing(sqlite3.connect(database, check_same_thread=False)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        with Engine.open() as engine:
            assert texts(engine.recall("fox")) == ["red fox"]
            with pytest.raises(StoreBusyError, match="busy"), waiting_at_most(0.05):
                engine.editor.pin([engine.recall("fox")[0].memory.id])
            threading.Timer(0.2, holder.rollback).start()
            assert engine.editor.pin([engine.recall("fox")[0].memory.id]).action


def test_an_older_schema_is_backed_up_and_taken_through_every_later_migration(
    database, tmp_path, monkeypatch
):
    steps = [tmp_path / "add.sql", tmp_path / "fill.sql"]
    steps[0].write_text("CREATE TABLE later (n INTEGER);")
    steps[1].write_text("INSERT INTO later VALUES (1);")
    version = len(sqlite.MIGRATIONS)
    monkeypatch.setattr(sqlite, "MIGRATIONS", [*sqlite.MIGRATIONS, *steps])
    with Engine.open() as engine:
        assert texts(engine.recall("fox")) == ["red fox"]
    [backup] = database.with_name("backups").glob("schema-*.db")
    assert (pragma(backup, "user_version"), pragma(database, "user_version")) == ((version,), (version + 2,))


def test_a_migration_that_fails_changes_nothing(database, tmp_path, monkeypatch):
    (tmp_path / "bad.sql").write_text("DELETE FROM memories; NOT SQL;")
    with monkeypatch.context() as patched:
        patched.setattr(sqlite, "MIGRATIONS", [*sqlite.MIGRATIONS, tmp_path / "bad.sql"])
        with pytest.raises(StoreError):
            Engine.open()
    with Engine.open() as engine:
        assert len(live_texts(engine)) == 301


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: pragma(path, "user_version = 999"), "newer vmem"),
        (lambda path: pragma(path, "application_id = 1"), "another program"),
        (lambda path: path.write_bytes(b"not a database" * 100), "damaged"),
    ],
)
def test_a_newer_foreign_or_corrupt_database_is_refused_untouched(database, spoil, message):
    spoil(database)
    before = database.read_bytes()
    with pytest.raises(StoreError, match=message):
        Engine.open()
    assert statuses() == {"Database": "red"}
    assert database.read_bytes() == before


def test_the_doctor_finds_damage_deep_in_the_file(database):
    with database.open("r+b") as file:
        file.seek(database.stat().st_size // 8192 * 4096)
        file.write(b"\xff" * 8192)
    assert statuses()["Database"] == "red"


def test_a_read_only_database_is_read_and_a_write_names_the_cause(database):
    # File modes do not bind root, but SQLite obeys the write version in the header.
    pragma(database, "journal_mode = delete")
    with database.open("r+b") as file:
        file.seek(18)
        file.write(b"\x03")
    with Engine.open() as engine:
        assert texts(engine.recall("fox")) == ["red fox"]
        with pytest.raises(StoreError, match="read-only"):
            engine.remember("new")
    assert statuses()["Writing"] == "red"


def test_on_a_network_filesystem_there_is_no_wal_and_the_doctor_warns(database, home, monkeypatch):
    mount = namedtuple("mount", "mountpoint fstype")
    monkeypatch.setattr("vmem.backends.sqlite.backend._DISKS", home / "no disks")
    monkeypatch.setattr("psutil.disk_partitions", lambda all: [mount(str(home), "nfs4"), mount("/", "ext4")])
    assert (statuses()["Filesystem"], statuses()["Database"]) == ("yellow", "green")
    assert pragma(database, "journal_mode") == ("delete",)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_data_files_are_the_owners_alone(home):
    with Engine.open() as engine:
        engine.remember("note")
        engine.problems.report("Test", "a failure")
        engine.maintenance.run()
        assert [path for path in (home, *home.rglob("*")) if path.stat().st_mode & 0o077] == []


def test_the_log_rotates(home, monkeypatch):
    monkeypatch.setattr("vmem.health.logs.MAX_BYTES", 1000)
    Engine.open().close()
    for _ in range(200):
        logging.getLogger("vmem.test").info("a line of the log")
    sizes = [path.stat().st_size for path in (home / "logs").glob("vmem.log*")]
    assert len(sizes) == 4
    assert max(sizes) <= 1000


def test_stray_copies_of_purged_rows_are_scrubbed_while_another_thread_writes(engine, home, monkeypatch):
    rng = random.Random(0)
    words = [f"w{rng.getrandbits(64):016x}" for _ in range(6000)]
    saved = [
        each.memory
        for start in range(0, len(words), 300)
        for each in engine.remember_many(" ".join(words[n : n + 3]) for n in range(start, start + 300, 3))
    ]
    doomed = {word.encode() for memory in saved[::2] for word in memory.text.split()}

    def strays():
        # Read by another process, since closing the files here would drop this one's locks on them.
        script = "import sys; [sys.stdout.buffer.write(open(name, 'rb').read()) for name in sys.argv[1:]]"
        files = subprocess.check_output(
            [sys.executable, "-c", script, home / "vmem.db", home / "vmem.db-wal"]
        )
        return doomed.intersection(re.findall(rb"w[0-9a-f]{16}", files))

    with monkeypatch.context() as patch:
        patch.setattr(engine._backend, "scrub", list)
        engine.eraser.purge([memory.id for memory in saved[::2]])
    engine._backend._query("PRAGMA wal_checkpoint(TRUNCATE)")
    assert strays()  # Or this would show nothing.

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(lambda: [engine.remember(f"Meanwhile {number}") for number in range(20)])
        engine._backend.scrub()
    assert (strays(), len(writing.result()), len(live_texts(engine))) == (set(), 20, len(saved) // 2 + 20)
    assert engine._backend._query("PRAGMA integrity_check") == [("ok",)]
