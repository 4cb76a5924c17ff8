import sqlite3
from contextlib import closing

from tests.support.cli import refusal, vmem_json
from tests.support.clock import shifted
from tests.support.store import live_texts, texts
from vmem import Engine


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
