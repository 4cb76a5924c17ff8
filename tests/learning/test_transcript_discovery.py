import os
from pathlib import Path

import pytest

from tests.support.transcripts import START, opencode_session, write_claude_transcript, write_opencode_store
from vmem.learning.transcripts.reader import past_sessions, read_transcripts, session_store

TURNS = [("user", "Hello")]


@pytest.fixture(autouse=True)
def data(home, monkeypatch):
    for name in ("OPENCODE_DB", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    return Path.home() / ".local/share/opencode"


def test_a_machine_without_hosts_has_no_sessions():
    assert (past_sessions(), session_store()) == ([], None)


def test_sessions_of_both_hosts_come_oldest_first_and_once(data):
    store = write_opencode_store(
        data / "opencode.db",
        opencode_session(TURNS, 2, "last", "/a", updated=START + 9000),
        *(opencode_session(TURNS, version, "first", "/b") for version in (1, 2)),
        opencode_session(TURNS, 2, "child", parent_id="last"),
    )
    project = Path.home() / ".claude/projects/-c"
    os.utime(write_claude_transcript(project / "middle.jsonl", TURNS, "middle", "/c"), (0, START / 1000 + 5))
    write_claude_transcript(project / "middle/subagents/agent-1.jsonl", TURNS)
    found = past_sessions()
    assert [(session.session_id, session.host, session.folder) for session in found] == [
        ("first", "opencode", "/b"),
        ("middle", "claude-code", "/c"),
        ("last", "opencode", "/a"),
    ]
    assert all(read_transcripts(session.path, session.session_id)[0].messages for session in found)
    assert session_store() == store


def test_the_hosts_variables_move_the_search(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    beta = write_opencode_store(
        tmp_path / "xdg/opencode/opencode-beta.db", opencode_session(TURNS, 1, "beta")
    )
    chosen = write_opencode_store(tmp_path / "chosen.db", opencode_session(TURNS, 1, "chosen"))
    write_claude_transcript(tmp_path / "claude/projects/-a/s1.jsonl", TURNS)
    assert session_store() == beta
    monkeypatch.setenv("OPENCODE_DB", str(chosen))
    assert session_store() == chosen
    assert {session.session_id for session in past_sessions()} == {"chosen", "s1"}


def test_a_damaged_store_is_reported_and_hides_no_other(data, caplog):
    write_opencode_store(data / "opencode-beta.db", opencode_session(TURNS, 1))
    (data / "opencode.db").write_text("damaged")
    assert [session.session_id for session in past_sessions()] == ["s1"]
    assert "opencode.db" in caplog.text


def test_a_turn_is_read_from_the_store_of_the_channel_that_wrote_it(data, engine):
    write_opencode_store(data / "opencode.db", opencode_session(TURNS, 1, "old"))
    write_opencode_store(data / "opencode-beta.db", opencode_session([("user", "Never use npm.")], 1, "new"))
    engine.learner.enqueue(None, "new", engine.config.folder)
    engine.maintenance.run()
    assert [candidate.text for candidate in engine.inbox.list()] == ["Never use npm."]
