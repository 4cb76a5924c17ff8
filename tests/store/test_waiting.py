"""Other writers, and other stores, must not cost a save."""

import os
import sqlite3
from contextlib import closing, contextmanager

import pytest

from tests.support.clock import shifted
from tests.support.store import all_stored, live_texts
from vmem import Caller, Engine, diagnose
from vmem.curation import saver
from vmem.curation.guards import confirmed_commands
from vmem.health.maintenance import MaintenanceLock


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setitem(saver._PATIENCE, "person", 0.02)
    monkeypatch.setitem(saver._PATIENCE, "agent", 0.02)


@contextmanager
def locked(home):
    with closing(sqlite3.connect(home / "vmem.db")) as holder:
        holder.execute("BEGIN IMMEDIATE")
        yield


def test_a_save_during_another_write_is_kept_and_arrives_once(engine, home):
    with locked(home):
        first = engine.view(Caller("agent", "mcp")).remember("Amounts are cents")
        second = engine.remember("Ask first", "pond", commands=["git push"], guard=True)
        assert (first.queued, second.queued, second.memory.scope) == (True, True, "pond")
        Engine.open().close()
    engine.maintenance.run(), engine.maintenance.run()
    assert (live_texts(engine), live_texts(engine, "pond")) == (
        ["Amounts are cents", "Ask first"],
        ["Ask first"],
    )
    assert engine.catalog.get(first.memory.id).approved_by == ()
    assert confirmed_commands(engine._backend, engine.catalog.get(second.memory.id)) == ["git push"]


def test_a_waiting_save_is_delivered_to_its_own_store_alone(engine, home, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(type(engine._backend), "address", "another server")
        with Engine.open() as other, locked(home):
            assert other.remember("For the server").queued
    engine.maintenance.run()
    assert live_texts(engine) == []
    assert any("another database" in check.detail for check in diagnose())


def test_a_purge_takes_a_duplicate_that_was_still_waiting(engine, home):
    memory = engine.remember("Quillmark owes us 4000").memory
    with locked(home):
        engine.remember("Quillmark owes us 4000.")
    engine.eraser.purge([memory.id])
    engine.maintenance.run()
    assert b"Quillmark" not in all_stored(home)


def test_the_doctor_names_the_process_that_holds_up_maintenance(engine, home):
    lock = MaintenanceLock(home)
    assert list(lock.checks()) == []
    with lock.held(0), shifted(hours=1):
        [check] = [check for check in engine.doctor.checks() if check.name == "Maintenance"]
    assert (check.status, str(os.getpid()) in check.detail) == ("yellow", True)
