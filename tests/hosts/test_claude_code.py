"""Real Claude Code, beyond what test_every_host.py covers."""

import json
import subprocess

import pytest

from tests.hosts.agents import ClaudeCode
from tests.hosts.stand_in import sent
from tests.servers.processes import VMEM, processes_using, wait_for
from vmem import Selection
from vmem.servers.tools import TOOLS

PREFIX = "mcp__plugin_vmem_memory__"
CENTS = "Money is stored in integer cents, never floats"
PINNED = "Always answer in British English"


@pytest.fixture
def claude(tmp_path, model, real_engine):
    return ClaudeCode(tmp_path, model).install()


def test_a_saved_fact_reaches_the_next_session_and_returns_after_compaction(claude, model, real_engine, home):
    subprocess.run(["git", "init", "-q"], check=True)
    real_engine.remember(PINNED, pinned=True)
    real_engine.remember("Money is stored in floats in the other shop", scope="other shop")
    model.script = [{"tool": f"{PREFIX}memory_save", "arguments": {"content": CENTS}}]
    first, _ = claude.ask("thanks")
    offered = {
        tool["name"].removeprefix(PREFIX) for tool in first["tools"] if tool["name"].startswith(PREFIX)
    }
    assert offered == {tool.name for tool in TOOLS}
    assert "vmem:recall" in json.dumps(first)
    assert (sent(first).count(PINNED), sent(first).count("<vmem-guide>")) == (1, 1)

    question = 'how is "money" stored,\nin cents or floats? ${cwd}'
    [second] = claude.ask(question)
    assert CENTS in sent(second)
    assert "other shop" not in sent(second)
    assert real_engine.receipts.list()[0].prompt == question

    claude.ask("/compact", "--continue")
    [after] = claude.ask(question, "--continue")
    assert (sent(after).count(PINNED), sent(after).count(CENTS)) == (1, 1)
    assert subprocess.check_output(["git", "status", "--porcelain", "--ignored"]) == b""
    wait_for(lambda: not processes_using(home))


def test_slash_commands_need_no_model_and_a_pause_holds(claude, model, real_engine):
    hostile = "it's $(echo x) and !`touch ran` $ARGUMENTS 部署"
    claude.ask(f"/vmem:memory-remember {hostile}")
    [saved] = real_engine.catalog.list(Selection())
    assert (saved.text, saved.created_by) == (hostile, "person")
    assert f"Saved {saved.short_id}" in claude.shown
    assert not (claude.project / "ran").exists()

    real_engine.remember(PINNED, pinned=True)
    assert claude.ask("/memory-status pause") == []
    [paused] = claude.ask("which English do I want?", "--continue")
    assert "Injection is paused" not in sent(paused)
    [paused] = claude.ask("which English do I want?")
    assert "<vmem" not in sent(paused)


def test_a_fork_is_not_sent_its_notes_again_and_a_rewind_is(claude, model, real_engine):
    (claude.project / "ledger.py").write_text("total = 0\n")
    real_engine.remember(PINNED, pinned=True)
    real_engine.remember(CENTS, files=["ledger.py"])

    def counts(*options):
        prompt = f"Go on {len(options)}"

        def read(_):
            # A rewind shows in the transcript, which Claude Code writes sooner than a real model answers.
            written, row = claude.home / ".claude/projects", f'"user","content":"{prompt}"'.encode()
            wait_for(lambda: any(row in path.read_bytes() for path in written.glob("*/*.jsonl")))
            return claude.read("ledger.py")

        model.script = [read]
        requests = claude.ask(prompt, "--strict-mcp-config", *options)
        return [
            [sent(request).count(text) for text in (PINNED, "<vmem-guide>", CENTS)] for request in requests
        ]

    claude.ask("Hello")
    [transcript] = claude.home.glob(".claude/projects/*/*.jsonl")
    rows = map(json.loads, transcript.read_text("utf-8").splitlines())
    reply = next(row["uuid"] for row in rows if row["type"] == "assistant")
    assert counts("--continue") == [[1, 1, 0], [1, 1, 1]]
    assert counts("--continue", "--fork-session") == [[1, 1, 1], [1, 1, 1]]
    assert counts("--resume", transcript.stem, "--resume-session-at", reply) == [[1, 1, 0], [1, 1, 1]]


def test_the_hooks_that_version_0_1_installed_still_bring_notes(claude, model, real_engine):
    folder = claude.home / ".claude/skills/vmem"
    process = {"type": "command", "command": VMEM[0], "args": [*VMEM[1:], "hook", "--deadline", "60.0"]}
    server = {"command": VMEM[0], "args": [*VMEM[1:], "mcp", "--host", "claude-code", "--deadline", "60.0"]}

    def tool(name, field):
        given = {"hook_event_name": "${hook_event_name}", "session_id": "${session_id}", name: field}
        return {"type": "mcp_tool", "server": "plugin:vmem:memory", "tool": "hook", "input": given}

    hooks = {
        "SessionStart": [{"hooks": [process]}],
        "UserPromptSubmit": [{"hooks": [tool("prompt", "${prompt}")]}],
        "PostToolUse": [{"matcher": "Read", "hooks": [tool("file_path", "${tool_input.file_path}")]}],
    }
    claude.write(folder / "hooks/hooks.json", {"hooks": hooks})
    claude.write(folder / ".mcp.json", {"mcpServers": {"memory": server | {"alwaysLoad": True}}})
    (folder / "installed.json").unlink()  # Or the server would bring the plugin up to date.
    (claude.project / "ledger.py").write_text("total = 0\n")
    real_engine.remember(PINNED, pinned=True)
    real_engine.remember(CENTS, files=["ledger.py"])
    model.script = [claude.read("ledger.py")]
    requests = claude.ask("Go on")
    assert [[sent(request).count(text) for text in (PINNED, CENTS)] for request in requests] == [
        [1, 0],
        [1, 1],
    ]
    assert "Go on" in [receipt.prompt for receipt in real_engine.receipts.list()]
