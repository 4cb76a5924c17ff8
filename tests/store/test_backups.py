import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

from tests.support.cli import refusal, vmem_json
from tests.support.clock import shifted
from tests.support.store import bytes_under, live_texts, texts
from vmem import Engine
from vmem.backends.sqlite import backups
from vmem.files import database_uri
from vmem.model.clock import as_of, now


def test_one_backup_a_day_and_seven_are_kept(engine):
    engine.remember("Red fox")
    for day in range(10):
        with shifted(days=day):
            engine.maintenance.run(), engine.maintenance.run()
    assert len(vmem_json("backup", "list")) == 7


def test_a_restore_reaches_an_open_process_and_can_itself_be_taken_back(engine):
    engine.remember("Red fox")
    engine.maintenance.run()
    engine.remember("Blue whale")
    engine.recall("whale")
    replaced = vmem_json("backup", "restore", "--yes")["replaced"]
    assert texts(engine.recall("whale")) == ["Red fox"]
    vmem_json("backup", "restore", replaced, "--yes")
    assert texts(engine.recall("whale")) == ["Blue whale", "Red fox"]


def test_a_damaged_store_is_restored_and_kept_aside(home):
    with Engine.open() as engine:
        engine.remember("Red fox")
        engine.maintenance.run()
    (home / "vmem.db").write_bytes(b"rubbish" * 999)
    assert "vmem backup restore" in refusal("list")
    assert vmem_json("backup", "restore", "--yes")["replaced"].endswith(".damaged")
    with Engine.open() as engine:
        assert live_texts(engine) == ["Red fox"]


def test_the_doctor_rebuilds_indexes_that_were_spoilt(engine, home):
    engine.remember_many(["Red fox", "Blue whale"])
    with closing(sqlite3.connect(home / "vmem.db")) as connection:
        connection.executescript(
            "DELETE FROM postings WHERE term = 'fox'; UPDATE partitions SET indexed_memories = 0;"
            " UPDATE memory_texts SET details = 'rubbish';"
            " INSERT INTO postings SELECT 'stray', scope, memory, 1, length FROM postings WHERE term = 'red'"
        )
    vmem_json("doctor", "--rebuild")
    assert texts(engine.recall("fox"))[0] == "Red fox"
    assert engine.recall("fox")[0].why.words == ("fox",)
    assert not engine.recall("stray")[0].why.words
    assert engine._backend.keywords.population(None) == 2


def test_a_restore_keeps_the_pauses_that_are_in_force(engine):
    engine.remember("Red fox")
    engine.pauses.pause(["injection"])
    engine.maintenance.run()
    engine.pauses.resume(), engine.pauses.pause(["capture"])
    vmem_json("backup", "restore", "--yes")
    assert [pause.activity for pause in engine.pauses.all()] == ["capture"]


def test_a_restore_does_not_collide_with_a_backup_of_the_same_second(engine):
    engine.remember("Red fox")
    engine.maintenance.run()
    engine.remember("Blue whale")
    with as_of(now()):
        first = vmem_json("backup", "restore", "--yes")["replaced"]
        second = vmem_json("backup", "restore", first, "--yes")["replaced"]
    assert (first != second, live_texts(engine)) == (True, ["Blue whale", "Red fox"])


def test_a_backup_that_cannot_be_opened_is_not_taken_for_a_damaged_one(engine, home, monkeypatch):
    memory = engine.remember("Red fox").memory
    engine.maintenance.run()
    with monkeypatch.context() as patch:
        patch.setattr(backups, "database_uri", lambda path: f"file:///not-mounted/{path.name}")
        purged = engine.eraser.purge([memory.id])
    assert (purged.discarded, len(vmem_json("backup", "list"))) == ((), 1)
    assert "tries again" in purged.out_of_reach[0]
    engine.maintenance.run()
    assert b"Red fox" not in bytes_under(home)


def test_sqlite_is_given_a_network_share_without_a_host():
    assert database_uri(PureWindowsPath(r"\\nas\home\my vmem.db")) == "file:////nas/home/my%20vmem.db"
    assert database_uri(PureWindowsPath(r"C:\vmem.db")) == "file:///C:/vmem.db"
