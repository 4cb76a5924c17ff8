import pytest

from tests.support.transcripts import START, write_claude_transcript
from vmem import Caller
from vmem.curation.guards import confirmed_commands
from vmem.errors import InvalidInputError
from vmem.model.clock import from_millis
from vmem.model.memory import Edit

RULE = "Never push to main in this repo."


@pytest.fixture
def candidate(engine, tmp_path):
    return engine.learner.capture(write_claude_transcript(tmp_path / "s.jsonl", [("user", RULE)])).candidates


def test_a_note_is_dated_when_it_was_said(engine, candidate):
    assert engine.inbox.approve(candidate).memories[0].created_at == from_millis(START)


def test_approving_a_known_text_does_not_make_it_older(engine, candidate):
    saved = engine.remember(RULE).memory
    assert engine.inbox.approve(candidate).memories[0].created_at == saved.created_at


def test_approving_as_a_guard_is_one_action(engine, candidate):
    with pytest.raises(InvalidInputError, match="needs a command"):
        engine.inbox.approve(candidate, edit=Edit(guard=True))
    [memory] = engine.inbox.approve(candidate, edit=Edit(commands=["git push"], guard=True)).memories
    assert (confirmed_commands(engine._backend, memory), memory.triggers_by) == (["git push"], "")
    assert memory.approved_by
    engine.actions.undo()
    assert (engine.inbox.count(), engine.recall("push")) == (1, [])


def test_an_agents_change_to_a_rule_brings_its_triggers(engine):
    rule = engine.remember(RULE, kind="preference", commands=["git push"]).memory
    change = Edit(text="Never force a push.", commands=["git push -f"], errors=["non-fast-forward"])
    proposed = engine.view(Caller("agent")).editor.edit(rule.id, change).proposed
    [memory] = engine.inbox.approve(proposed).memories
    assert (memory.id, memory.text) == (rule.id, change.text)
    assert (memory.commands, memory.errors) == (("git push -f",), ("non-fast-forward",))
