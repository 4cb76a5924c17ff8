from datetime import timedelta

import pytest

from tests.support.cli import refusal, vmem, vmem_json
from tests.support.store import bytes_under, texts
from tests.support.systems import is_private
from tests.support.transcripts import START, Call, claude_rows, write_claude_transcript, write_lines
from vmem import Caller, Engine
from vmem.errors import NotAllowedError
from vmem.model.clock import as_of, from_millis, now

TURNS = [
    ("user", "Why is the export slow?"),
    ("tool", "profile of zebrafish"),
    ("assistant", "The Quillmark client retries each row. 退款接口没有超时。"),
    ("user", "Never call Quillmark in a loop."),
]


@pytest.fixture
def capture(engine, tmp_path):
    def capture(turns=TURNS, name="s1", scope=None):
        return engine.learner.capture(write_claude_transcript(tmp_path / name, turns, name), scope)

    return capture


def found(engine, query, scope=None):
    return [hit.said.text for hit in engine.conversations.search(query, engine.scopes.visible(scope))]


@pytest.mark.both_backends
@pytest.mark.parametrize("query", ["retry", "退款", 'retries" OR * NEAR('])
def test_what_was_said_is_found_with_the_turns_around_it(engine, capture, home, query):
    capture()
    [hit] = engine.conversations.search(query, engine.scopes.visible())
    assert (hit.said.text, hit.said.at) == (TURNS[2][1], from_millis(START + 3000))
    assert texts([*hit.before, *hit.after]) == [TURNS[0][1], TURNS[3][1]]
    assert is_private(engine.store_folder / "sessions.db")


def test_tool_output_secrets_and_other_projects_stay_out(engine, capture, home):
    capture([*TURNS, ("user", "DB_PASSWORD=hunter2x9 <private>plum\n\npear</private>")])
    assert not any(word in bytes_under(home) for word in (b"zebrafish", b"hunter2x9", b"plum", b"pear"))
    assert found(engine, "Quillmark", "elsewhere") == []
    assert "retries" not in engine.context("Does the Quillmark client retry each row?", session="s2").text


def test_a_long_message_is_excerpted_where_it_matches(engine, capture):
    capture([("assistant", f"{'Nothing here. ' * 200}The lock is stale. {'Nor here. ' * 200}")])
    assert engine.conversations.search("stale lock", None)[0].excerpt.startswith("…The lock is stale.")


def test_it_is_kept_for_90_days_from_capture(engine, capture, home):
    capture()
    with as_of(now() + timedelta(days=89)):
        assert found(engine, "retries")
    with as_of(now() + timedelta(days=91)):
        assert not found(engine, "retries")
        engine.maintenance.run()
    assert b"retri" not in (home / "sessions.db").read_bytes()


def test_it_can_be_turned_off(tmp_path, home):
    with Engine.open(overrides=["learning.keep_sessions_days=0"]) as engine:
        engine.learner.capture(write_claude_transcript(tmp_path / "s", TURNS))
    assert not (home / "sessions.db").exists()


def test_a_purged_memory_is_struck_and_the_next_turn_does_not_bring_it_back(engine, capture, home):
    text = "The contract with Brightwater ends in March"
    turns = [("user", f"By the way: {text}. Now fix the login test."), ("assistant", "Done.")]
    memory = engine.remember(text).memory
    capture(turns)
    engine.eraser.purge([memory.id])
    capture([*turns, ("assistant", f"As you said, {text}.")])
    assert b"brightwat" not in bytes_under(home).lower()
    assert found(engine, "login")


def test_purging_a_scope_erases_its_sessions(engine, capture, home):
    capture(scope="shop")
    engine.eraser.purge_scope("shop")
    assert b"quillmark" not in bytes_under(home).lower()


def test_a_purged_session_is_not_captured_again_nor_through_a_fork(engine, capture, home, tmp_path):
    capture()
    capture([("user", "Tidy the cart page.")], "s2")
    engine.context(TURNS[3][1], session="s1")
    with pytest.raises(NotAllowedError):
        engine.view(Caller("agent")).conversations.purge(["s1"])
    assert engine.conversations.purge(["s1"]).count == 1
    capture([*TURNS, ("user", "Quillmark again")])
    engine.learner.summarize(tmp_path / "s1")
    engine.learner.capture(write_lines(tmp_path / "fork", claude_rows(TURNS, "fork")))
    assert b"quillmark" not in bytes_under(home).lower()
    assert [kept.session for kept in engine.conversations.latest(None)] == ["s2"]


def test_the_commands(tmp_path):
    vmem("capture", write_claude_transcript(tmp_path / "s", TURNS))
    summary, hit = vmem_json("sessions", "search", "retries")
    assert (summary["kind"], hit["kind"], hit["text"]) == ("summary", "said", TURNS[2][1])
    assert f"> assistant: {TURNS[2][1]}" in vmem("sessions", "search", "retries").out
    assert len(vmem_json("sessions", "show", hit["id"][:8])) == 3
    assert "No kept session" in refusal("sessions", "purge", "absent", "--yes")
    vmem_json("sessions", "purge", hit["id"][:8], "--yes")
    assert vmem_json("sessions", "search", "retries") == []


CONTRACT = "The contract with Quillmark ends in March"


@pytest.mark.parametrize(
    ("note", "turn", "word"),
    [
        (CONTRACT, ("user", "Remember that our Quillmark contract is ending in March."), "Quillmark"),
        (CONTRACT, ("user", f"{'and ' * 52}so {CONTRACT}"), "Quillmark"),
        (CONTRACT, ("user", f"Please {'look and ' * 22}fix it. {CONTRACT}"), "Quillmark"),
        ("Quillmark", ("user", "Our client is Quillmark, so write the letter"), "Quillmark"),
        ("张三离职了", ("user", "记住张三离职了，帮我改一下负责人"), "张三"),
    ],
)
def test_a_purge_reaches_what_was_said_in_other_words_cut_or_brief(engine, capture, home, note, turn, word):
    turns = [turn, ("assistant", "The lease with Acme ends in March.")]
    capture(turns)
    engine.recaps.save_snapshot()
    engine.eraser.purge([engine.remember(note).memory.id])
    capture([*turns, ("user", "Now fix the login test")])
    assert word.encode() not in bytes_under(home)
    assert found(engine, "Acme") == [turns[1][1]]


def test_a_purged_scopes_sessions_do_not_return_with_their_next_turn(engine, capture, home):
    capture()
    engine.eraser.purge_scope(None)
    capture([*TURNS, ("user", "Now fix the login test")])
    assert b"Quillmark" not in bytes_under(home)
    assert found(engine, "login")


def test_a_secret_that_was_asked_for_or_printed_by_name_is_not_kept(engine, capture, home):
    secret = "Hw4k" + "Zp8cVn3q"
    printed = Call("Bash", {"command": "echo $DB_PASSWORD"}, secret)
    with as_of(from_millis(START)):
        capture([("assistant", "What is the database password?"), ("user", f"Try {secret} now"), printed])
    assert engine.remember(secret, title="Staging password").redacted
    assert secret.encode() not in bytes_under(home)


def test_a_purged_session_takes_its_snapshots(engine, capture):
    capture()
    engine.recaps.save_snapshot()
    engine.conversations.purge(["s1"])
    assert not engine.recaps.snapshots()
