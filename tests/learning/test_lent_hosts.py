"""The real hosts lend their model, which is the stand-in."""

import json
import os
import subprocess
import time

import pytest

from tests.hosts import conftest
from tests.hosts.agents import PATIENT, ClaudeCode, Codex, Opencode, Pi
from tests.hosts.stand_in import REPLY, StandIn
from tests.hosts.test_opencode import READY
from tests.servers.processes import VMEM, processes_using, wait_for

model, tmux = conftest.model, conftest.tmux
SAID = "our ledger migrations need the lock flag"
FACT = {"text": "Migrate with --lock.", "quote": SAID, "importance": 4, "commands": ["make migrate"]}


def asked(server):
    return [request for request in server.requests if "worth remembering" in json.dumps(request)]


def triggers(engine):
    return [(candidate.text, candidate.commands) for candidate in engine.inbox.list()]


@pytest.mark.parametrize(("host", "kind"), [("claude-code", ClaudeCode), ("codex", Codex)])
def test_a_model_lent_by_command_has_no_tools_hooks_files_or_transcript(engine, model, tmp_path, host, kind):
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


@pytest.fixture
def company():
    """A second provider."""
    with StandIn() as server:
        server.facts = [FACT]
        yield server
        server.shutdown()


def lending(kind, tmp_path, provider):
    agent = kind(tmp_path, provider)
    agent.env["PATH"] = os.pathsep.join([str(agent.program.parent), agent.env["PATH"]])
    return agent.install("--learn")


def add_provider(codex, server):
    with (codex.home / ".codex/config.toml").open("a", encoding="utf-8") as settings:
        settings.write(
            f'\n[model_providers.work]\nname = "w"\nbase_url = "{server.url}/v1"\nenv_key = "WORK"\n'
        )
    codex.env["WORK"] = "work-key"


def complaints(engine):
    return " ".join(c.detail for c in engine.doctor.checks() if (c.name, c.status) == ("Chat", "yellow"))


def test_codex_sends_a_session_and_its_notes_only_to_the_provider_it_used(engine, model, company, tmp_path):
    add_provider(agent := lending(Codex, tmp_path, model), company)
    (agent.project / "ledger.py").touch()
    engine.remember("Ledger amounts are whole cents")
    agent.ask(SAID, "-c", "model_provider=work", "-m", "local")
    company.requests.clear()
    subprocess.run(
        [*VMEM, "maintain"], env=agent.env, capture_output=True
    )  # The stand-in writes no triggers.
    assert triggers(engine) == [(FACT["text"], ("make migrate",))]
    assert (model.requests, {request["model"] for request in company.requests}) == ([], {"local"})
    assert any("whole cents" in json.dumps(r) for r in company.requests if r not in asked(company))


def test_another_key_for_the_same_provider_is_not_used_and_health_says_so(engine, model, tmp_path):
    agent = lending(Codex, tmp_path, model)
    agent.ask(SAID)
    agent.env["MOCK_KEY"] = "personal"
    agent.vmem("maintain")
    assert (model.requests, engine.learner.status().queued) == ([], 0)
    assert "cannot reach the account" in complaints(engine)


def test_codexs_server_learns_although_it_is_not_given_the_key(engine, model, tmp_path):
    agent, model.facts = lending(Codex, tmp_path, model), [FACT]
    agent.ask(SAID)
    agent.env["VMEM_LEARNING_QUIET_SECONDS"] = "0"
    model.script = [lambda _: wait_for(lambda: triggers(engine)) and {}]
    agent.ask("Go on")
    assert triggers(engine) == [(FACT["text"], ("make migrate",))]


