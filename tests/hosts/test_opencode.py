"""Real opencode, 1.x and 2.x. A run takes seconds, so each test follows one story through several."""

import socket
import subprocess
from itertools import pairwise
from threading import Timer

import pytest

from tests.hosts.agents import PATIENT, Opencode
from tests.hosts.stand_in import REPLY, sent
from tests.servers.processes import processes_using, wait_for
from vmem import Selection
from vmem.presentation.splits import tui_command
from vmem.servers.tools import TOOLS

CENTS = "Money is stored in integer cents, never floats"
ABOUT_MONEY = "how is money stored, in cents or floats?"
PINNED = "Always answer in British English"
HOSTILE = "it's $(echo x) and !`touch ran` $$5 $& 部署"
ONLY_MATCHES = {"VMEM_INJECTION_START_TOKENS": "0"}  # Or so small a store would arrive whole.
RULE = "Never push without asking me"
FIX = "Start the database with make db first"
GUARD = "Deploys need a ticket number"
READY = "Build · m mock"  # 2.x shows its prompt seconds earlier, when Enter would ask for a provider.


@pytest.fixture(params=[1, 2], ids=["1.x", "2.x"])
def opencode(request, tmp_path, model, real_engine):
    agent = Opencode(request.param, tmp_path, model)
    agent.vmem("install", "opencode", *PATIENT)
    return agent


def step(opencode, tool, given):
    """Return a step for the stand-in's script, in the words of this generation."""
    old = opencode.generation == 1
    name, arguments = {
        "read": ("read", {"filePath" if old else "path": str(opencode.project / given)}),
        "write": ("write", {"filePath" if old else "path": str(opencode.project / given), "content": "x"}),
        "shell": ("bash" if old else "shell", {"command": given, **({"description": "d"} if old else {})}),
        "task": (
            "task" if old else "subagent",
            {"subagent_type" if old else "agent": "general", "description": "d", "prompt": given},
        ),
    }[tool]
    return {"tool": name, "arguments": arguments}


def keeps_its_prefix(requests):
    return all(
        sent(later).startswith(sent(earlier).removesuffix("]")) for earlier, later in pairwise(requests)
    )


def engines(home):
    return [
        process
        for process in processes_using(home)
        if "--stdio" in process.cmdline() and process.cmdline()[-1] == "opencode"
    ]


def test_a_fact_saved_in_one_session_reaches_the_next_and_leaves_the_prefix_alone(
    opencode, model, real_engine, home
):
    subprocess.run(["git", "init", "-q"], check=True)
    opencode.env |= ONLY_MATCHES
    real_engine.remember("Money is stored in floats in the other shop", scope="other shop")
    model.script = [{"tool": "memory_save", "arguments": {"content": CENTS}}]
    asked, told = opencode.ask("remember how we keep amounts")
    offered = {tool["function"]["name"]: tool["function"]["parameters"] for tool in asked["tools"]}
    assert {tool.name for tool in TOOLS} <= set(offered)
    assert offered["memory_save"]["required"] == ["content"]
    [saved] = real_engine.catalog.list(Selection(real_engine.scopes.visible()))
    assert (saved.text, saved.created_by, saved.origin) == (CENTS, "agent", "opencode")
    assert saved.short_id in told["messages"][-1]["content"]

    turns = opencode.ask("thanks")
    turns += opencode.ask(ABOUT_MONEY, "--continue")
    real_engine.remember("退款回调可能重复，按 event_id 去重")
    for prompt in ("退款回调重复了怎么办", ABOUT_MONEY, "thanks"):
        turns += opencode.ask(prompt, "--continue")

    assert [sent(turn).count("<vmem-memory>") for turn in turns] == [0, 1, 2, 2, 2]
    assert CENTS in sent(turns[1])
    assert "按 event_id 去重" in sent(turns[2])
    assert "other shop" not in sent(turns[-1])
    assert [sent(turn).count("<vmem-guide>") for turn in turns] == [1] * 5
    assert keeps_its_prefix(turns)
    assert all(turn["tools"] == turns[0]["tools"] for turn in turns)
    assert [message["role"] for message in turns[-1]["messages"]].count("system") == 1
    assert subprocess.check_output(["git", "status", "--porcelain", "--ignored"]) == b""
    wait_for(lambda: not processes_using(home))


