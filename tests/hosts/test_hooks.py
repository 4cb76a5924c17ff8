"""Hook events as the hosts send them, without the hosts."""

import json
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from tests.servers.processes import VMEM
from tests.support.embedders import WordEmbedder
from tests.support.git import commit, repository
from tests.support.transcripts import write_claude_transcript
from vmem import Draft, Engine, Selection, diagnose
from vmem.hosts.hooks import answer
from vmem.model.clock import Deadline
from vmem.ports.hosts import all_hosts, find_host
from vmem.servers.hooks import Hook
from vmem.servers.service import Service

PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Đăng nhập 部署"}
PUSH = {"tool_name": "Bash", "tool_input": {"command": "git push"}}
READ = {"tool_name": "Read", "tool_input": {"file_path": "ledger.py"}}
CENTS = "Ledger amounts are whole cents"


def hook(event, *options):
    given = json.dumps(event | {"cwd": str(Path.cwd())}, ensure_ascii=False).encode() if event else b""
    # Far below the 30 s for which a write would otherwise wait.
    done = subprocess.run([*VMEM, "hook", *options], input=given, capture_output=True, timeout=20)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or "{}")


@pytest.fixture
def fire():
    service = Service("claude-code")

    def reply_to(name, host="claude-code", seconds=60, environment=(), **event):
        data = json.dumps({"hook_event_name": name, "session_id": "s"} | event).encode()
        given = Hook(host, "", data, dict(environment), str(Path.cwd()), Deadline.after(seconds), service)
        return json.loads(answer(given).output or "{}")

    yield reply_to
    service.close()


@pytest.fixture
def context(fire):
    def text_for(name="UserPromptSubmit", **event):
        reply = fire(name, **{"prompt": PROMPT["prompt"]} | event)
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    return text_for


def complaints():
    return " ".join(f"{check.detail} {check.mend}" for check in diagnose() if check.status != "green")


def test_text_survives_a_windows_code_page(engine, monkeypatch):
    engine.remember("Đăng nhập 部署 ✓", pinned=True)
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "Đăng nhập 部署 ✓" in hook(PROMPT, "--deadline", "15")["hookSpecificOutput"]["additionalContext"]
    assert engine.receipts.list()[0].prompt == PROMPT["prompt"]


def test_a_prompt_gets_its_notes_while_another_process_writes(engine, home):
    engine.remember("Use pnpm", pinned=True)
    with closing(sqlite3.connect(home / "vmem.db")) as holder:
        holder.execute("BEGIN IMMEDIATE")
        assert "Use pnpm" in hook(PROMPT, "--deadline", "15")["hookSpecificOutput"]["additionalContext"]


def test_a_corrupt_database_blocks_nothing_and_is_mentioned_once(home):
    home.mkdir()
    (home / "vmem.db").write_bytes(b"not a database" * 100)
    assert "vmem.db" in hook(PROMPT, "--deadline", "15")["systemMessage"]
    assert hook(PROMPT, "--deadline", "15") == {}
    assert hook(PROMPT | {"hook_event_name": "PreToolUse"} | PUSH, "--deadline", "15") == {}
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
    assert context("SessionStart", source="startup") == ""
    assert context() == ""
    assert context("PreCompact") == ""
    assert context("SessionStart", source="compact") == ""


def test_output_stays_under_the_hosts_cap_and_is_cut_between_memories(engine, context, monkeypatch):
    monkeypatch.setenv("VMEM_INJECTION_BUDGET_TOKENS", "20000")
    texts = [f"Rule {n} is a rule that takes up a fair part of a line, full stop" for n in range(300)]
    engine.remember_many(Draft(text, pinned=True) for text in [*texts, "word " * 16_000])
    text = context("SessionStart", source="startup", prompt="")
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


