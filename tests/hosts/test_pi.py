"""What pi's extension does beyond what every host is tested for."""

import pytest

from tests.hosts.agents import Pi
from tests.hosts.stand_in import sent
from tests.servers.processes import processes_using, wait_for
from vmem import Selection

RULE = "Never push without asking me"
CENTS = "Money is stored in integer cents, never floats"
GUARD = "Deploys need a ticket number"
HOSTILE = "it's $(echo x) and !`touch ran` $$5 $& 部署"


@pytest.fixture
def pi(tmp_path, model):
    agent = Pi(tmp_path, model)
    agent.install()
    return agent


def test_notes_a_guard_and_the_tools_work_and_a_fork_repeats_nothing(pi, model, engine, home):
    (pi.project / "ledger.py").write_text("total = 0\n")
    engine.remember(RULE, kind="preference")
    engine.remember(CENTS, files=["ledger.py"])
    engine.remember(GUARD, commands=["mkdir deployed"], guard=True)
    save = {"tool": "memory_save", "arguments": {"content": "Tests run with make", "commands": "pytest"}}
    model.script = [pi.read("ledger.py"), *[pi.shell("mkdir deployed; echo ran >> runs")] * 2, save]
    turns = pi.ask("thanks")
    for arrival, note in enumerate((RULE, CENTS, GUARD)):
        assert [sent(turn).count(note) for turn in turns] == [0] * arrival + [1] * (5 - arrival)
    assert (pi.project / "runs").read_text() == "ran\n"
    saved = engine.catalog.list(Selection())[0]
    assert (saved.commands, saved.origin, saved.created_by) == (("pytest",), "pi", "agent")

    [forked] = pi.ask("look at @ledger.py", "--fork", str(next(pi.home.rglob("*.jsonl"))))
    assert [sent(forked).count(text) for text in (RULE, CENTS, "<vmem-guide>")] == [1, 1, 1]
    wait_for(lambda: not processes_using(home))


def test_commands_need_no_model_but_to_summarise(pi, model, engine):
    assert pi.ask(f"/memory-remember {HOSTILE}") == []
    assert "Saved" in pi.shown
    [saved] = engine.catalog.list(Selection())
    assert (saved.text, saved.created_by) == (HOSTILE, "person")

    said = "rework the invoice layout around the blue header"
    model.facts = [{"text": "Invoices have a blue header", "quote": said}]
    pi.ask(said)
    pi.ask("/memory-summarize", *pi.go_on)
    assert [candidate.text for candidate in engine.inbox.list()] == ["Invoices have a blue header"]