def test_nothing_arrives_in_another_folder_or_while_paused(opencode, model, real_engine, tmp_path):
    real_engine.remember(CENTS, pinned=True)  # Outside git, where opencode calls every worktree "/".
    (tmp_path / "elsewhere").mkdir()
    [elsewhere] = opencode.ask(ABOUT_MONEY, folder=tmp_path / "elsewhere")
    assert "<vmem-guide>" in sent(elsewhere)
    assert CENTS not in sent(elsewhere)

    real_engine.pauses.pause()
    model.script = [{"tool": "memory_recall", "arguments": {"query": "money"}}]
    _, paused = opencode.ask(ABOUT_MONEY)
    assert "<vmem" not in sent(paused)
    assert CENTS not in sent(paused)
    assert "has paused memory" in paused["messages"][-1]["content"]


@pytest.mark.parametrize("opencode", [2], indirect=True)
def test_the_shared_service_keeps_projects_apart_with_one_engine(opencode, real_engine, home, tmp_path):
    real_engine.remember(CENTS)
    (tmp_path / "elsewhere").mkdir()
    opencode.standalone = []
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    opencode.run("service", "set", "port", str(port))

    folders = (opencode.project, tmp_path / "elsewhere", opencode.project)
    requests = [sent(opencode.ask(ABOUT_MONEY, folder=folder)[-1]) for folder in folders]
    assert [CENTS in request for request in requests] == [True, False, True]
    assert all("<vmem-guide>" in request for request in requests)
    assert len(engines(home)) == 1

    opencode.run("service", "stop")
    wait_for(lambda: not processes_using(home))


def test_notes_return_after_compaction_under_the_same_agent_and_model(opencode, model, real_engine):
    real_engine.remember(PINNED, pinned=True)
    real_engine.remember(CENTS)
    model.script = [{"tool": "memory_forget", "arguments": {"ids": ["00000000"]}, "tokens": 99_000}]
    before, *_, after = requests = opencode.ask(ABOUT_MONEY, "--agent", "planner", "--model", "mock/big")
    assert len(requests) == 2
    assert PINNED in sent(before)
    assert (sent(after).count(PINNED), sent(after).count(CENTS)) == (1, 1)
    assert after["model"] == "big"
    assert "You are the planner." in after["messages"][0]["content"]
    [later] = opencode.ask(ABOUT_MONEY, "--continue", "--agent", "planner", "--model", "mock/big")
    assert sent(later).startswith(sent(after).removesuffix("]"))
    assert sent(later).count(PINNED) == 1


def test_slash_commands_and_the_split_need_no_model_and_run_no_shell(
    opencode, model, real_engine, tmux, home
):
    tmux.start(["env", opencode.program, *opencode.standalone], opencode.project, opencode.env | ONLY_MATCHES)
    tmux.see(READY)
    tmux.command("memory-remember", HOSTILE)
    tmux.see("Saved")
    [saved] = real_engine.catalog.list(Selection())
    assert (saved.text, saved.created_by) == (HOSTILE, "person")
    assert not (opencode.project / "ran").exists()

    zebra = real_engine.remember("Zebra crossings are painted on Fridays").memory
    tmux.command("memory-recall", "zebra")
    tmux.see(f"{zebra.short_id}  Zebra crossings")
    assert model.requests == []

    [child] = engines(home)
    child.suspend()  # So that it dies with the prompt in hand.
    Timer(3, child.kill).start()
    tmux.enter("thanks")
    tmux.see(REPLY)
    [request] = model.take()
    assert "<vmem-guide>" in sent(request), tmux.screen()
    assert "Zebra" not in sent(request)

    tmux.command("memory-tui")
    wait_for(lambda: len(tmux.panes()) == 2)
    tmux.see("Zebra crossings", "%1")
    tmux("select-pane", "-t", "%0")
    tmux.command("memory-tui")
    wait_for(lambda: tmux("display-message", "-p", "#{pane_id}").strip() == "%1")
    assert len(tmux.panes()) == 2
    tmux("kill-server")
    wait_for(lambda: not processes_using(home))


