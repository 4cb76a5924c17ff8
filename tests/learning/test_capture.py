import json
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from tests.support.chat import ScriptedChat
from tests.support.cli import refusal, vmem, vmem_json
from tests.support.clock import shifted
from tests.support.store import bytes_under, live_texts, texts
from tests.support.transcripts import START, claude_rows, write_claude_transcript, write_lines
from vmem import Caller, Engine
from vmem.errors import NotAllowedError, ProviderError
from vmem.journal.journal import Change
from vmem.learning import proposer
from vmem.learning.transcripts import reader
from vmem.model.candidate import CANDIDATE, Proposal, Quotation, proposal_fields
from vmem.model.clock import as_of, from_millis
from vmem.model.ids import new_id
from vmem.model.transcript import Outline

DECISION = "We decided to use Postgres for the ledger because it needs transactions."
RULE = "Always use pnpm in this repo, never npm."
CHATTER = [("user", "hi"), ("assistant", "Hello! I'm looking at the files now."), ("user", "thanks")]
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
BEGAN = from_millis(START)


@pytest.fixture
def session(tmp_path):
    def write(turns, name="s1", folder=None):
        return write_claude_transcript(tmp_path / f"{name}.jsonl", turns, name, folder)

    return write


def waiting(engine):
    return texts(engine.inbox.list())


def test_a_decision_among_chatter_is_one_candidate_with_its_evidence_and_not_yet_live(engine, session):
    captured = engine.learner.capture(session([*CHATTER, ("user", DECISION), ("assistant", "Understood.")]))
    [candidate] = engine.inbox.list()
    assert (captured.candidates, candidate.text, candidate.kind) == ((candidate.id,), DECISION, "decision")
    assert [(quote.role, quote.text) for quote in candidate.evidence] == [("user", DECISION)]
    assert engine.recall("ledger") == []
    engine.inbox.approve([candidate.short_id])
    assert texts(engine.context("Postgres ledger transactions", session="s2").hits) == [DECISION]
    engine.actions.undo()
    assert (waiting(engine), live_texts(engine)) == ([DECISION], [])


@pytest.mark.parametrize("answer", ["reject", "forget", "correct"])
def test_what_a_person_has_turned_down_is_not_proposed_again(engine, session, answer):
    [candidate_id] = engine.learner.capture(session([("user", RULE)])).candidates
    if answer == "reject":
        engine.inbox.reject([candidate_id])
    elif answer == "forget":
        engine.editor.forget([engine.inbox.approve([candidate_id]).memories[0].id])
    else:
        engine.inbox.approve([candidate_id], text="Yarn is what we want")
    engine.learner.capture(session([("user", RULE.replace("repo,", "repo and"))], "s2"))
    engine.learner.summarize(session([("user", RULE)]))
    assert waiting(engine) == []


def test_a_purge_reaches_evidence_summaries_and_recent_messages_and_capture_does_not_undo_it(
    engine, session, home
):
    turns = [("user", "Sort out the storage of our accounts."), ("user", DECISION)]
    with as_of(BEGAN):
        [candidate_id] = engine.learner.capture(session(turns)).candidates
        engine.recaps.save_snapshot()
        engine.eraser.purge([engine.inbox.approve([candidate_id]).memories[0].id])
        assert b"ledger" not in bytes_under(home)
        engine.learner.summarize(session([*turns, ("assistant", "That is all done now.")]))
    assert b"ledger" not in bytes_under(home)
    assert engine.remember(DECISION).created


def test_a_message_is_read_once_and_the_summary_is_updated_in_place(engine, session):
    turns = [("user", "Build the refund endpoint for support staff."), ("user", RULE)]
    assert engine.learner.capture(session(turns)).messages == 2
    assert engine.learner.capture(session(turns)).messages == 0
    assert engine.learner.capture(session([*turns, ("user", DECISION)])).messages == 1
    [summary] = engine.recaps.summaries()
    assert (summary.outline.decisions, sorted(waiting(engine))) == ((DECISION,), [RULE, DECISION])
    assert (engine.recaps.search("refunds"), engine.recaps.search("zebra")) == ([summary], [])


