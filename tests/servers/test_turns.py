import threading
import time

import pytest

from tests.servers.processes import wait_for
from vmem import Draft
from vmem.errors import VmemError
from vmem.health.maintenance import Maintenance
from vmem.injection.context import Delivery
from vmem.model.injection import Turn


def test_the_guide_and_pinned_notes_come_once_and_again_after_a_reset(call, engine):
    engine.remember("Answer in British English", pinned=True)
    first = call("context", session="s", prompt="hello")["text"]
    assert "<vmem-guide>" in first
    assert "British" in first
    assert call("context", session="s", prompt="hello")["text"] == ""
    call("reset", session="s")
    assert call("context", session="s", prompt="hello")["text"] == first
    assert call("context", session="s", prompt="hello", reset=True)["text"] == first


def test_a_request_that_the_host_gave_up_on_records_nothing(call, engine):
    engine.remember("Answer in British English", pinned=True)
    with pytest.raises(VmemError, match="deadline"):
        call("context", session="s", prompt="hello", deadline=time.time() - 1)
    assert engine.receipts.count() == 0
    call("action", session="s", files=["a.py"])
    assert "deadline" in engine.problems.get("Injection").message
    assert "British" in call("context", session="s", prompt="hello")["text"]
    assert engine.problems.all() == []


def test_a_block_that_is_ready_too_late_is_sent_with_the_next_prompt(call, engine, monkeypatch):
    engine.remember("Answer in British English", pinned=True)
    call("memory_list")
    gave_up, deliver = threading.Event(), Delivery.prompt

    def late(self, prompt, **_options):
        block = deliver(engine.injection.at(Turn(session="s")), prompt)
        gave_up.wait()
        return block

    with monkeypatch.context() as patched, pytest.raises(VmemError, match="deadline"):
        patched.setattr(Delivery, "prompt", late)
        call("context", session="s", prompt="hello")
    wait_for(engine.receipts.count)
    gave_up.set()
    assert "British" in wait_for(lambda: call("context", session="s", prompt="hello")["text"], 10)


def test_a_prompt_of_megabytes_still_gets_its_notes(call, engine):
    engine.remember("Answer in British English", pinned=True)
    assert (
        "British"
        in call("context", session="s", prompt="log line\n" * 500_000, deadline=time.time() + 60)["text"]
    )


def test_the_start_sends_the_rules_and_the_first_prompt_only_the_guide(call, engine):
    engine.remember("Answer in British English", pinned=True)
    assert call("start", session="s")["line"] == "vmem: 1 note"
    guide = call("context", session="s", prompt="hello")
    assert (guide["text"].startswith("<vmem-guide>"), "British" in guide["text"], guide["line"]) == (
        True,
        False,
        "",
    )


def test_a_guard_refuses_once_and_lets_the_command_run_when_vmem_fails(call, engine, home):
    engine.remember("Ask before you push", commands=["git push"], guard=True)
    refusal = call("guard", session="s", command="git push")
    assert "run it again" in refusal["text"]
    assert refusal["line"] == "vmem: 1 note for git push"
    assert call("guard", session="s", command="git push")["text"] == ""
    (home / "config.jsonc").write_text("{ broken")
    assert call("guard", session="t", command="git push")["text"] == ""
    assert engine.problems.get("Injection at a tool call")


def test_the_cap_holds_in_bytes_too(call, engine):
    engine.remember_many(Draft(f"规则 {n}：" + "𠀀退款" * 30, kind="preference") for n in range(50))
    assert (
        500 < len(call("context", session="s", prompt="退款", max_characters=2000)["text"].encode()) <= 2000
    )


def test_background_work_gives_way_while_a_prompt_is_answered(call, service, monkeypatch):
    def run_until_stopped(_self, stop):
        while not stop.is_set():
            steps.append(None)
            time.sleep(0.001)

    def deliver_slowly(*arguments, **options):
        before = len(steps)
        time.sleep(0.1)
        meanwhile.append(len(steps) - before)
        return deliver(*arguments, **options)

    steps, meanwhile, deliver = [], [], Delivery.prompt
    monkeypatch.setattr(Maintenance, "run_until_stopped", run_until_stopped)
    monkeypatch.setattr(Delivery, "prompt", deliver_slowly)
    monkeypatch.setattr("vmem.servers.service._IDLE_SECONDS", 600)
    service.start_maintenance()
    wait_for(lambda: steps)
    call("context", session="s", prompt="hello", deadline=time.time() + 60)
    assert meanwhile[0] <= 1