def test_a_broken_store_is_mentioned_once_and_a_plain_terminal_is_lent_and_returned(
    opencode, model, real_engine, tmux, home
):
    real_engine.remember(CENTS)
    command = ["env", "-u", "TMUX_PANE", "-u", "TMUX", opencode.program, *opencode.standalone]
    tmux.start(command, opencode.project, opencode.env)
    tmux.see(READY)
    tmux.command("memory-tui")
    tmux.see("Money is stored")
    tmux("send-keys", "q")
    tmux.see(READY)

    (home / "config.jsonc").write_text("{ broken")
    tmux.enter(ABOUT_MONEY)
    tmux.see("without memory")
    tmux.see(REPLY)
    [request] = model.take()
    assert CENTS not in sent(request)


def test_what_a_session_taught_reaches_the_next_unreviewed_and_one_key_approves_it(
    opencode, model, real_engine, tmux
):
    tmux.start(["env", opencode.program, *opencode.standalone], opencode.project, opencode.env)
    tmux.see(READY)
    tmux.enter("From now on always use pnpm in this repo, never npm.")
    wait_for(real_engine.inbox.list)
    tmux("kill-server")
    model.take()
    [unreviewed] = opencode.ask("install the dependencies with npm or pnpm?")
    assert ("never npm" in sent(unreviewed), "unreviewed, summary" in sent(unreviewed)) == (True, True)

    tmux.start(["env", *tui_command()], opencode.project, opencode.env)
    tmux.see("Inbox(1)")
    tmux("send-keys", "2", "a")
    tmux.see("Approved")
    [taught] = opencode.ask("install the dependencies with npm or pnpm?")
    assert ("never npm" in sent(taught), "unreviewed, summary" in sent(taught)) == (True, False)
    real_engine.maintenance.run()
    assert (real_engine.inbox.count(), real_engine.catalog.count(Selection())) == (0, 1)


def test_each_agent_gets_rules_first_and_each_other_note_at_its_moment(opencode, model, real_engine):
    (opencode.project / "ledger.py").write_text("total = 0\n")
    real_engine.remember(RULE, kind="preference")
    real_engine.remember(CENTS, files=["ledger.py"])
    real_engine.remember(PINNED, files=["notes/*.md"])
    real_engine.remember(FIX, errors=["connection refused"])
    real_engine.remember(GUARD, commands=["mkdir deployed"], guard=True)
    work = [
        step(opencode, "read", "ledger.py"),
        step(opencode, "write", "notes/a.md"),
        step(opencode, "shell", "echo connection ref''used; exit 1"),
        *[step(opencode, "shell", "mkdir deployed; echo ran >> runs")] * 2,
        step(opencode, "read", "ledger.py"),
    ]
    model.script = [*work, step(opencode, "task", "go on"), *work]
    *own, last = requests = opencode.ask("thanks")
    own, subagents = own[:7], own[7:]

    assert len(requests) == 15
    for turns in (own, subagents):
        for arrival, note in enumerate((RULE, CENTS, PINNED, FIX, GUARD)):
            assert [sent(turn).count(note) for turn in turns] == [0] * arrival + [1] * (7 - arrival), note
        assert "run it again" in sent(turns[4])
        assert keeps_its_prefix(turns)
    assert keeps_its_prefix([own[-1], last])
    assert (opencode.project / "runs").read_text().split() == ["ran", "ran"]
    assert len({receipt.session for receipt in real_engine.receipts.list()}) == 1

    [forked] = opencode.ask("look at @ledger.py", "--continue", "--fork")
    assert [sent(forked).count(text) for text in (RULE, CENTS, "<vmem-guide>")] == [1, 1, 1]