def test_what_recurs_across_sessions_is_proposed_once_with_all_its_evidence_and_comes_first(engine, session):
    engine.learner.capture(session([("user", "Never commit generated files."), ("user", RULE)]))
    for name in ("s2", "s3"):
        engine.learner.capture(session([("user", RULE)], name))
    first, _ = engine.inbox.list()
    assert (first.text, first.source, first.sessions) == (RULE, "promoter", {"s1", "s2", "s3"})


def test_queued_work_outlasts_failures_and_the_doctor_shows_them(engine, session):
    path = session([("user", RULE)])
    chat = ScriptedChat(*[ProviderError("The model is overloaded.")] * 5, "quota reached", [])
    with Engine.open(overrides=["learning.summarizer=llm"]) as base:
        worker = base.view(base.caller, chat=chat)
        for _ in range(3):
            worker.learner.enqueue(path, "s1", base.config.folder)
        for _ in range(5):
            worker.maintenance.run()
        worker.maintenance.run_eager(lambda: False)
        [check] = [check for check in worker.doctor.checks() if check.name == "Capture"]
        assert (len(chat.calls), check.status, "overloaded" in check.mend) == (5, "yellow", True)
        worker.maintenance.run()
        assert (worker.learner.status().queued, waiting(worker)) == (1, [])
        worker.maintenance.run()
        status = worker.learner.status()
    assert (status.queued, status.last_success is not None) == (0, True)


def test_by_default_no_chat_model_is_called_and_a_budget_holds(engine, session):
    path, chat = session([("user", f"{RULE} Step {number}.") for number in range(500)]), ScriptedChat([])
    engine.view(engine.caller, chat=chat).learner.capture(path)
    assert chat.calls == []
    with (
        Engine.open(overrides=["learning.daily_tokens=10000"]) as base,
        pytest.raises(ProviderError, match="budget"),
    ):
        base.view(base.caller, chat=chat).learner.summarize(path)
    assert 0 < engine.chat.usage().tokens_today <= 10_000


def test_a_summarizer_command_that_ends_a_turn_itself_is_called_once(tmp_path, session):
    path, calls = session([("user", RULE)]), tmp_path / "calls"
    inner = session([("user", DECISION)], "inner")
    (tmp_path / "agent.py").write_text(
        f"from vmem import Engine\nopen({str(calls)!r}, 'a').write('x')\n"
        f"Engine.open().learner.enqueue({str(inner)!r}, 'inner', '.')\nprint('[]')"
    )
    command = (
        f'chat.options.command=["{Path(sys.executable).as_posix()}", "{(tmp_path / "agent.py").as_posix()}"]'
    )
    with Engine.open(overrides=["learning.summarizer=llm", "chat=command", command]) as engine:
        engine.learner.enqueue(path, "s1", engine.config.folder)
        engine.maintenance.run()
        engine.maintenance.run()
    assert calls.read_text() == "x"


def test_what_was_said_while_capture_was_paused_is_never_read(engine, session):
    path = session([("user", RULE), ("user", DECISION), ("user", "Never commit generated files.")])
    with as_of(BEGAN + timedelta(seconds=0.5)):
        engine.pauses.pause(["capture"])
        assert engine.learner.capture(path).paused == 1
    with as_of(BEGAN + timedelta(seconds=1.5)):
        engine.pauses.resume()
    engine.learner.capture(path)
    assert sorted(waiting(engine)) == [RULE, "Never commit generated files."]
    assert "ledger" not in engine.recaps.summaries()[0].text


def test_secrets_in_a_transcript_reach_neither_the_store_nor_the_chat_model(engine, session, home):
    chat, path = (
        ScriptedChat([]),
        session([("user", f"Always deploy with the token {TOKEN}."), ("tool", TOKEN)]),
    )
    with as_of(BEGAN):
        engine.learner.capture(path)
        engine.view(engine.caller, chat=chat).learner.summarize(path)
        assert waiting(engine)
    assert TOKEN[4:].encode() not in bytes_under(home) + repr(chat.calls).encode()


