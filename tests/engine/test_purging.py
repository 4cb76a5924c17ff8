import sqlite3
from contextlib import closing

import pytest

from tests.support.cli import vmem, vmem_json
from tests.support.store import all_stored, bytes_under, live_texts
from tests.support.sync import exported, send, take
from tests.support.transcripts import write_claude_transcript
from vmem import Engine, Selection
from vmem.curation.eraser import PurgeStep
from vmem.engine import upkeep
from vmem.errors import StoreError
from vmem.journal.journal import Change
from vmem.journal.reindex import is_current, update_index
from vmem.model.candidate import CANDIDATE
from vmem.model.clock import Deadline
from vmem.model.revision import SOURCE, members
from vmem.text.cleaning import dedupe_key
from vmem.text.purged import whole_digests

TEXT, WORD = "Quillmark owes us 4000", b"Quillmark"


def purge_new(engine, text=TEXT, scope=None):
    return engine.eraser.purge([engine.remember(text, scope).memory.id])


def put(engine, key, value, **options):
    with engine._backend.transaction():
        engine._backend.local.put("later-feature", key, value, **options)


@pytest.mark.both_backends
def test_local_state_is_erased_by_what_it_names_or_quotes_and_struck_afterwards(engine):
    memory = engine.remember(TEXT).memory
    put(engine, "named", "a paraphrase", about=[memory.id])
    put(engine, "unnamed", {"deep": [f"He said: {TEXT}."]})
    put(engine, "unrelated", "Lunch is at noon")
    engine.eraser.purge([memory.id])
    put(engine, "later", [f"Again: {TEXT}"], about=["session:s"])
    assert engine._backend.local.all("later-feature") == {
        "unrelated": "Lunch is at noon",
        "later": ["Again: [purged]"],
    }


@pytest.mark.both_backends
def test_only_an_explicit_save_brings_it_back_until_it_is_purged_again(engine):
    def propose(record_id):
        return engine._journal.write(None, [Change(record_id, CANDIDATE, {"text": f"Note: {TEXT}"})])

    purge_new(engine)
    assert not propose("1" * 32)
    memory = engine.remember(TEXT).memory
    assert TEXT in engine.context("Quillmark owes").text
    assert propose("2" * 32)
    engine.eraser.purge([memory.id])
    assert (engine._backend.entries.get(["2" * 32]), propose("3" * 32)) == ({}, ())


def test_a_sentence_that_another_memory_has_is_not_struck_and_a_quoting_memory_is_named(engine):
    other = engine.remember("Run the whole suite first. Then tag the release.").memory
    quoting = engine.remember(f"By the way, {TEXT} since May", "elsewhere").memory
    purge_new(engine, "Run the whole suite first. Ask Quillmark about it.")
    texts = engine._backend.purged.texts()
    assert (texts.quoted_in(other.text), texts.quoted_in("Ask Quillmark about it")) == (False, True)
    assert quoting.short_id in purge_new(engine).out_of_reach[0]


def test_backups_survive_without_the_text_and_a_damaged_one_is_said_to_go(engine, home):
    memory = engine.remember(TEXT, "clients").memory
    engine.remember("Releases are cut on Tuesdays")
    engine.context(f"Is it true that {TEXT}?")
    engine.maintenance.run()
    (home / "backups" / "damaged-1.damaged").write_bytes(WORD)
    assert "damaged-1.damaged" in vmem("scope", "purge", memory.scope, "--yes").out
    assert (WORD in all_stored(home), b"clients" in all_stored(home)) == (False, False)
    vmem_json("backup", "restore", "--yes")
    assert live_texts(engine) == ["Releases are cut on Tuesdays"]
    assert engine._backend.purged.texts().quoted_in(TEXT)


def test_a_hook_that_fails_is_reported_and_tried_again_by_maintenance(home, monkeypatch):
    calls = []

    def after(_erased, texts):
        calls.append(texts.quoted_in(TEXT))
        if len(calls) == 1:
            raise StoreError("the drive is away")

    steps = upkeep.purge_steps
    monkeypatch.setattr(upkeep, "purge_steps", lambda e: [*steps(e), PurgeStep("a drive", after=after)])
    with Engine.open() as engine:
        assert "a drive (the drive is away)" in purge_new(engine).out_of_reach[0]
        engine.maintenance.run(), engine.maintenance.run()
    assert calls == [True, True]


@pytest.mark.parametrize("saved_there", ["before", "after"])
def test_a_duplicate_on_another_machine_goes_unless_it_was_saved_after_the_purge(saved_there, tmp_path):
    with Engine.open(tmp_path / "one") as one, Engine.open(tmp_path / "two") as two:
        elsewhere = two.remember(TEXT, "other").memory
        if saved_there == "before":
            two.remember(f"{TEXT}.", "global")
        purge_new(one, scope="global")
        if saved_there == "after":
            send(one, two)
            two.remember(TEXT, "global")
        # The second never had the purged record, so only the first can recognise the duplicate.
        send(one, two), send(two, one), send(one, two)
        for machine in (one, two):
            assert not (saved_there == "after" and machine._backend.purged.texts().quoted_in(TEXT))
            assert live_texts(machine, "global") == [TEXT] * (saved_there == "after")
            assert machine.catalog.get(elsewhere.id).text == TEXT