def test_a_paused_session_covers_its_subagents(opencode, model, real_engine):
    opencode.ask("thanks")
    real_engine.pauses.pause(session=real_engine.receipts.list()[0].session)
    real_engine.remember(RULE, kind="preference")
    model.script = [
        step(opencode, "task", "push it"),
        {"tool": "memory_save", "arguments": {"content": CENTS}},
    ]
    _, _, subagent, _ = opencode.ask("carry on", "--continue")
    assert RULE not in sent(subagent)
    assert "has paused memory" in sent(subagent)
    assert real_engine.catalog.count(Selection()) == 1


def test_a_named_files_note_is_mentioned_and_comes_again_after_an_undo(opencode, model, real_engine, tmux):
    (opencode.project / "ledger.py").write_text("total = 0\n")
    real_engine.remember(CENTS, files=["ledger.py"])
    tmux.start(["env", opencode.program, *opencode.standalone], opencode.project, opencode.env)
    tmux.see(READY)
    model.script = [step(opencode, "read", "ledger.py")]
    tmux.enter("thanks")
    assert CENTS in sent(model.take()[-1])
    if opencode.generation == 2:  # In 1.x it is a toast, which a slow test would miss.
        tmux.see("vmem: 1 note for ledger.py")

    wait_for(lambda: "interrupt" not in tmux.screen())
    tmux("send-keys", "C-x", "u")
    wait_for(lambda: REPLY not in tmux.screen())
    tmux.see("┃  thanks")
    tmux.enter(", and tidy @ledger.py now")
    [again] = wait_for(
        lambda: [request for request in model.requests if "tidy" in sent(request) and request.get("tools")]
    )
    assert (sent(again).count(CENTS), sent(again).count("<vmem-guide>")) == (1, 1)
    assert REPLY not in sent(again)


def test_the_hosts_own_model_summarises_once_and_a_snapshot_resumes(opencode, model, real_engine, tmux):
    said = "rework the invoice layout around the blue header"
    model.facts = [{"text": "Invoices have a blue header", "quote": said, "cues": ["styling a PDF"]}]
    tmux.start(["env", opencode.program, *opencode.standalone], opencode.project, opencode.env)
    tmux.see(READY)
    tmux.enter(said)
    tmux.see(REPLY)
    model.take()
    tmux.command("memory-summarize")
    tmux.see("Proposed 1 candidate")
    [request] = [each for each in model.requests if "worth remembering" in sent(each)]
    assert not request.get("tools")
    assert "<vmem" not in sent(request)
    [candidate] = real_engine.inbox.list()
    assert (candidate.text, candidate.cues) == ("Invoices have a blue header", ("styling a PDF",))

    tmux.command("memory-snapshot", "layout")
    tmux.see("Saved snapshot")
    tmux.command("memory-snapshot", "resume")
    tmux.see("goes with your next prompt")
    model.take()
    [resumed] = opencode.ask("carry on")
    assert f"Goal: {said}" in sent(resumed)


def test_the_hosts_model_is_borrowed_only_after_a_yes_and_proposes_triggers(
    opencode, model, real_engine, tmux
):
    def borrowed():
        return [request for request in model.requests if "worth remembering" in sent(request)]

    said = "the invoice tests only pass after make fixtures"
    triggers = {"files": ["invoices.py"], "commands": ["pytest"]}
    model.facts = [{"text": "Run make fixtures before the invoice tests", "quote": said, **triggers}]
    (opencode.project / "invoices.py").touch()
    env = opencode.env | {"VMEM_LEARNING_QUIET_SECONDS": "0"}
    tmux.start(["env", opencode.program, *opencode.standalone], opencode.project, env)
    tmux.see(READY)
    tmux.enter("From now on always use pnpm in this repo, never npm.")
    wait_for(real_engine.inbox.list)
    assert borrowed() == []

    opencode.vmem("install", "opencode", *PATIENT, "--learn")
    tmux.enter(said, replies=2)
    [candidate] = wait_for(lambda: [each for each in real_engine.inbox.list() if "fixtures" in each.text])
    assert (candidate.files, candidate.commands) == (("invoices.py",), ("pytest",))
    assert not any(request.get("tools") for request in borrowed())
