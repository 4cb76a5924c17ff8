import json
import os
import random
import re
import sqlite3
from contextlib import closing, suppress

import pytest

from tests.support.transcripts import (
    START,
    Call,
    claude_rows,
    opencode_session,
    write_claude_transcript,
    write_lines,
    write_opencode_export,
    write_opencode_store,
)
from vmem.errors import InvalidInputError, NotFoundError
from vmem.hosts.opencode import open_store
from vmem.learning.transcripts import reader
from vmem.learning.transcripts.reader import read_transcripts

TURNS = [("user", "日期统一用 dayjs，不要用 moment。"), ("assistant", "Understood.")]
OPENCODE = pytest.mark.parametrize("version", [1, 2])


def said(transcript):
    return [(message.role, message.text) for message in transcript.messages]


def only(path):
    (transcript,) = read_transcripts(path)
    return transcript


def change(path, statement):
    with closing(sqlite3.connect(path)) as store, store:
        store.execute(statement)


@OPENCODE
def test_a_store_and_its_export_give_the_same_session(tmp_path, version):
    session = opencode_session([*TURNS, Call("read", {"filePath": "a.py"}, "x = 1")], version, folder="/shop")
    name = "odd #name%20" + "?" * (os.name != "nt")
    stored = only(write_opencode_store(tmp_path / name, session))
    assert stored == only(write_opencode_export(tmp_path / "export", session))
    assert (stored.session_id, stored.host, stored.folder) == ("s1", "opencode", "/shop")
    assert said(stored) == [*TURNS, ("tool", "x = 1")]
    assert stored.messages[0].at.timestamp() == START / 1000


def test_a_claude_code_transcript_is_known_by_its_content(tmp_path):
    rows = [{"type": "summary", "summary": "Dates"}, *claude_rows(TURNS, folder="/shop")]
    rows += [rows[1], rows[1] | {"type": "api-request-blob", "uuid": "blob"}]
    transcript = only(write_lines(tmp_path / "copy.txt", rows))
    assert (transcript.session_id, transcript.host) == ("s1", "claude-code")
    assert (transcript.folder, transcript.title, said(transcript)) == ("/shop", "Dates", TURNS)


def test_a_prompt_typed_while_claude_code_works_is_kept(tmp_path):
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "Use tabs."}
    rows = [*claude_rows(TURNS), {"type": "attachment", "uuid": "q", "attachment": queued}]
    assert said(only(write_lines(tmp_path / "a", rows))) == [*TURNS, ("user", "Use tabs.")]


@pytest.mark.parametrize(("old_updated", "expected"), [(START, "new"), (START + 1, "old")])
def test_a_migrated_session_is_read_once_from_its_newer_copy(tmp_path, old_updated, expected):
    old = opencode_session([("user", "old")], 1, updated=old_updated)
    path = write_opencode_store(tmp_path / "db", old, opencode_session([("user", "new")], 2))
    assert said(only(path)) == [("user", expected)]


def test_one_session_can_be_asked_for(tmp_path):
    store = write_opencode_store(tmp_path / "db", *(opencode_session(TURNS, 2, name) for name in "ab"))
    assert [transcript.session_id for transcript in read_transcripts(store, "b")] == ["b"]
    for path in (store, write_claude_transcript(tmp_path / "s1.jsonl", TURNS)):
        with pytest.raises(NotFoundError, match="no session c"):
            read_transcripts(path, "c")


@OPENCODE
def test_child_sessions_are_left_out(tmp_path, version):
    child = opencode_session(TURNS, version, parent_id="parent")
    assert read_transcripts(write_opencode_store(tmp_path / "db", child), "s1") == []
    assert read_transcripts(write_opencode_export(tmp_path / "export", child)) == []


