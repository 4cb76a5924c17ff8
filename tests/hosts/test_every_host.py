"""The same sessions in each real host. opencode has tests of its own."""

import json
import os
import subprocess
from itertools import pairwise

import pytest

from tests.hosts.agents import ClaudeCode, Codex, Copilot, Gemini, Pi, Qwen
from tests.hosts.stand_in import messages, sent
from tests.servers.processes import VMEM, processes_using, wait_for
from vmem import Selection
from vmem.hosts import registry
from vmem.hosts.checks import host_checks
from vmem.learning.transcripts.reader import past_sessions, read_transcripts

RULE = "Do not push without asking me"
FILE_NOTE = "Ledger amounts are whole cents"
FIX = "Start the queue with make broker"
GUARD = "Take a backup before any release"
ELSEWHERE = "The other shop ships on Fridays"
NOTES = (RULE, FILE_NOTE, FIX, GUARD)
SAVED = "The staging database is called walrus"
PROMPT = "Carry on with the marmalade"


@pytest.fixture
def notes(engine, tmp_path):
    subprocess.run(["git", "init", "-q"], check=True)
    for name, text in {
        "ledger.py": "total = 0\n",
        "check.sh": "echo ECONNREFUSED 5672; exit 1\n",
        "release.sh": "echo ran >> released\n",
    }.items():
        (tmp_path / "project" / name).write_text(text)
    engine.remember(FILE_NOTE, files=["ledger.py"])
    engine.remember(FIX, kind="fix", errors=["ECONNREFUSED 5672"])
    engine.remember(GUARD, commands=["sh release.sh"], guard=True)
    engine.remember(ELSEWHERE, scope="other shop", pinned=True)


def work(agent):
    return [agent.read("ledger.py"), agent.shell("sh check.sh"), *[agent.shell("sh release.sh")] * 2]


def counts(requests):
    return [[json.dumps(request).count(note) for note in NOTES] for request in requests]


def comparable(request):
    """Return the messages without the marks that a host moves along for the provider's cache."""
    plain = json.loads(sent(request), object_hook=lambda part: part | {"cache_control": None})
    for message in plain:
        if isinstance(message.get("content"), str):
            message["content"] = [{"type": "text", "text": message["content"], "cache_control": None}]
    return plain


ONE_BY_ONE = [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0], [1, 1, 1, 1], [1, 1, 1, 1]]


@pytest.mark.parametrize("host", [ClaudeCode, Codex, Pi, Gemini, Qwen, Copilot])
def test_each_note_arrives_once_at_its_moment(host, notes, engine, model, tmp_path, home, monkeypatch):
    teacher = (Codex if host is ClaudeCode else ClaudeCode)(tmp_path, model).install()
    assert teacher.ask(f"{teacher.slash}memory-remember {RULE}") == []
    agent = host(tmp_path, model).install()

    model.script = [*work(agent), agent.own("memory_save", content=SAVED)]
    requests = agent.ask(PROMPT)
    assert counts(requests[:5]) == ONE_BY_ONE
    assert (agent.project / "released").read_text() == "ran\n" * (2 if host is Copilot else 1)
    [saved] = [memory for memory in engine.catalog.list(Selection()) if memory.text == SAVED]
    assert (saved.origin, saved.created_by) == (agent.name, "agent")
    for earlier, later in pairwise(requests):
        assert comparable(later)[: len(messages(earlier))] == comparable(earlier)

    [resumed] = agent.ask("And the rest", *agent.go_on)
    assert counts([resumed]) == [[1, 1, 1, 1]]
    assert ELSEWHERE not in json.dumps(resumed)

    wait_for(lambda: not processes_using(home))
    engine.learner.drain(lambda: False)
    found = subprocess.check_output([*VMEM, "sessions", "search", "marmalade", "--json"], text=True)
    assert PROMPT in found
    assert not any(note in found for note in NOTES)
    monkeypatch.setenv("HOME", str(agent.home))
    assert all("Last fired" in check.detail for check in host_checks())
    [past] = [
        session
        for session in past_sessions()
        if session.host == agent.name and PROMPT in session.path.read_text("utf-8")
    ]
    assert read_transcripts(past.path)[0].scripted == (host not in (Gemini, Qwen))  # These do not record it.

    assert agent.ask(f"{agent.slash}memory-status pause", check=False) == []
    model.script = work(agent)[:3]
    assert counts(agent.ask(PROMPT)) == [[0, 0, 0, 0]] * 4
    wait_for(lambda: not processes_using(home))


