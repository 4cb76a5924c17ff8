"""The transcripts that the real hosts wrote of one invented prompt, with two of vmem's notes in each."""

import json
import re
from pathlib import Path

import pytest

from vmem.learning.transcripts.reader import past_sessions, read_transcripts

PLACES = {
    "codex": ".codex/sessions/2027/01/02/rollout-1.jsonl",
    "pi": ".pi/agent/sessions/--shop--/1.jsonl",
    "gemini": ".gemini/tmp/shop-api/chats/session-1.jsonl",
    "qwen": ".qwen/projects/-shop/chats/1.jsonl",
    "copilot": ".copilot/session-state/1/events.jsonl",
}
FOLDER = "/home/dev/shop-api"


def placed(host, change=lambda text: text):
    text = (Path(__file__).parent / f"transcripts/{host}.jsonl").read_text("utf-8")
    path = Path.home() / PLACES[host]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(change(text), "utf-8")
    if host == "gemini":
        (path.parent.parent / ".project_root").write_text(FOLDER)
    return path


@pytest.mark.parametrize("host", PLACES)
def test_only_what_was_said_and_done_is_read(host):
    dated = r"- [0123abcd, 2027-01-02] \1"
    [transcript] = read_transcripts(
        placed(host, lambda text: re.sub("- (Checks run|test_total fails)", dated, text))
    )
    prompt, call, reply = transcript.messages
    assert (transcript.host, transcript.folder, transcript.skipped) == (host, FOLDER, ())
    assert (prompt.role, prompt.text) == (
        "user",
        "Run the checks. From now on, always store money as integer cents.",
    )
    assert (call.role, call.failed, call.call.split(": ")[1]) == ("tool", True, "sh check.sh")
    assert "expected 1999 cents" in call.text
    assert not re.search("vmem|price is a float|hook", call.text)
    assert (reply.role, reply.text[:17], reply.at.year) == ("assistant", "test_total failed", 2027)
    assert transcript.from_memory == (
        "Checks run with sh check.sh.",
        "test_total fails when a price is a float.",
    )


def test_past_sessions_are_found_in_each_hosts_folder():
    for host in PLACES:
        placed(host)
    assert {(session.host, session.folder) for session in past_sessions()} == {
        (host, FOLDER) for host in PLACES
    }


@pytest.mark.parametrize(
    ("host", "main", "child"),
    [
        ("codex", '"thread_source":"user"', '"thread_source":"subagent"'),
        ("gemini", '"kind":"main"', '"kind":"subagent"'),
        ("qwen", '"provenance":"real_user"', '"isSidechain":true'),
        ("copilot", '"parentId"', '"agentId":"a1","parentId"'),
    ],
)
def test_a_subagents_task_is_not_the_persons_words(host, main, child):
    transcripts = read_transcripts(placed(host, lambda text: text.replace(main, child)))
    assert [message for transcript in transcripts for message in transcript.messages] == []


@pytest.mark.parametrize("host", PLACES)
def test_a_damaged_row_costs_only_itself(host):
    def damaged(text):
        rows = [json.loads(line) for line in text.splitlines()]
        wrong = [row | {key: junk} for row in rows[1:] for key in row for junk in (7, [None], {"type": []})]
        return text + "\n".join(map(json.dumps, wrong)) + '\n{"half'

    [transcript] = read_transcripts(placed(host, damaged))
    assert (
        "integer cents" in transcript.messages[0].text or host == "gemini"
    )  # There, the last writing counts.
    assert transcript.skipped


def test_an_older_codex_names_its_messages_differently(tmp_path):
    rows = [
        {"type": "session_meta", "payload": {"id": "s", "cwd": FOLDER, "source": "cli"}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": "Use pnpm"}},
        {"type": "event_msg", "payload": {"type": "agent_message", "message": "I will"}},
    ]
    (tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, rows)))
    [transcript] = read_transcripts(tmp_path / "old.jsonl")
    assert ([message.text for message in transcript.messages], transcript.scripted) == (
        ["Use pnpm", "I will"],
        False,
    )
