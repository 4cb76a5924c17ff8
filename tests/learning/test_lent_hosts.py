"""The real hosts lend their model, which is the stand-in."""

import json
import os
import time

import pytest

from tests.hosts.agents import PATIENT, ClaudeCode, Codex, Opencode
from tests.hosts.conftest import model, tmux  # noqa: F401
from tests.hosts.stand_in import REPLY
from tests.hosts.test_opencode import READY

SAID = "our ledger migrations need the lock flag"
FACT = {"text": "Migrate with --lock.", "quote": SAID, "importance": 4, "commands": ["make migrate"]}


def asked(server):
    return [request for request in server.requests if "worth remembering" in json.dumps(request)]


def triggers(engine):
    return [(candidate.text, candidate.commands) for candidate in engine.inbox.list()]


@pytest.mark.parametrize(("host", "kind"), [("claude-code", ClaudeCode), ("codex", Codex)])
def test_a_model_lent_by_command_has_no_tools_hooks_files_or_transcript(engine, model, tmp_path, host, kind):  # noqa: F811
    agent, model.facts = kind(tmp_path, model), [FACT]
    agent.env["PATH"] = os.pathsep.join([str(agent.program.parent), agent.env["PATH"]])
    agent.install() if host == "codex" else agent.vmem("install", host, *PATIENT)
    (private := tmp_path / "diary.txt").write_text("zebrafish")
    engine.consents.record(host, True)
    agent.ask(f"{SAID}, see the diary")
    [transcript] = [path for path in agent.home.rglob("*.jsonl") if SAID in path.read_text()]
    transcript.write_text(transcript.read_text().replace("the diary", f"@{private} too"))
    receipts, transcripts = engine.receipts.count(), set(agent.home.rglob("*.jsonl"))
    agent.vmem("maintain")
    [request] = asked(model)
    assert triggers(engine) == [(FACT["text"], ("make migrate",))]
    assert {tool.get("name") for tool in request.get("tools") or ()} <= {"request_user_input", "message_user"}
    assert ("diary.txt" in json.dumps(request), "zebrafish" in json.dumps(request)) == (True, False)
    assert (engine.receipts.count(), set(agent.home.rglob("*.jsonl"))) == (receipts, transcripts)


@pytest.mark.parametrize("generation", [1, 2])
def test_opencodes_model_reads_its_session_in_the_background(engine, model, tmux, tmp_path, generation):  # noqa: F811
    agent, model.facts = Opencode(generation, tmp_path, model), [FACT]
    agent.env["VMEM_LEARNING_QUIET_SECONDS"] = "0"
    agent.vmem("install", "opencode", *PATIENT)
    engine.consents.record("opencode", True)
    tmux.start(["env", agent.program, *agent.standalone], agent.project, agent.env)
    tmux.see(READY)
    tmux.enter(SAID)
    tmux.see(REPLY)
    for _ in range(600):
        if triggers(engine):
            break
        time.sleep(0.2)
    assert triggers(engine) == [(FACT["text"], ("make migrate",))]
    assert not asked(model)[0].get("tools")
