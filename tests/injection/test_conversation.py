import threading
from contextlib import contextmanager

import pytest

from tests.support.store import all_stored, texts
from vmem import Edit, Engine

pytestmark = pytest.mark.both_backends


@contextmanager
def another_writer():
    locked, release = threading.Event(), threading.Event()

    def hold():
        with Engine.open() as other, other.injection.backend.transaction():
            locked.set()
            release.wait()

    (thread := threading.Thread(target=hold)).start()
    locked.wait()
    try:
        yield
    finally:
        release.set()
        thread.join()


@pytest.fixture
def blocks(engine):
    engine.remember("Be brief", kind="preference")
    engine.remember("Whole cents\nonly", files=["pay.py"])
    return [engine.context("hello", session="s").text, engine.context_for(["pay.py"], session="s").text]


def test_what_an_undo_took_away_is_sent_again(engine, blocks):
    before = engine.sequence()
    engine.injection.follow("s", blocks)
    assert engine.sequence() == before
    engine.injection.follow("s", blocks[:1])
    assert engine.context("hello", session="s").text == ""
    assert engine.context_for(["pay.py"], session="s").text == blocks[1]
    engine.injection.follow("s", [])
    assert engine.context("hello", session="s").text == blocks[0]


def test_a_fork_gets_nothing_twice_and_hears_of_an_edit(engine, blocks):
    engine.editor.edit(engine.recall("brief")[0].memory.id, Edit(text="Be thorough"))
    engine.injection.follow("fork", blocks)
    assert engine.context_for(["pay.py"], session="fork").text == ""
    [hit] = engine.context("hello", session="fork").hits
    assert (hit.tier, hit.memory.text) == ("corrected", "Be thorough")


def test_prompts_actions_and_guards_work_while_another_process_writes(engine):
    engine.remember("Be brief", kind="preference")
    engine.remember("Ask first", commands=["git push"], guard=True)
    with another_writer():
        assert texts(engine.context("hello", session="s").hits) == ["Be brief"]
        assert engine.context("hello", session="s").text == ""
        assert engine.injection.guard("git push", session="s").text
        assert engine.injection.guard("git push", session="s").text == ""
    assert engine.context("hello", session="s").text == ""
    assert [receipt.moment for receipt in engine.receipts.list()] == ["prompt", "guard", "prompt", "prompt"]


def test_the_rules_arrive_in_time_even_when_the_keyword_search_does_not(engine, monkeypatch):
    engine.remember("Be brief", kind="preference")
    release = threading.Event()
    monkeypatch.setattr(engine.searcher, "rank", lambda *_, **__: release.wait())
    monkeypatch.setattr("vmem.injection.prompts._COMPOSING_SECONDS", 59.9)
    block = engine.injection.deliver("push it", session="s", timeout=60, by_meaning=False)
    release.set()
    assert (texts(block.hits), block.receipt.keyword_only) == (["Be brief"], True)


def test_a_purge_reaches_receipts_that_wait_for_the_lock(engine, home):
    note = engine.remember("The walrus project is secret").memory
    with another_writer():
        assert engine.context("hello", session="s").hits
    engine.eraser.purge([note.id])
    assert b"walrus" not in all_stored(home)


def test_a_store_that_keeps_no_sessions_keeps_no_prompts_or_commands(engine, home):
    engine.remember("Ask first", commands=["git push"])
    with Engine.open(overrides=["learning.keep_sessions_days=0"]) as forgetful:
        forgetful.context("the walrus plan", session="s")
        assert forgetful.context_for(command="git push walrus", session="s").text
    assert engine.receipts.count() == 2 and b"walrus" not in all_stored(home)


def test_a_text_that_was_sent_is_not_sent_again_under_another_id(engine):
    engine.remember("Ask first", files=["a.py"])
    assert engine.context_for(["a.py"], session="s").text
    engine.remember("Ask first", "global", commands=["git push"], guard=True)
    assert engine.context_for(command="git push", session="s").text == ""
    assert "Ask first" in engine.injection.guard("git push", session="s").text
