"""What a session hid, or said while paused, stays out of it and of its forks, whichever file is lost."""

import os
from datetime import timedelta

import pytest

from tests.support.cli import vmem_json
from tests.support.embedders import WordEmbedder
from tests.support.git import git
from tests.support.store import bytes_under
from tests.support.transcripts import START, Call, claude_rows, write_claude_transcript, write_lines
from vmem import Engine
from vmem.model.clock import as_of, from_millis

BEFORE = [("user", "Let us begin on the ledger totals."), ("assistant", "I have read the ledger module.")]
PAUSED = [
    ("user", "Never mention the Quillmark acquisition."),
    Call("Read", {"file_path": "deals/quillmark.md"}),
    ("assistant", "Quillmark stays between us."),
]
AFTER = [("user", "Now try the tapir layout instead."), ("assistant", "The layout is changed.")]


def opened():
    return Engine.open(embedder=WordEmbedder())


def fork(tmp_path, turns, *, restamped):
    rows = claude_rows(turns, "fork")
    if restamped:  # Codex gives the copies the time of the fork.
        rows = [row | {"timestamp": from_millis(START + 10**6).isoformat()} for row in rows]
    return write_lines(tmp_path / "fork", rows)


def lose(home, lost):
    if lost == "restored":
        vmem_json("backup", "restore", "--yes")
    elif lost:
        for path in home.rglob(f"{lost}*"):
            path.unlink()


@pytest.mark.parametrize("lost", ["", "sessions.db", "vmem.db", "restored"])
@pytest.mark.parametrize("restamped", [False, True])
@pytest.mark.parametrize("resumed", [False, True])
def test_what_was_said_in_a_pause_stays_out_of_a_fork(home, tmp_path, resumed, restamped, lost):
    with opened() as engine:
        engine.learner.capture(write_claude_transcript(tmp_path / "s1", BEFORE))
        engine.maintenance.run()
        with as_of(from_millis(START + 1500)):
            engine.pauses.pause(session="s1", duration=timedelta(seconds=4) if resumed else None)
        engine.learner.capture(write_claude_transcript(tmp_path / "s1", BEFORE + PAUSED))
    lose(home, lost)
    with opened() as engine:
        engine.learner.capture(fork(tmp_path, BEFORE + PAUSED + AFTER, restamped=restamped))
    assert b"quillmark" not in bytes_under(home).lower()
    assert b"tapir" in bytes_under(home)


@pytest.mark.parametrize("lost", ["sessions.db", "vmem.db", "restored"])
@pytest.mark.parametrize("restamped", [False, True])
def test_a_purged_session_does_not_return_when_a_file_is_lost(home, tmp_path, restamped, lost):
    source = write_claude_transcript(tmp_path / "s1", BEFORE + PAUSED)
    with opened() as engine:
        engine.remember("Releases are cut on Tuesdays")
        engine.maintenance.run()
        engine.learner.capture(source)
        engine.conversations.purge(["s1"])
    lose(home, lost)
    with opened() as engine:
        engine.learner.summarize(source)
        engine.learner.capture(fork(tmp_path, BEFORE + PAUSED + AFTER, restamped=restamped))
    assert b"quillmark" not in bytes_under(home).lower()
    assert b"tapir" in bytes_under(home)


def test_backfill_reads_a_paused_session_before_its_newer_fork(engine, home, tmp_path):
    folder = tmp_path / "home" / ".claude" / "projects" / "shop"
    os.utime(write_claude_transcript(folder / "s1.jsonl", BEFORE + PAUSED), (START / 1000,) * 2)
    write_lines(folder / "fork.jsonl", claude_rows(BEFORE + PAUSED + AFTER, "fork"))
    with as_of(from_millis(START + 1500)):
        engine.pauses.pause(session="s1")
    engine.learner.backfill()
    assert b"quillmark" not in bytes_under(home).lower()
    assert b"tapir" in bytes_under(home)


def test_another_session_that_runs_during_a_pause_is_kept(engine, tmp_path):
    with as_of(from_millis(START - 1)):
        engine.pauses.pause(session="s1")
    engine.learner.capture(write_claude_transcript(tmp_path / "s1", [*PAUSED, ("user", "go on")]))
    engine.learner.capture(write_claude_transcript(tmp_path / "s2", [("user", "go on"), *AFTER], "s2"))
    assert len(engine.conversations.read("s2")) == 3


@pytest.mark.parametrize(
    "asked, done", [("Commit and push it", "It is pushed to main."), ("继续", "好的，我继续处理。")]
)
def test_an_everyday_exchange_does_not_make_a_session_the_fork_of_a_purged_one(engine, tmp_path, asked, done):
    everyday = [("user", asked), ("assistant", done)]
    engine.learner.capture(write_claude_transcript(tmp_path / "s1", BEFORE + everyday))
    engine.conversations.purge(["s1"])
    engine.learner.capture(fork(tmp_path, AFTER + everyday, restamped=True))
    assert len(engine.conversations.read("fork")) == 4


