"""Other writers, and other stores, must not cost a save."""

import os
import shutil
import sqlite3
from contextlib import closing, contextmanager

import pytest

from tests.servers.processes import wait_for
from tests.support.cli import vmem
from tests.support.clock import shifted
from tests.support.store import all_stored, live_texts
from tests.support.transcripts import write_claude_transcript
from vmem import Caller, Draft, Engine, VmemError, diagnose
from vmem.curation import saver
from vmem.curation.guards import confirmed_commands
from vmem.errors import StoreError
from vmem.health.maintenance import MaintenanceLock
from vmem.model.clock import Deadline
from vmem.servers.calls import Request
from vmem.servers.service import Service
from vmem.servers.turns import finish_session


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


def test_a_waiting_save_of_a_known_text_joins_its_memory_and_keeps_its_guard(engine, home):
    texts = [f"Ask before deploy number {number}" for number in range(8)]
    for number, text in enumerate(texts):
        engine.remember(text, commands=[f"deploy{number}"], guard=True)
    with locked(home):
        promised = engine.saver.save([Draft(text, kind="decision") for text in texts], None)
    engine.maintenance.run()
    assert [engine.catalog.get(saved.memory.id).kind for saved in promised] == ["decision"] * 8
    assert all(engine.injection.guard(f"deploy{number}", session="s").text for number in range(8))


@pytest.mark.parametrize(
    "content", [b"", b"\xff{", b'{"caller":{},"folder":"","scope":null,"memories":{"a":{}}}']
)
def test_an_unreadable_save_is_set_aside_and_holds_up_nothing(engine, home, content):
    with locked(home):
        queued = engine.remember("Quillmark owes us 4000").memory
    (home / "spool" / "saves" / "0.json").write_bytes(content)
    assert engine.eraser.purge([queued.id]).count == 1
    [check] = [check for check in engine.doctor.checks() if check.name == "Outbox"]
    assert (check.status, "0.unreadable" in check.detail) == ("yellow", True)


def test_a_queued_session_is_read_by_its_own_store_alone(engine, tmp_path, monkeypatch):
    transcript = write_claude_transcript(tmp_path / "s.jsonl", [("user", "Add refunds")])
    with monkeypatch.context() as patched:
        patched.setattr(type(engine._backend), "address", "another server")
        with Engine.open() as other:
            other.learner.enqueue(transcript, "s1", str(tmp_path))
            assert other.learner.status().queued == 1
    engine.maintenance.run()
    assert engine.recaps.summaries() == []


def test_a_delivery_stays_in_the_spool_until_its_commit(engine, home, monkeypatch):
    engine.remember("Amounts are cents", kind="preference")
    with locked(home):
        assert engine.context("hello", session="s").text
    transaction = engine._backend._database.transaction

    @contextmanager
    def failing(wait=None):
        is_outermost = not engine._backend._database.is_writing
        with transaction(wait):
            yield
            if is_outermost:
                raise StoreError("The disk is full.")

    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(engine._backend._database, "transaction", failing)
        engine._ledger.flush()
    engine.maintenance.run()
    assert [receipt.prompt for receipt in engine.receipts.list()] == ["hello"]


def test_a_request_to_sync_outlasts_a_sync_that_fails(engine, tmp_path):
    engine.folder_sync.set_up(folder := tmp_path / "carrier")
    engine.folder_sync.request()
    folder.rmdir()
    with pytest.raises(VmemError):
        engine.folder_sync.run()
    folder.mkdir()
    engine.maintenance.run_eager(lambda: False, is_last=True)
    assert len(list(folder.iterdir())) == 1


def test_a_session_ends_with_its_capture_and_sync_while_a_model_call_holds_maintenance(
    engine, home, tmp_path
):
    engine.folder_sync.set_up(folder := tmp_path / "carrier")
    transcript = write_claude_transcript(tmp_path / "s.jsonl", [("user", "Add refunds")])
    engine.learner.enqueue(transcript, "s1", str(tmp_path))
    with MaintenanceLock(home).held(0):
        finish_session(lambda: engine, Deadline.after(60))
    assert (len(engine.recaps.summaries()), len(list(folder.iterdir()))) == (1, 1)


def test_a_read_only_store_delivers_each_note_once_and_keeps_the_receipt(engine, home, tmp_path, monkeypatch):
    engine.remember("Amounts are cents", kind="preference")
    engine.remember("Ask first", commands=["git push"], guard=True)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    shutil.rmtree(home / "spool")
    (home / "spool").touch()  # No user, not even root, can write in it now.
    with Engine.open() as sandboxed:
        sandboxed._backend._query("PRAGMA query_only = ON")
        assert ["cents" in sandboxed.context("hello", session="s").text for _ in range(2)] == [True, False]
        assert [bool(sandboxed.injection.guard("git push", session="s").text) for _ in range(2)] == [
            True,
            False,
        ]
    engine.maintenance.run()
    assert [receipt.moment for receipt in engine.receipts.list()] == ["guard", "prompt", "prompt"]


@pytest.mark.both_backends
def test_a_server_stops_once_a_newer_vmem_has_upgraded_its_store(engine, monkeypatch):
    service = Service("test")
    service.call("memory_save", Request({"content": "Use tabs"}))
    for opened in (engine._backend, service._engine._backend):
        monkeypatch.setattr(opened, "_schema", (opened._schema[0], 0))
    for attempt in (lambda: service.call("memory_list", Request()), lambda: engine.remember("Use spaces")):
        with pytest.raises(StoreError, match="Restart"):
            attempt()
    service.close()


def test_a_servers_background_work_follows_a_changed_setting(engine, home, tmp_path):
    def end_turn(session):
        transcript = write_claude_transcript(
            tmp_path / f"{session}.jsonl", [("user", f"Look at {session}")], session
        )
        service.call("end_turn", Request({}, None, session, str(transcript)), for_person=True)
        wait_for(lambda: not engine.learner.status().queued)
        return bool(engine.conversations.search(session, None))

    (service := Service("test")).start_maintenance()
    try:
        assert end_turn("tapir")
        assert vmem("config", "set", "learning.keep_sessions_days", "0").status == 0
        assert not end_turn("okapi")
    finally:
        service.close()
