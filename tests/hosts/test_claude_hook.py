import json
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.servers.processes import VMEM
from tests.support.embedders import WordEmbedder
from tests.support.transcripts import write_claude_transcript
from vmem import Draft, Engine, diagnose
from vmem.hosts.claude_hook import answer
from vmem.servers.service import Service

PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Đăng nhập 部署"}


def hook(event, *options):
    given = json.dumps(event | {"cwd": str(Path.cwd())}, ensure_ascii=False).encode() if event else b""
    # Far below the 30 s for which a write would otherwise wait.
    done = subprocess.run([*VMEM, "hook", *options], input=given, capture_output=True, timeout=20)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or "{}")


@pytest.fixture
def context():
    service = Service("claude-code")

    def fire(seconds=60, **event):
        output = answer(service, PROMPT | event, time.time() + seconds)
        return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""

    yield fire
    service.close()


def complaints():
    return " ".join(f"{check.detail} {check.mend}" for check in diagnose() if check.status != "green")


def test_text_survives_a_windows_code_page(engine, monkeypatch):
    engine.remember("Đăng nhập 部署 ✓", pinned=True)
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "Đăng nhập 部署 ✓" in hook(PROMPT, "--deadline", "15")["hookSpecificOutput"]["additionalContext"]
    assert engine.receipts.list()[0].prompt == PROMPT["prompt"]


def test_a_locked_database_lets_the_prompt_go_on_and_is_mentioned_once(engine, home):
    engine.remember("Use pnpm", pinned=True)
    with closing(sqlite3.connect(home / "vmem.db")) as holder:
        holder.execute("BEGIN IMMEDIATE")
        assert list(hook(PROMPT)) == ["systemMessage"]
        assert hook(PROMPT) == {}
    assert any(word in complaints() for word in ("locked", "busy"))
    assert "Use pnpm" in hook(PROMPT, "--deadline", "15")["hookSpecificOutput"]["additionalContext"]
    assert engine.problems.all() == []


def test_a_corrupt_database_lets_the_prompt_go_on(home):
    home.mkdir()
    (home / "vmem.db").write_bytes(b"not a database" * 100)
    assert "vmem.db" in hook(PROMPT, "--deadline", "15")["systemMessage"]
    assert "vmem.db" in complaints()


def test_input_that_is_empty_or_never_ends_lets_the_prompt_go_on():
    assert hook(None) == {}
    with subprocess.Popen([*VMEM, "hook"], stdin=subprocess.PIPE) as process:
        assert process.wait(20) == 0
    assert "standard input" in complaints()


def test_a_hung_model_gives_way_to_keywords(engine, context, monkeypatch):
    engine.remember_many(["Refund webhooks are deduplicated by event_id", "Use pnpm", "Deploy on Tuesdays"])
    hung, released = WordEmbedder(), threading.Event()
    hung.embed_query = lambda text: released.wait() and WordEmbedder().embed_query(text)
    monkeypatch.setattr(engine.embeddings._model, "provider", hung)
    monkeypatch.setattr("vmem.engine.Engine.open", lambda **_: engine)
    assert "event_id" in context(seconds=3, prompt="are refund webhooks deduplicated by event_id?")
    released.set()
    assert "keyword only" in engine.problems.all()[0].message


def test_nothing_is_injected_by_any_event_while_paused(engine, context):
    engine.remember("Đăng nhập 部署", pinned=True)
    engine.pauses.pause(scope=engine.scopes.find().name)
    assert context(hook_event_name="SessionStart", source="startup") == ""
    assert context() == ""
    assert context(hook_event_name="PreCompact") == ""
    assert context(hook_event_name="SessionStart", source="compact") == ""


def test_output_stays_under_the_hosts_cap_and_is_cut_between_memories(engine, context, monkeypatch):
    monkeypatch.setenv("VMEM_INJECTION_BUDGET_TOKENS", "20000")
    texts = [f"Rule {n} is a rule that takes up a fair part of a line, full stop" for n in range(300)]
    engine.remember_many(Draft(text, pinned=True) for text in [*texts, "word " * 16_000])
    text = context(hook_event_name="SessionStart", source="startup", prompt="")
    assert 5000 < len(text) <= 10_000
    assert all(line.endswith("full stop") for line in text.splitlines() if "Rule" in line)
    assert "over the budget" in {line.held_back for line in engine.receipts.list()[0].held}


def test_a_summarizer_that_fires_the_stop_hook_is_called_exactly_once(home, tmp_path, monkeypatch):
    transcript = write_claude_transcript(tmp_path / "s.jsonl", [("user", "Always use pnpm, never npm.")])
    other = write_claude_transcript(tmp_path / "own.jsonl", [("user", "Summarise this, please.")], "own")
    stop = {"hook_event_name": "Stop", "session_id": "own", "transcript_path": str(other)}
    script = (
        f"import subprocess; open({str(tmp_path / 'calls')!r}, 'a').write('x');"
        f"subprocess.run({[*VMEM, 'hook', '--deadline', '30']!r}, input={json.dumps(stop).encode()!r});"
        "print('[]')"
    )
    home.mkdir()
    chat = {"name": "command", "options": {"command": [sys.executable, "-c", script]}}
    (home / "config.jsonc").write_text(json.dumps({"chat": chat}))
    monkeypatch.setenv("VMEM_LEARNING_SUMMARIZER", "llm")
    assert hook(stop | {"session_id": "", "transcript_path": str(transcript)}, "--deadline", "30") == {}
    with Engine.open() as engine:
        engine.maintenance.run(), engine.maintenance.run()
    assert (tmp_path / "calls").read_text() == "x"


def test_the_waiting_count_is_mentioned_once_a_day(engine, tmp_path):
    engine.learner.capture(
        write_claude_transcript(tmp_path / "s.jsonl", [("user", "Always use pnpm, never npm.")])
    )
    start = {"hook_event_name": "SessionStart", "session_id": "new"}
    assert "1 candidate" in hook(start, "--deadline", "30")["systemMessage"]
    assert "systemMessage" not in hook(start, "--deadline", "30")