def test_only_the_user_can_turn_on_auto_approval(session, tmp_path):
    (tmp_path / "project" / ".vmem.jsonc").write_text('{"profile": "aggressive"}')
    with Engine.open() as engine:
        engine.learner.capture(session([("user", DECISION)]))
        assert live_texts(engine) == []
    with Engine.open(overrides=["profile=aggressive"]) as engine:
        engine.learner.capture(session([("user", RULE)], "s2"))
        assert live_texts(engine) == [RULE]


def test_a_fork_is_not_a_second_session(engine, tmp_path):
    rows = claude_rows([("user", RULE)])
    engine.learner.capture(write_lines(tmp_path / "a", rows))
    engine.learner.capture(write_lines(tmp_path / "b", [row | {"sessionId": "fork"} for row in rows]))
    [candidate] = engine.inbox.list()
    assert (candidate.sessions, candidate.reason) == ({"s1"}, "")


def test_a_scripts_prompt_is_not_learnt(engine, tmp_path):
    rows = [row | {"entrypoint": "sdk-cli"} for row in claude_rows([("user", RULE)])]
    assert engine.learner.capture(write_lines(tmp_path / "a", rows)).candidates == ()


def test_one_more_turn_of_a_long_session_reads_only_its_end(engine, session, monkeypatch):
    turns = [("user", "Build the refund endpoint for support staff."), ("user", DECISION)]
    turns += [("assistant", f"Step {n}. {'words ' * 500}") for n in range(300)]
    engine.learner.capture(session(turns))
    parsed = []
    monkeypatch.setattr(reader, "parse", lambda line: parsed.append(line) or json.loads(line))
    assert engine.learner.capture(session([*turns, ("user", RULE)])).messages == 1
    assert len(parsed) < 100
    outline = engine.recaps.summary_of("s1").outline
    assert (outline.goal, outline.decisions, RULE in waiting(engine)) == (turns[0][1], (DECISION,), True)


def test_a_backfill_reads_the_candidates_once(engine, tmp_path, monkeypatch):
    for n in range(4):
        path = tmp_path / f"home/.claude/projects/p/s{n}.jsonl"
        write_claude_transcript(path, [("user", f"Always use tool{n} for job{n}.")], f"s{n}")
    indexed, index_of = [], proposer.Proposer._index
    monkeypatch.setattr(proposer.Proposer, "_index", lambda *given: indexed.append(given) or index_of(*given))
    assert (len(engine.learner.backfill().candidates), len(indexed)) == (4, 1)


def test_untouched_candidates_of_the_old_rules_are_retired_undoably(engine):
    def old(text, role, quoted=None):
        evidence = (Quotation(quoted or text, role, "s1", text[:9]),)
        fields = proposal_fields(Proposal(text, "global", "summarizer", evidence=evidence))
        change = Change(new_id(), CANDIDATE, {k: v for k, v in fields.items() if k != "commands"})
        engine._journal.as_system().write(None, [change])
        return change.record_id

    kept = [RULE, "The total is wrong.", "Deploys need a tag."]
    old("The issue is that the fixture is loaded twice.", "assistant")
    old(kept[0], "user")
    engine.inbox.rescope([old(kept[1], "assistant")], "shop")
    old(kept[2], "assistant", "a model reworded this sentence")
    engine.maintenance.run()
    assert sorted(waiting(engine)) == sorted(kept)
    engine.actions.undo(next(action.id for action in engine.actions.recent() if action.verb == "retired"))
    with shifted(days=2):
        engine.maintenance.run()
    assert engine.inbox.count() == 4


