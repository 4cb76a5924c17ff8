"""The transcripts that the real hosts wrote of one invented prompt, with two of vmem's notes in each."""

import json
import re
from pathlib import Path

import pytest

from tests.support.transcripts import opencode_session, write_claude_transcript, write_opencode_export
from vmem.learning.transcripts.reader import past_sessions, read_transcripts
from vmem.ports.hosts import find_host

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


SAID = "Run the checks. From now on, always store money as integer cents."


@pytest.mark.parametrize(
    ("host", "prompt", "typed"),
    [
        (
            "codex",
            f"# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\n{SAID}",
            SAID,
        ),
        (
            "codex",
            f"# Files mentioned by the user:\n\n## a.py: /a.py\n\n## My request for Codex:\n{SAID}",
            SAID,
        ),
        ("pi", f'<skill name="audit" location="/s/SKILL.md">\nList each finding.\n</skill>\n\n{SAID}', SAID),
        ("pi", f'<file name="/a.md">\nNever sleep.\n</file>\n<file name="/b.png"></file>\n{SAID}', SAID),
        (
            "copilot",
            'The user explicitly invoked the "/audit" skill. Follow it.\n<skill-context name="audit">\n'
            f"List each finding.\n\nARGUMENTS: {SAID}\n</skill-context>",
            f"/audit {SAID}",
        ),
    ],
)
def test_what_a_host_puts_around_a_prompt_is_not_the_persons(host, prompt, typed):
    [transcript] = read_transcripts(placed(host, lambda text: text.replace(SAID, json.dumps(prompt)[1:-1])))
    assert transcript.messages[0].text == typed


@pytest.mark.parametrize(
    ("name", "typed", "kept"),
    [("design", "把导出挪到夜间", 1), ("design", "move it", 1), ("model", "opus", 0)],
)
def test_what_is_typed_after_a_slash_command_is_kept(name, typed, kept, tmp_path):
    prompt = f"<command-name>/{name}</command-name>\n<command-args>{typed}</command-args>"
    [transcript] = read_transcripts(write_claude_transcript(tmp_path / "s1.jsonl", [("user", prompt)]))
    assert [message.text for message in transcript.messages] == [typed] * kept


def test_a_headless_run_is_marked(tmp_path):
    told = "You are running in non-interactive mode"
    session = opencode_session([("user", SAID)], 1)
    session["info"]["permission"] = [{"permission": "question", "pattern": "*", "action": "deny"}]
    assert not read_transcripts(placed("copilot"))[0].scripted
    for path in (
        placed("codex"),
        placed("copilot", lambda text: text.replace("[host text removed]", told)),
        write_opencode_export(tmp_path / "export", session),
    ):
        assert read_transcripts(path)[0].scripted


@pytest.mark.parametrize(
    ("host", "place", "variable", "settings"),
    [
        ("qwen", ".qwen/projects/-shop/chats/archive/1.jsonl", "", {}),
        ("qwen", "moved/projects/-shop/chats/1.jsonl", "QWEN_RUNTIME_DIR", {}),
        ("qwen", "moved/projects/-shop/chats/1.jsonl", "", {"advanced": {"runtimeOutputDir": "~/moved"}}),
        ("pi", "moved/1.jsonl", "PI_CODING_AGENT_SESSION_DIR", {}),
        ("pi", "moved/1.jsonl", "", {"sessionDir": "~/moved"}),
        ("codex", ".codex/archived_sessions/rollout-1.jsonl.zst", "", {}),
    ],
)
def test_sessions_are_found_wherever_the_host_keeps_them(host, place, variable, settings, monkeypatch):
    usual, path = placed(host), Path.home() / place
    expected, data = read_transcripts(usual), usual.read_bytes()
    usual.unlink()
    path.parent.mkdir(parents=True, exist_ok=True)
    stored_block = (
        b"\x28\xb5\x2f\xfd\xa0" + len(data).to_bytes(4, "little") + (len(data) << 3 | 1).to_bytes(3, "little")
    )
    path.write_bytes(stored_block + data if place.endswith("zst") else data)
    monkeypatch.setenv(variable or "UNUSED", str(Path.home() / "moved"))
    (find_host(host).home() / "settings.json").write_text(json.dumps(settings))
    [found] = past_sessions()
    assert read_transcripts(found.path) == expected


@pytest.mark.parametrize("form", ["batch", "document"])
def test_geminis_older_chats_are_read(form):
    expected, path = read_transcripts(placed("gemini")), placed("gemini")
    header, *rows = map(json.loads, path.read_text("utf-8").splitlines())
    held = {"messages": [row for row in rows if "id" in row]}
    if form == "batch":
        path.write_text(f"{json.dumps(header)}\n{json.dumps({'$set': held})}\n")
    else:
        path.rename(path := path.with_suffix(".json")).write_text(json.dumps(header | held, indent=2))
    assert [read_transcripts(found.path) for found in past_sessions()] == [expected]


def test_a_transcript_that_gives_no_message_is_reported(engine, caplog):
    here = json.dumps(str(Path.cwd()))[1:-1]
    changed = placed("codex", lambda text: text.replace(FOLDER, here).replace("item_completed", "newer"))
    placed("pi", lambda _: '{"kind": "something newer"}\n')
    assert engine.learner.backfill().skipped == (f"{changed} gave no message.",)
    assert "Files of pi passed over: 1" in caplog.text