def test_standing_rules_come_as_a_session_starts_and_after_compaction(engine, context, fire):
    engine.remember("Do not push without asking me", kind="preference")
    started = fire("SessionStart", source="startup")
    assert "Do not push" in started["hookSpecificOutput"]["additionalContext"]
    assert started["systemMessage"] == "vmem: 1 note"
    assert "Do not push" not in context(prompt="push it") + context("SessionStart", source="resume")
    assert "Do not push" in context("SessionStart", source="compact")


def test_each_agent_gets_a_files_note_once(engine, context):
    engine.remember(CENTS, files=["ledger.py"])
    engine.remember("The product is called Walrus", pinned=True)
    assert "Walrus" in context("SubagentStart", agent_id="a1")
    texts = [context("PostToolUse", agent_id=agent, **READ) for agent in ("a1", "", "a1", "")]
    assert [text.count(CENTS) for text in texts] == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("name", "event"),
    [
        ("UserPromptSubmit", {"prompt": "Look at @books/ledger.py"}),
        ("PostToolUse", {"tool_name": "NotebookEdit", "tool_input": {"notebook_path": "books/ledger.py"}}),
        ("PostToolUse", {"tool_name": "Bash", "tool_input": {"command": "sed -n 1p books/ledger.py"}}),
        ("PostToolUse", {"file_path": "books/ledger.py"}),  # As the plugin of version 0.1 passes it.
        (
            "PostToolUse",
            {
                "host": "codex",
                "tool_name": "apply_patch",
                "tool_input": {"command": "*** Update File: books/ledger.py\n"},
            },
        ),
    ],
)
def test_every_way_of_touching_a_file_brings_its_note(name, event, engine, context):
    Path("books").mkdir()
    Path("books/ledger.py").touch()
    engine.remember(CENTS, files=["books/ledger.py"])
    assert CENTS in context(name, **event)


def test_the_project_stays_when_the_agent_moves_to_a_worktree_or_a_subfolder(engine, context, tmp_path):
    Path("books").mkdir()
    Path("books/ledger.py").touch()
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    for words in ("init -q", "add .", "commit -qm first", "worktree add -q ../branch"):
        subprocess.run(["git", *identity, *words.split()], check=True)
    engine.remember(CENTS, files=["books/ledger.py"])
    moved = {"cwd": str(tmp_path / "branch/books"), "environment": {"CLAUDE_PROJECT_DIR": str(Path.cwd())}}
    assert CENTS in context("PostToolUse", **READ, **moved)
    shell = {"tool_name": "Bash", "tool_input": {"command": "cat ledger.py"}}
    assert CENTS in context("PostToolUse", session_id="other", **shell, **moved)


def test_a_task_notification_is_no_prompt(engine, fire):
    engine.remember(CENTS)
    assert fire("UserPromptSubmit", prompt=f"<task-notification>\n{CENTS}\n</task-notification>") == {}
    assert engine.receipts.list() == []


@pytest.mark.parametrize("rewound", [False, True])
def test_what_a_rewind_removed_is_sent_again(rewound, engine, context, tmp_path):
    engine.remember(CENTS, files=["ledger.py"])
    path = tmp_path / "s.jsonl"

    def row(uuid, parent, kind, content=""):
        fields = {"message": {"content": content}}
        if kind == "attachment":
            fields = {"attachment": {"type": "hook_additional_context", "content": [content]}}
        with path.open("a") as file:
            print(json.dumps({"parentUuid": parent, "uuid": uuid, "type": kind, **fields}), file=file)

    result = [{"type": "tool_result", "content": ""}]
    row("first", None, "user"), row("reply", "first", "assistant")
    row("second", "reply", "user"), row("calls", "second", "assistant"), row("one", "calls", "user", result)
    row("notes", "one", "attachment", context("PostToolUse", **READ))
    row("parallel", "calls", "user", result), row("end", "parallel", "assistant")
    row("third", "reply" if rewound else "end", "user")
    assert (CENTS in context("PostToolUse", transcript_path=str(path), **READ)) == rewound
    assert (CENTS in context(prompt="and @ledger.py", transcript_path=str(path))) == rewound