@pytest.mark.parametrize("host", [ClaudeCode, Codex, Gemini, Qwen, Copilot])
def test_a_subagent_gets_its_own_notes_and_uses_up_none_of_its_parents(host, notes, engine, model, tmp_path):
    engine.remember(RULE, kind="preference")
    agent = host(tmp_path, model).install()
    model.scripts = {PROMPT: [*agent.delegate(), agent.read("ledger.py")]}
    model.script = [*work(agent), agent.report()]
    requests = agent.ask(PROMPT)
    first, *_, back, last = counts(request for request in requests if PROMPT in sent(request))
    delegated = counts(request for request in requests if PROMPT not in sent(request))
    assert delegated[1:] == ONE_BY_ONE[1:]
    assert delegated[0] == [int(host not in (Gemini, Qwen)), 0, 0, 0]  # These have no event that reaches it.
    assert [first, back, last] == [[1, 0, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0]]


@pytest.mark.parametrize("host", [ClaudeCode, Codex, Pi, Gemini, Qwen, Copilot])
def test_a_broken_or_missing_vmem_blocks_nothing(host, model, tmp_path, monkeypatch):
    agent, program = host(tmp_path, model), tmp_path / "my bin" / "vmem"
    program.parent.mkdir()
    program.write_text("#!/bin/sh\necho 'No such command' >&2\nexit 2\n")
    program.chmod(0o755)
    monkeypatch.setenv("HOME", str(agent.home))
    monkeypatch.setattr(registry, "vmem_command", lambda: [str(program)])
    monkeypatch.setattr(registry, "hook_client", lambda: [str(program)])
    registry.install(agent.name)
    if host is Codex:
        agent.trust()
    for runs in (1, 2):
        model.script = [agent.shell("echo ran >> log")]
        assert len(agent.ask(PROMPT)) == 2
        assert (agent.project / "log").read_text() == "ran\n" * runs
        program.unlink(missing_ok=True)


def test_the_author_reaches_the_server_although_gemini_keeps_it_back(engine, model, tmp_path):
    agent = Gemini(tmp_path, model).install()
    agent.env["VMEM_AUTHOR"] = "ada"
    model.script = [agent.shell("true"), agent.own("memory_save", content=SAVED)]
    agent.ask(PROMPT)
    [saved] = engine.catalog.list(Selection())
    assert engine.catalog.history(saved.id)[0].revision.author == "ada"


@pytest.mark.parametrize("host", [ClaudeCode, Codex])
@pytest.mark.parametrize("answer", ["--learn", "--no-learn"])
def test_the_hosts_model_is_borrowed_only_after_a_yes(host, answer, engine, model, tmp_path):
    agent = host(tmp_path, model).install(answer)
    agent.env["PATH"] += f"{os.pathsep}{agent.program.parent}"
    (agent.project / "ledger.py").touch()
    said = "the ledger must stay in whole cents"
    fact = {"text": FILE_NOTE, "kind": "decision", "importance": 4, "quote": said}
    model.facts = [fact | {"files": ["ledger.py"], "commands": ["make ledger"]}]
    agent.ask(f"I found out that {said}, so check ledger.py with make ledger")
    agent.vmem("maintain")
    learnt = [(found.text, found.files, found.commands) for found in engine.inbox.list()]
    if answer == "--learn":
        assert learnt == [(FILE_NOTE, ("ledger.py",), ("make ledger",))]
        assert "memory_save" not in json.dumps(model.requests)
    else:
        assert (learnt, model.requests) == ([], [])