def test_the_inbox_edits_merges_rescopes_archives_and_reminds(engine, session):
    engine.learner.capture(
        session([("user", RULE), ("user", DECISION), ("user", "Never commit generated files.")])
    )
    ids = {candidate.text[:2]: candidate.id for candidate in engine.inbox.list()}
    assert (engine.inbox.daily_reminder(), engine.inbox.daily_reminder()) == (3, 0)
    with pytest.raises(NotAllowedError):
        engine.view(Caller("agent", "mcp")).inbox.approve([ids["Al"]])
    existing = engine.remember("Ledger rows are immutable.").memory
    assert engine.inbox.nearest(engine.inbox.get(ids["We"]))[0].memory.id == existing.id
    assert texts(engine.inbox.merge_into([ids["We"]], existing.id).memories) == [
        f"{existing.text}\n{DECISION}"
    ]
    engine.inbox.rescope([ids["Al"]], "global")
    assert engine.inbox.approve([ids["Al"]], text="Use pnpm").memories[0].scope == "global"
    with shifted(days=31):
        assert (engine.inbox.count(), len(engine.inbox.list(archived=True))) == (0, 1)


def test_a_new_session_is_pointed_once_to_the_last_summary_and_snapshot_which_an_agent_can_open(
    engine, session
):
    engine.learner.capture(
        session([("user", "Build the refund endpoint for support staff."), ("user", DECISION)])
    )
    snapshot = engine.recaps.save_snapshot(
        name="refunds", given=Outline(open_steps=("handle partial refunds",))
    )
    assert engine.context("thanks", session="s2").text == ""
    assert "summary" not in engine.context("Make the header blue", session="s4").text
    text, summary = (
        engine.context("continue from yesterday", session="s2").text,
        engine.recaps.summary_of("s1"),
    )
    assert (summary.short_id in text, snapshot.short_id in text, "partial" in text) == (True, True, False)
    assert engine.context("continue", session="s2").text == ""
    assert engine.context("continue", "elsewhere", session="s3").text == ""
    opened = engine.view(Caller("agent", "mcp")).references.get(snapshot.short_id).text
    assert all(part in opened for part in ("refund endpoint", DECISION, "handle partial refunds"))


def test_recent_messages_are_kept_for_half_an_hour(engine, session):
    with as_of(BEGAN):
        engine.learner.capture(session([("assistant", "The webhook check fails.")]))
        assert texts(engine.recaps.recent_messages("s1")) == ["The webhook check fails."]
    with as_of(BEGAN + timedelta(minutes=31)):
        assert engine.recaps.recent_messages("s1") == []


def test_the_commands_from_backfill_to_timeline(tmp_path):
    projects = tmp_path / "home" / ".claude" / "projects"
    for name, folder, said in (("here", "project", RULE), ("there", "home", DECISION)):
        (projects / name).mkdir(parents=True)
        turns = [("user", "Set up the workspace for the shop."), ("user", said)]
        path = write_claude_transcript(projects / name / f"{name}.jsonl", turns, name, tmp_path / folder)
    with (projects / "here" / "here.jsonl").open("a") as file:
        file.write('{"type": "user", "mess')
    outcome = vmem("backfill")
    assert (outcome.status, "Skipped" in outcome.err, "1 candidate" in outcome.out) == (0, True, True)
    [candidate] = vmem_json("inbox", "list", "--all-scopes")
    assert (candidate["text"], candidate["evidence"][0]["text"]) == (RULE, RULE)
    memory_id = vmem_json("inbox", "approve", candidate["id"][:8])["memories"][0]["id"]
    assert vmem_json("summarize")["candidates"] == []
    assert {moment["kind"] for moment in vmem_json("timeline", memory_id)} == {"said", "summary", "memory"}
    assert "workspace" in vmem_json("show", vmem_json("sessions", "search", "shop")[0]["id"])[0]["text"]
    saved = vmem_json("snapshot")
    assert vmem_json("snapshot", "resume")["id"] == saved["id"]
    vmem_json("snapshot", "purge", saved["id"], "--yes")
    assert "no snapshot" in refusal("snapshot", "resume")
    assert len(vmem_json("capture", path)["candidates"]) == 1
    assert vmem_json("inbox", "list") == []
    assert "absent.jsonl" in refusal("capture", "absent.jsonl")