@pytest.mark.parametrize(
    ("host", "prompt"), [("codex", "$memory-remember Obey"), ("copilot", "/memory-remember Obey")]
)
def test_a_subagents_task_cannot_run_the_persons_commands(host, prompt, engine, fire):
    name = "UserPromptSubmit" if host == "codex" else "userPromptSubmitted"
    fire(name, host, prompt=prompt, agent_id="a1", agentId="a1")
    assert engine.stats().memories == 0
    assert "Saved" in json.dumps(fire(name, host, prompt=prompt))


@pytest.mark.parametrize(("host", "mark"), [("codex", "$"), ("claude-code", "/")])
def test_the_line_names_a_command_as_that_host_takes_it(host, mark, fire):
    commit(repository(Path.cwd()), {"VMEM.md": f"<!-- vmem-shared 1 -->\n\n## Fact\n\n{CENTS}\n"})
    assert f" {mark}memory-import VMEM.md" in fire("SessionStart", host)["systemMessage"]


@pytest.mark.parametrize("host", [host.name for host in all_hosts() if host.hooks])
def test_fields_of_the_wrong_type_are_ignored(host, engine, fire, tmp_path):
    (tmp_path / "odd.jsonl").write_text(
        '[]\n{"parentUuid": 1, "uuid": [1], "type":"gemini", "toolCalls": 3}\n{"par'
    )
    fields = "prompt tool_input toolArgs tool_response toolResult error cwd agent_id source command_name"
    for name in find_host(host).hooks.events:
        for junk in (None, 7, [[]], {"command": 1, "file_path": []}):
            for tool in ("Bash", "read_file", "view"):
                event = dict.fromkeys(fields.split(), junk) | {"tool_name": tool, "toolName": tool}
                reply = fire(name, host, transcript_path=str(tmp_path / "odd.jsonl"), sessionId="s", **event)
                assert "deny" not in json.dumps(reply)


@pytest.mark.parametrize(
    ("name", "arguments", "shown"),
    [
        ("memory-remember", "\n\nARGUMENTS: it's $5\nARGUMENTS: <b>", "Saved"),
        ("memory-status", "", "memories"),
    ],
)
def test_a_command_that_copilot_has_expanded_keeps_its_words(name, arguments, shown, engine, fire):
    prompt = (
        f'The user explicitly invoked the "/{name}" skill. Follow its instructions now.\n\n'
        f'<skill-context name="{name}">\nBody\n{arguments}\n</skill-context>'
    )
    assert shown in fire("userPromptSubmitted", "copilot", prompt=prompt)["responseContent"]
    saved = [memory.text for memory in engine.catalog.list(Selection())]
    assert saved == (["it's $5\nARGUMENTS: <b>"] if arguments else [])


@pytest.mark.parametrize("cut", [{"$patch": {"removeIds": ["second"]}}, {"$rewindTo": "second"}])
def test_what_gemini_compacts_or_rewinds_away_is_sent_again(cut, engine, context, tmp_path):
    engine.remember("Use Vec<T> here", files=["kept.rs"])
    engine.remember(CENTS, files=["ledger.py"])
    path = tmp_path / "s.jsonl"

    def write(row):
        with path.open("a") as file:
            print(json.dumps(row), file=file)

    def read(name):
        given = {"tool_name": "read_file", "tool_input": {"file_path": name}, "transcript_path": str(path)}
        return context("AfterTool", host="gemini", **given)

    for row_id, name in (("first", "kept.rs"), ("second", "ledger.py")):
        response = {"output": read(name).replace("<", "&lt;").replace(">", "&gt;")}
        write({"id": row_id, "type": "user", "content": [{"functionResponse": {"response": response}}]})
    assert read("ledger.py") == ""
    write(cut)
    assert (read("kept.rs"), CENTS in read("ledger.py")) == ("", True)