def test_side_chains_are_left_out(tmp_path):
    side = [row | {"isSidechain": True} for row in claude_rows([("user", "Search the repo.")], "side")]
    assert read_transcripts(write_lines(tmp_path / "side", side)) == []
    assert said(only(write_lines(tmp_path / "mixed", claude_rows(TURNS) + side))) == TURNS


def test_bad_lines_are_skipped_and_named_without_being_quoted(tmp_path):
    first, second = (json.dumps(row, ensure_ascii=False).encode() for row in claude_rows(TURNS))
    torn = first[: first.index("期".encode()) + 1]
    path = tmp_path / "a.jsonl"
    path.write_bytes(
        b"\n".join([b"hunter2", first, b'{"type":"user","message":7}', b"[" * 9999, second, torn])
    )
    transcript = only(path)
    assert said(transcript) == TURNS
    assert [problem.split(":")[0] for problem in transcript.skipped] == [
        "line 1",
        "line 3",
        "line 4",
        "line 6",
    ]
    assert "hunter2" not in str(transcript.skipped)


@pytest.mark.parametrize(("version", "table"), [(1, "message"), (1, "part"), (2, "session_message")])
def test_bad_rows_are_skipped_and_named(tmp_path, version, table):
    path = write_opencode_store(tmp_path / "db", opencode_session(TURNS, version))
    change(path, f"UPDATE {table} SET data = substr(data, 1, 9) WHERE id LIKE '%00000%'")
    transcript = only(path)
    assert said(transcript) == TURNS[1:]
    assert len(transcript.skipped) == 1
    assert "msg_s1_00000" in transcript.skipped[0]


@OPENCODE
def test_an_unfinished_answer_waits_unless_it_was_abandoned(tmp_path, version):
    for later, expected in (([("user", "Queued.")], TURNS[:1]), (TURNS, TURNS * 2)):
        session = opencode_session(TURNS + later, version)
        answer = session["messages"][1]
        del answer.get("info", answer)["time"]["completed"]
        assert said(only(write_opencode_export(tmp_path / "export", session))) == expected