def test_indexes_that_an_older_vmem_made_are_derived_again_and_vectors_stay(engine, home):
    engine.remember_many([f"note {number}" for number in range(600)])
    rule = engine.remember("Never push to main", kind="preference").memory
    with closing(sqlite3.connect(home / "vmem.db")) as connection, connection:
        connection.execute("DELETE FROM local_state WHERE area = 'index'")
        connection.execute("UPDATE memories SET sameness = id")
        connection.execute("UPDATE memory_texts SET details = json_remove(details, '$.approved_by')")
    assert any(check.name == "Indexes" for check in engine.doctor.checks())
    update_index(engine._backend, Deadline.after(0))
    assert (engine.catalog.get(rule.id).protected, is_current(engine._backend)) == (True, False)
    with Engine.open() as later:
        assert not any(later.remember(f"note {number}").created for number in (0, 599))
    assert engine.embeddings.count_missing() == 0


def test_purging_a_session_takes_its_receipts_and_state_from_the_store_and_its_backups(engine, home):
    engine.remember("Releases are cut on Tuesdays")
    engine.context("What does Quillmark want?", session="s1"), engine.context("Lunch?", session="s2")
    put(engine, "summary", "Talked of Quillmark", about=["session:s1"])
    engine.maintenance.run()
    assert engine.eraser.purge_sessions(["s1"], ()).count == 1
    assert b"quillmark" not in all_stored(home).lower()
    assert [receipt.session for receipt in engine.receipts.list()] == ["s2"]


def test_receipts_lose_the_text_and_the_prompts_that_matched_it_strongly(home):
    with Engine.open(overrides=["injection.start_tokens=0"]) as engine:
        engine.remember_many(f"The {number}th fern likes shade" for number in range(30))
        memory = engine.remember("The Quillmark contract ends in March").memory
        assert engine.context("when in March does the Quillmark contract end", session="s").hits
        engine.context("lunch at noon?", session="s")
        engine.eraser.purge([memory.id])
        assert b"quillmark" not in all_stored(home).lower()
        assert [receipt.prompt for receipt in engine.receipts.list()] == ["lunch at noon?", ""]


@pytest.mark.parametrize("imported", [False, True])
def test_no_export_or_backup_lets_a_guess_at_a_purged_text_be_tested(engine, home, tmp_path, imported):
    code = "The door code is 4821"
    if imported:
        (tmp_path / "notes.md").write_text(f"- {code}\n")
        take(engine, tmp_path / "notes.md")
    else:
        engine.remember(code)
    [memory] = engine.catalog.list(Selection())
    sources = members(engine._journal.records([memory.id])[memory.id].fields, SOURCE)
    engine.maintenance.run()
    engine.eraser.purge([memory.id])
    hashes = [mark.split("-")[2] for mark in whole_digests(code)] + [dedupe_key(code), *sources]
    copies = exported(engine).read_bytes() + bytes_under(home / "backups") + (home / "vmem.db").read_bytes()
    assert [each for each in (*map(str.encode, hashes), engine._backend.purged.key) if each in copies] == []
    assert (bool(sources), engine._backend.purged.texts().quoted_in(code)) == (imported, True)
    if imported:
        take(engine, tmp_path / "notes.md")
        assert live_texts(engine) == []


def test_each_machine_makes_its_own_marks_from_its_copy(tmp_path):
    with Engine.open(tmp_path / "one") as one, Engine.open(tmp_path / "two") as two:
        memory = one.remember(f"{TEXT}. It is due in March, by bank transfer.", "global").memory
        send(one, two)
        one.eraser.purge([memory.id])
        send(one, two)
        ours, theirs = (machine._backend.purged.texts() for machine in (one, two))
        assert (theirs.quoted_in(f"I hear that {TEXT}"), ours.digests & theirs.digests) == (True, set())


def test_the_other_notes_are_read_without_the_write_lock(engine, monkeypatch):
    engine.remember("Releases are cut on Tuesdays")
    get, locked = engine._backend.memories.get, []

    def noting(ids):
        found = get(ids)
        locked.extend(engine._backend._database.is_writing for m in found.values() if "Releases" in m.text)
        return found

    memory = engine.remember(TEXT).memory
    monkeypatch.setattr(engine._backend.memories, "get", noting)
    engine.eraser.purge([memory.id])
    assert locked == [False]


def test_what_the_first_release_purged_takes_the_reply_with_it_when_its_session_is_read_again(
    engine, tmp_path
):
    turns = [("user", f"Remember that {TEXT}"), ("assistant", f"Noted: {TEXT}"), ("user", "Now add refunds")]
    tombstone = {"purged": True, "source:session:s1:s1-0": True}  # All that it kept.
    engine._journal.write(None, [Change("m" * 32, "memory", tombstone)])
    engine.learner.capture(write_claude_transcript(tmp_path / "s1.jsonl", turns))
    assert [said.text for said in engine.conversations.read("s1")] == ["Now add refunds"]
