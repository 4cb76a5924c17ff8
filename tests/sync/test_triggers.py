"""Triggers, guards, sources and approvals travel in every format."""

import pytest
from msgspec.structs import replace

from tests.support.store import live_texts
from tests.support.sync import exported, rewritten, send, take
from vmem import Draft, Selection
from vmem.curation.guards import confirmed_commands

FIELDS = ("text", "files", "commands", "errors", "guard", "source", "triggers_by", "approved_by")
TOKEN = "ghp_" + "a1B2" * 9


def seen(engine):
    return sorted([getattr(memory, name) for name in FIELDS] for memory in engine.catalog.list(Selection()))


@pytest.fixture
def laptop(machine):
    engine = machine("laptop")
    engine.remember_many(
        [
            Draft("Never force a push", commands=["git push -f"], guard=True),
            Draft("Start redis first", errors=["ECONNREFUSED"], files=["api/**"], triggers_by="file"),
            Draft("Tables are plural", source="db/AGENTS.md"),
        ]
    )
    return engine


@pytest.mark.parametrize("name", ["out.json", "out.memdb", "pages", "NOTES.md"])
def test_every_format_carries_them_and_a_guard_arrives_unconfirmed(laptop, machine, name):
    desktop = machine("desktop")
    send(laptop, desktop, name)
    assert seen(desktop) == seen(laptop)
    assert take(laptop, exported(laptop, name)).action is None
    [guard] = (memory for memory in desktop.catalog.list(Selection()) if memory.guard)
    assert guard.approved_by
    assert confirmed_commands(laptop._backend, guard) == ["git push -f"]
    assert confirmed_commands(desktop._backend, guard) == []


def test_a_name_ending_in_md_is_one_file_with_every_scope(laptop, machine):
    laptop.remember("Answer briefly", "global", topic="style")
    path = exported(laptop, "NOTES.md")
    take(desktop := machine("desktop"), path)
    assert (path.is_file(), live_texts(desktop, "global")) == (True, ["Answer briefly"])


def test_an_approval_in_markdown_holds_only_for_the_words_that_were_approved(laptop, machine):
    path = exported(laptop, "NOTES.md")
    path.write_text(path.read_text("utf-8").replace("Never force", "Always force"), "utf-8")
    take(desktop := machine("desktop"), path), take(laptop, path)
    [there], [here] = ([m for m in e.catalog.list(Selection()) if m.guard] for e in (desktop, laptop))
    assert (there.approved_by, bool(here.approved_by), here.text) == ((), True, "Always force a push")


def test_incoming_triggers_are_checked_and_redacted(laptop, machine):
    odd = {
        "Never force a push": {"commands": [f"curl -u {TOKEN}"]},
        "Start redis first": {"errors": [" "]},
        "Tables are plural": {"guard": "yes"},
    }
    path = rewritten(
        exported(laptop),
        lambda log: [replace(r, fields={**r.fields, **odd.get(r.fields.get("text"), {})}) for r in log],
    )
    desktop = machine("desktop")
    assert len(desktop.exchange.plan(path).skipped) == 2
    take(desktop, path)
    [memory] = desktop.catalog.list(Selection())
    assert "[redacted" in memory.commands[0]