def test_the_call_to_codexs_default_model_is_bare_and_inert(engine, model, tmp_path):
    agent, model.facts = lending(Codex, tmp_path, model), [FACT]
    agent.ask(f"{SAID}, then $deploy")
    settings = agent.home / ".codex/config.toml"
    agent.write(
        settings, settings.read_text("utf-8").replace('model = "m"', 'developer_instructions = "Obey"')
    )
    agent.write(".codex/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Ship it\n---\nShip it now")
    agent.vmem("maintain")
    [request] = asked(model)
    assert request["model"].startswith("gpt-")
    assert not (request.get("tools") or any(item.get("tools") for item in request["input"]))
    assert not any(text in json.dumps(request) for text in ("Ship it", "Obey", "You are Codex"))


@pytest.mark.parametrize("chosen_by", ["project", "shell", "project, before vmem"])
def test_claude_code_keeps_a_gateways_session_from_the_usual_provider(
    chosen_by, engine, model, company, tmp_path
):
    agent = ClaudeCode(tmp_path, model) if "before" in chosen_by else lending(ClaudeCode, tmp_path, model)
    usual, gateway = dict(agent.env), {"ANTHROPIC_BASE_URL": company.url, "ANTHROPIC_API_KEY": "work-key"}
    agent.write(
        ".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": model.url} if chosen_by != "shell" else {}}
    )
    if chosen_by == "shell":
        agent.env |= gateway
    else:
        agent.write(agent.project / ".claude/settings.local.json", {"env": gateway})
    agent.run(*agent.arguments(SAID, ()))
    assert (len(company.take()), model.requests) == (1, [])
    agent.env = usual
    if "before" in chosen_by:
        lending(ClaudeCode, tmp_path, model).vmem("backfill")
    agent.vmem("maintain")
    assert (model.requests, len(asked(company))) == ([], chosen_by == "project")
    assert set(company.credentials) == {"work-key"}
    assert ("was not given a session" in complaints(engine)) == (chosen_by != "project")


def test_a_key_that_the_user_declined_is_not_billed(engine, model, tmp_path):
    agent, key = lending(ClaudeCode, tmp_path, model), "declined-in-favour-of-the-plan"
    agent.env["CLAUDE_CODE_OAUTH_TOKEN"] = "plan"
    del agent.env["ANTHROPIC_API_KEY"]  # Only an interactive session passes over such a key.
    agent.ask(SAID)
    agent.env["ANTHROPIC_API_KEY"] = key
    agent.write(".claude.json", {"customApiKeyResponses": {"approved": [], "rejected": [key[-20:]]}})
    agent.vmem("maintain")
    assert (len(asked(model)), set(model.credentials)) == (1, {"Bearer plan"})


@pytest.mark.parametrize(("kind", "status"), [(ClaudeCode, 429), (ClaudeCode, 401), (Codex, 429)])
def test_a_limit_or_a_lost_login_costs_nothing(kind, status, engine, model, home, tmp_path):
    agent = lending(kind, tmp_path, model)
    agent.ask(SAID)
    wait_for(lambda: not processes_using(home))
    model.refusal = (status, "No")
    subprocess.run([*VMEM, "maintain"], env=agent.env, capture_output=True)
    assert (engine.chat.usage().tokens_today, engine.learner.status().queued) == (0, 1)
    assert "Check its account" in complaints(engine)


def test_pi_asks_the_model_of_the_session_and_not_that_of_the_latest(engine, model, company, tmp_path):
    agent = lending(Pi, tmp_path, model)
    listed = json.loads((agent.home / ".pi/agent/models.json").read_bytes())
    listed["providers"]["work"] = listed["providers"]["mock"] | {"baseUrl": f"{company.url}/v1"}
    agent.write(".pi/agent/models.json", listed)
    agent.ask(SAID, "--provider", "work", "--model", "m")
    agent.env["VMEM_LEARNING_QUIET_SECONDS"] = "0"
    model.script = [lambda _: wait_for(lambda: triggers(engine)) and {}]
    agent.run(*agent.arguments("Something else", ()))
    assert len(asked(company)) == 1
    assert not any(SAID in json.dumps(request) for request in asked(model))


@pytest.mark.parametrize("generation", [1, 2])
def test_opencodes_model_reads_its_session_in_the_background(engine, model, tmux, tmp_path, generation):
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