@OPENCODE
def test_the_quotes_that_opencode_run_adds_are_undone(tmp_path, version):
    typed = ['"Call it \\"orders\\" in C:\\shop"', '"Fast" is not "good enough"', '"word"']
    session = opencode_session([("user", text) for text in typed], version)
    texts = [message.text for message in only(write_opencode_export(tmp_path / "export", session)).messages]
    assert texts == ['Call it "orders" in C:\\shop', *typed[1:]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_again_on_windows_read_the_same(tmp_path, encoding):
    export = write_opencode_export(tmp_path / "export", opencode_session(TURNS, 1))
    for path in (export, write_claude_transcript(tmp_path / "s1.jsonl", TURNS)):
        expected = only(path)
        path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
        assert only(path) == expected


@pytest.mark.parametrize(
    "content",
    [b"", b"notes", b'{"a": 1}\n{"a": 2}', b'{"info": {"id": "s', b"\x89PNG\xff\0", b"SQLite format 3\0x"],
)
def test_a_foreign_file_is_refused_by_name(tmp_path, content):
    (tmp_path / "stranger").write_bytes(content)
    with pytest.raises(InvalidInputError, match="stranger"):
        read_transcripts(tmp_path / "stranger")


def test_a_folder_a_missing_file_another_database_and_a_huge_file_are_refused(tmp_path, monkeypatch):
    change(tmp_path / "other.db", "CREATE TABLE things (id)")
    monkeypatch.setattr(reader, "MAX_FILE_BYTES", 10)
    write_claude_transcript(tmp_path / "huge", TURNS)
    for name, reason in {
        "home": "not a file",
        "gone": "not exist",
        "other.db": "no table",
        "huge": "limit",
    }.items():
        with pytest.raises(InvalidInputError, match=f"{name}.*{reason}"):
            read_transcripts(tmp_path / name)


def test_a_live_store_is_read_without_change_and_its_credentials_are_out_of_reach(tmp_path):
    path = write_opencode_store(tmp_path / "db", opencode_session(TURNS, 2))
    with closing(sqlite3.connect(path, isolation_level=None)) as host:
        host.executescript(
            "PRAGMA journal_mode=WAL; CREATE TABLE credential (value); BEGIN; DELETE FROM session_v2"
        )
        before = path.read_bytes()
        assert said(only(path)) == TURNS
        assert path.read_bytes() == before
        with pytest.raises(InvalidInputError, match="prohibited"), open_store(path) as store:
            store.execute("SELECT value FROM credential")


@pytest.mark.parametrize("kind", ["claude", "export-1", "export-2", "store-1", "store-2"])
def test_a_mangled_transcript_is_captured_or_refused_and_nothing_else(engine, tmp_path, kind):
    turns, path, rng = (
        [*TURNS, Call("read", {"filePath": "a.py"}, "x = 1")],
        tmp_path / "t",
        random.Random(kind),
    )
    if kind == "claude":
        write_claude_transcript(path, turns)
    else:
        write = write_opencode_store if "store" in kind else write_opencode_export
        write(path, opencode_session(turns, int(kind[-1])))
    whole = path.read_bytes()
    values = [match.span(1) for match in re.finditer(rb'": ?("[^"]*"|\d+)', whole)]
    for _ in range(200):
        start, end = rng.choice(values)
        odd = rng.choice([b"null", b"[]", b"{}", b"-1", b"9e99", b'"\\ud83d"', b"\xff", b"9" * 19])
        # A database's rows must keep their length.
        path.write_bytes(
            whole[:start] + (odd.ljust(end - start)[: end - start] if "store" in kind else odd) + whole[end:]
        )
        with suppress(InvalidInputError, NotFoundError):
            engine.learner.summarize(path)
    assert engine.problems.all() == []


@pytest.mark.parametrize("kind", ["claude", 1, 2])
def test_only_as_much_of_the_end_is_read_as_is_needed(tmp_path, kind):
    turns = [("user", f"Turn {n}. {'words ' * 400}") for n in range(400)]
    if kind == "claude":
        path = write_claude_transcript(tmp_path / "t", turns, folder="/shop")
    else:
        path = write_opencode_store(tmp_path / "t", opencode_session(turns, kind, folder="/shop"))
    whole = only(path).messages
    for needed in (whole[-1], whole[-100], whole[1]):
        [end] = read_transcripts(path, None, lambda found, needed=needed: needed in found.messages)
        rest = whole[whole.index(needed) :]
        assert (end.session_id, end.folder, end.messages[-len(rest) :]) == ("s1", "/shop", rest)
        assert len(end.messages) <= max(60, 4 * len(rest))


@pytest.mark.parametrize(
    ("kind", "lead_in"),
    [
        ("claude", "The user doesn't want to proceed with this tool use. To tell you how, the user said:\n"),
        (1, "The user rejected permission to use this specific tool call with the following feedback: "),
        (2, "The user rejected permission to use this specific tool call with the following feedback: "),
    ],
)
def test_the_reason_for_refusing_a_call_is_the_persons_words(tmp_path, kind, lead_in):
    turns = [Call("bash", {}, f"{lead_in}Use pnpm.", failed) for failed in (True, False)]
    if kind == "claude":
        path = write_claude_transcript(tmp_path / "t", turns)
    else:
        path = write_opencode_store(tmp_path / "t", opencode_session(turns, kind))
    assert said(only(path)) == [("user", "Use pnpm."), ("tool", f"{lead_in}Use pnpm.")]


@pytest.mark.parametrize("count", [1, 2])
def test_a_sound_transcript_without_messages_is_not_called_damaged(tmp_path, count):
    with pytest.raises(InvalidInputError, match="holds no messages"):
        read_transcripts(write_lines(tmp_path / "t", [{"type": "summary", "summary": "Dates"}] * count))
