from pathlib import Path

import pytest

from tests.support.clock import shifted
from tests.support.git import commit, git, repository
from tests.support.store import live_texts
from vmem import Caller, Engine
from vmem.errors import NotAllowedError


def found(engine):
    return [(finding.memory.text, finding.reason, finding.fix) for finding in engine.tidy.list()]


def send(engine, command, times=1):
    for number in range(times):
        assert engine.context_for(command=command, session=f"{command}{number}").hits


@pytest.mark.both_backends
def test_what_was_not_sent_in_90_days_is_listed_only_where_something_was(engine):
    engine.remember("Old", commands=["old"]), engine.remember("Used", commands=["used"])
    engine.remember("Guard", commands=["rm"], guard=True)
    with shifted(days=91):
        engine.remember("New", commands=["new"])
        assert found(engine) == []
        send(engine, "used")
        assert found(engine) == [("Old", "unused", "forget")]


def test_dead_patterns_and_unhelpful_notes_are_fixed_as_one_action(engine):
    Path("api").mkdir(), Path("api/refunds.py").touch()
    moved = engine.remember("Cents", files=["api/*.py", "billing/**", "!api/old.py"]).memory
    engine.remember("Elsewhere", "global", files=["*.rs"])
    noisy = engine.remember("Noise", commands=["make"]).memory
    send(engine, "make", times=3)
    engine.editor.mark_unhelpful([noisy.id])
    assert found(engine) == [("Cents", "no_file", "drop_files"), ("Noise", "unhelpful", "forget")]
    with pytest.raises(NotAllowedError):
        engine.view(Caller("agent", "mcp")).tidy.fix(engine.tidy.list())
    engine.tidy.fix(engine.tidy.list())
    assert (found(engine), live_texts(engine)) == ([], ["Cents", "Elsewhere"])
    assert engine.catalog.get(moved.id).files == ("api/*.py", "!api/old.py")
    engine.actions.undo()
    assert len(found(engine)) == 2


def test_a_file_on_another_branch_or_in_another_worktree_keeps_its_trigger(engine, tmp_path):
    repo = repository(tmp_path / "project")
    git(repo, "worktree", "add", "-b", "beside", tmp_path / "beside")
    (tmp_path / "beside/draft.py").touch()
    git(repo, "checkout", "-b", "feature")
    commit(repo, {"tests/时钟.py": "pass"})
    git(repo, "checkout", "main")
    commit(repo, {"later.py": "pass"})
    kept = ("tests/时钟.py", "tests/**", "draft.py", "later.py")
    note = engine.remember("Freeze the time", files=[*kept, "never.py"]).memory
    for branch in ("main", "feature"):
        git(repo, "checkout", branch)
        assert [finding.patterns for finding in engine.tidy.list()] == [("never.py",)]
    engine.tidy.fix(engine.tidy.list())
    assert engine.catalog.get(note.id).files == kept


def test_tidy_and_the_inbox_follow_the_same_renames(engine, tmp_path):
    repo = repository(tmp_path / "project")
    commit(repo, {"cache.py": "entries = []", "db/1.sql": "select 1", "gone.py": "pass"})
    git(repo, "branch", "old")
    note = engine.remember("Entries expire", files=["cache.py", "db/*.sql"]).memory
    engine.remember("It is generated", files=["gone.py"])
    git(repo, "mv", "cache.py", "store.py"), git(repo, "mv", "db", "schema"), git(repo, "rm", "gone.py")
    commit(repo, {})
    engine.maintenance.run()
    proposed = {candidate.effect: candidate for candidate in engine.inbox.list()}
    assert [fix for _, _, fix in found(engine)] == ["follow_files", "follow_files", "drop_files"]
    engine.tidy.fix(engine.tidy.list())
    assert engine.catalog.get(note.id).files == proposed["update"].files == ("store.py", "schema/*.sql")
    assert proposed["forget"].text == "It is generated"


def test_rules_and_pins_that_do_not_fit_the_first_block_are_listed():
    with Engine.open(overrides=["injection.start_tokens=120"]) as engine:
        engine.remember("Short rule", kind="preference")
        engine.remember("Long rule " * 300, kind="preference")
        assert [(reason, text[:9]) for text, reason, _ in found(engine)] == [("overflow", "Long rule")]