def test_keeping_sessions_for_no_days_keeps_no_words_in_summaries(home, tmp_path):
    with Engine.open(overrides=["learning.keep_sessions_days=0"]) as engine:
        with as_of(from_millis(START)):
            engine.learner.capture(write_claude_transcript(tmp_path / "s1", BEFORE + AFTER))
    assert not any(word in bytes_under(home) for word in (b"ledger", b"tapir", b"layout"))


def test_a_session_in_a_removed_folder_of_the_repository_is_the_projects(engine, tmp_path):
    git(tmp_path / "project", "init")
    gone = tmp_path / "project" / ".worktrees" / "fix"
    turns = [*BEFORE, Call("Edit", {"file_path": str(gone / "api" / "ledger.py")})]
    engine.learner.enqueue(write_claude_transcript(tmp_path / "s1", turns, folder=gone), "s1", str(gone))
    engine.maintenance.run()
    [summary] = engine.recaps.summaries(engine.scopes.visible())
    assert summary.outline.files == ("api/ledger.py",)


PASSWORD = "Xk9mQ2" + "vLp8Rt4Zw"
FILLER = [("user", "Look at the next module."), ("assistant", "It looks fine. " * 400)] * 40


@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize(
    ("hides", "repeats", "word"),
    [
        (("user", f"The db password is {PASSWORD}"), f"I connected with {PASSWORD}.", PASSWORD),
        (Call("Bash", {"command": "env"}, f"{'A=1 ' * 900}DB_PASSWORD={PASSWORD}"), PASSWORD, PASSWORD),
        (("user", "The door's PIN: 4821"), "I entered 4821.", "4821."),
        (Call("Bash", {"command": "cat .env"}, f"DB_PASSWORD={PASSWORD}"), f"It is `{PASSWORD}`.", PASSWORD),
        (
            ("user", "Rename it to <private>Quillmark Holdings</private>"),
            "See quillmark_holdings.py",
            "quillm",
        ),
        (("user", "<private>We sell to Quillmark in May.</private> Go on"), "Quillmark is noted.", "quillm"),
        (("user", "买家是<private>青墨公司的张三</private>，请改名"), "已改成张三。", "张三"),
    ],
)
def test_what_a_session_hid_stays_hidden_in_all_of_it(engine, home, tmp_path, hides, repeats, word, later):
    turns = [*BEFORE, hides]
    if later:  # The next turn is then read without the one that hid it.
        engine.learner.capture(write_claude_transcript(tmp_path / "s1", turns := turns + FILLER))
    turns += [("assistant", f"{repeats} The tapir table is there."), ("user", f"Always do so: {repeats}")]
    engine.learner.capture(write_claude_transcript(tmp_path / "s1", turns))
    assert word.lower().encode() not in bytes_under(home).lower()
    assert engine.conversations.search("tapir", None)


def test_a_private_name_in_lower_case_is_known_by_the_reply(engine, home, tmp_path):
    turns = [
        ("user", "<private>my doctor is quillmark</private> Write"),
        ("assistant", "Dear Quillmark, hello."),
    ]
    engine.learner.capture(write_claude_transcript(tmp_path / "s1", turns))
    assert b"quillm" not in bytes_under(home).lower()


def test_it_also_leaves_the_turns_that_were_kept_before_it_was_hidden(engine, home, tmp_path):
    turns = [*BEFORE, ("assistant", f"The file only says {PASSWORD}."), *AFTER]
    engine.learner.capture(write_claude_transcript(tmp_path / "s1", turns))
    engine.learner.capture(
        write_claude_transcript(tmp_path / "s1", [*turns, ("user", f"password: {PASSWORD}")])
    )
    assert PASSWORD.lower().encode() not in bytes_under(home).lower()


def test_a_password_that_is_an_ordinary_word_leaves_that_word_alone(engine, tmp_path):
    printed = Call("Bash", {"command": "cat .env"}, "DB_PASSWORD=ledger")
    engine.learner.capture(write_claude_transcript(tmp_path / "s1", [printed, *BEFORE]))
    assert [said.text for said in engine.conversations.read("s1")] == [text for _, text in BEFORE]


def test_a_receipt_leaves_out_what_its_session_hid(engine, home, tmp_path):
    engine.remember("Ask before you connect", commands=["psql"])
    engine.learner.capture(
        write_claude_transcript(tmp_path / "s1", [("user", f"The password is {PASSWORD}")])
    )
    engine.context(f"Try {PASSWORD} again", session="s1")
    assert engine.context_for(command=f"psql {PASSWORD}", session="s1").text
    assert PASSWORD.lower().encode() not in bytes_under(home).lower()
