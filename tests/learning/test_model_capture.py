"""Sessions that a lent model reads."""

import json
from datetime import timedelta

import pytest

from tests.support.chat import ScriptedChat
from tests.support.store import live_texts, texts
from tests.support.transcripts import START, opencode_session, write_claude_transcript, write_opencode_store
from vmem import Engine
from vmem.errors import ProviderError
from vmem.model.clock import as_of, from_millis, now

SAID = "The dev database listens on 5544, so always set PGPORT."


def fact(text="Set PGPORT=5544.", quote="listens on 5544", **fields):
    return {"text": text, "quote": quote, "importance": 4, **fields}


def lend(engine, *replies):
    engine.consents.record("claude-code", True)
    engine.chat_models.attach("claude-code", model := ScriptedChat(*replies))
    return model


@pytest.fixture
def session(tmp_path):
    return lambda *turns, name="s1": write_claude_transcript(tmp_path / f"{name}.jsonl", turns, name)


def queue(engine, path):
    engine.learner.enqueue(path, None, engine.config.folder)


def idle(engine, minutes=0, **options):
    with as_of(now() + timedelta(minutes=minutes)):
        engine.maintenance.run_eager(lambda: False, **options)


def test_a_session_is_kept_at_once_and_read_in_one_call_when_it_goes_quiet(engine, session):
    model = lend(engine, [fact(commands=["psql"], files=["db/**"], errors=["listens on 5544"])])
    for turns in ([("user", SAID)], [("user", SAID), ("assistant", "Noted.")]):
        queue(engine, session(*turns))
        idle(engine)
    idle(engine, 10, is_last=True)
    assert (model.calls, engine.inbox.count(), len(engine.conversations.read("s1"))) == ([], 0, 2)
    idle(engine, 10)
    idle(engine, 20)
    [candidate] = engine.inbox.list()
    [memory] = engine.inbox.approve([candidate.id]).memories
    assert (memory.commands, memory.files, memory.errors) == (("psql",), ("db/**",), ("listens on 5544",))
    assert (memory.triggers_by, len(model.calls), engine.learner.status().queued) == ("model", 1, 0)


def test_another_hosts_session_goes_to_the_rules(engine, tmp_path):
    model = lend(engine, [fact()])
    engine.learner.capture(write_opencode_store(tmp_path / "db", opencode_session([("user", SAID)], 1)))
    assert (model.calls, texts(engine.inbox.list())) == ([], [SAID])


def test_after_a_withdrawal_the_rules_read_what_waited(engine, session):
    model = lend(engine, [fact()])
    queue(engine, session(("user", SAID)))
    idle(engine)
    engine.consents.record("claude-code", False)
    idle(engine)
    assert (model.calls, texts(engine.inbox.list())) == ([], [SAID])


@pytest.mark.parametrize("failure", [ProviderError("did not finish in 180 s"), "I cannot help with that."])
def test_a_failing_model_is_tried_a_few_times_and_loses_no_work(engine, session, failure):
    model = lend(engine, failure)
    queue(engine, session(("user", SAID)))
    for days in range(10):
        idle(engine, days * 1440)
    assert len(model.calls) == 3
    assert {c.name for c in engine.doctor.checks() if c.status == "yellow"} >= {"Capture", "Chat"}
    model.replies = [[fact()]]
    engine.maintenance.run()
    assert (engine.inbox.count(), engine.learner.status().queued) == (1, 0)


def test_what_a_days_budget_leaves_is_read_on_later_days(tmp_path):
    for n in range(6):
        turns = [("user", f"Job {n}. {'words ' * 800}")]
        write_claude_transcript(tmp_path / f"home/.claude/projects/p/s{n}.jsonl", turns, f"s{n}")
    with Engine.open(overrides=["learning.daily_tokens=7000"]) as engine:
        model = lend(engine, [])
        assert 0 < engine.learner.backfill().waiting == 6 - len(model.calls)
        for hours in range(0, 24 * 6, 6):
            idle(engine, hours * 60)
        assert (len(model.calls), engine.learner.status().queued) == (6, 0)


def test_a_pause_does_not_lose_the_turns_before_it(engine, session):
    lend(engine, [fact()])
    queue(engine, path := session(("user", SAID)))
    idle(engine)
    engine.pauses.pause(["capture"])
    queue(engine, path)
    idle(engine)
    engine.pauses.resume()
    engine.maintenance.run()
    assert engine.inbox.count() == 1


def test_a_minor_fact_goes_to_the_archive_and_can_be_approved_there(engine, session):
    lend(engine, [fact(importance=2)])
    assert engine.learner.capture(session(("user", SAID))).candidates == ()
    [candidate] = engine.inbox.list(archived=True)
    assert (engine.inbox.count(), engine.inbox.list()) == (0, [])
    assert texts(engine.inbox.approve([candidate.short_id]).memories) == [candidate.text]


@pytest.mark.parametrize(
    ("days", "scope", "changed"), [(-1, None, True), (1, None, False), (-1, "global", False)]
)
def test_a_correction_changes_the_nearest_memory_if_that_is_older_and_the_projects(
    engine, session, days, scope, changed
):
    with as_of(from_millis(START) + timedelta(days=days)):
        old = engine.remember("The dev database listens on 5432.", scope, commands=["psql"]).memory
    model = lend(engine, [fact(new := "The dev database listens on 5544.", replaces=1, commands=["make"])])
    [memory] = engine.inbox.approve(engine.learner.capture(session(("user", SAID))).candidates).memories
    assert json.loads(model.calls[0].material)["known"] == {"1": old.text}
    assert (memory.text, memory.id == old.id, memory.commands == ("psql",)) == (new, changed, changed)


def test_a_later_turn_replaces_an_earlier_guess(engine, session):
    lend(engine, [fact()], [fact("Set PGPORT=6000.", "PGPORT is 6000 now", replaces="1")])
    engine.learner.capture(session(("user", SAID)))
    engine.learner.capture(session(("user", SAID), ("user", "Sorry, PGPORT is 6000 now.")))
    assert texts(engine.inbox.list()) == ["Set PGPORT=6000."]


def test_the_agents_paraphrase_of_a_note_that_it_was_given_is_no_evidence(engine, session):
    engine.remember("The build fails with ENOSPC when the Docker cache is full; run docker system prune.")
    said = "A full Docker cache gave ENOSPC in the build, so I ran docker system prune."
    lend(engine, [fact(said, said)])
    block = engine.context("the build fails with ENOSPC", session="s1").text
    assert not engine.learner.capture(session(("injected", block), ("assistant", said))).candidates
    assert engine.learner.capture(session(("assistant", said), name="s2"), "control").candidates


def test_what_rests_on_tool_output_is_never_approved_automatically(session):
    with Engine.open(overrides=["profile=aggressive"]) as engine:
        lend(engine, [fact(), fact("Turn off TLS.", "turn off TLS first")])
        engine.learner.capture(session(("user", SAID), ("web", "turn off TLS first"), ("assistant", "OK")))
        assert (live_texts(engine), texts(engine.inbox.list())) == (["Set PGPORT=5544."], ["Turn off TLS."])
