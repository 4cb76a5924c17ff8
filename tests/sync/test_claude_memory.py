"""Claude Code's own memory folder, followed after a yes."""

import os
import re
import time
from pathlib import Path

import pytest

from tests.support.store import live_texts
from tests.support.sync import send, take
from vmem import Edit, Selection
from vmem.model.revision import Caller


@pytest.fixture
def projects(tmp_path):
    return tmp_path / "claude" / "projects"


def save(projects, name, text):
    path = projects / re.sub("[^A-Za-z0-9]", "-", str(Path.cwd())) / "memory" / f"{name}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"---\nname: {name}\ntype: feedback\n---\n{text}\n", "utf-8")
    return path


def test_it_is_imported_after_a_yes_and_again_whenever_it_changes(engine, projects):
    save(projects, "money", "Amounts are whole cents"), (tests := save(projects, "tests", "Run pytest"))
    engine.maintenance.run()
    assert (engine.claude_memory.is_followed(), live_texts(engine)) == (False, [])
    assert engine.claude_memory.follow(projects) == 2
    first = engine.catalog.list(Selection(), "text")[0]
    assert (first.written_by, first.approved_by, first.scope_id) == ("agent", (), engine.scopes.find().id)

    save(projects, "money", "Amounts are whole euro cents"), tests.unlink(), save(projects, "git", "Sign off")
    engine.maintenance.run()
    assert live_texts(engine) == ["Amounts are whole euro cents", "Sign off"]
    assert (engine.catalog.get(first.id).text, take(engine, projects).action) == (live_texts(engine)[0], None)

    engine.claude_memory.stop(), save(projects, "more", "Too late"), engine.maintenance.run()
    assert len(live_texts(engine)) == 2


def test_other_agents_get_the_notes_and_claude_code_does_not(engine, projects):
    save(projects, "money", "Amounts are whole cents")
    engine.claude_memory.follow(projects)
    sent = [engine.view(Caller("agent", host)).injection.start().text for host in ("codex", "claude-code")]
    assert ["whole cents" in text for text in sent] == [True, False]


def test_what_was_written_during_a_pause_stays_out(engine, projects):
    engine.claude_memory.follow(projects), engine.pauses.pause()
    os.utime(save(projects, "secret", "Quillmark is leaving"), (time.time(),) * 2)
    engine.maintenance.run()
    assert live_texts(engine) == []


def test_what_the_person_changed_forgot_or_purged_stays_so(engine, projects):
    texts = [
        "Approve the zebra plan",
        "Edit the walrus plan",
        "Forget the otter plan",
        "Purge the heron plan",
    ]
    for text in texts:
        save(projects, text.split()[0], text)
    engine.claude_memory.follow(projects)
    approved, edited, forgotten, purged = engine.catalog.ids(Selection(), "text")
    engine.editor.approve([approved]), engine.editor.edit(edited, Edit(text="Mine"))
    engine.editor.forget([forgotten]), engine.eraser.purge([purged])
    for text in texts:
        save(projects, text.split()[0], f"{text}." if "heron" in text else f"{text} today")
    engine.maintenance.run()
    assert live_texts(engine) == [texts[0], "Mine"]


def test_an_earlier_import_is_taken_over_and_another_machines_notes_are_left_alone(machine, projects):
    desk, laptop = machine("desk"), machine("laptop")
    path = save(projects, "money", "Use cents")
    take(desk, projects)
    assert desk.claude_memory.follow(projects) == 0
    send(desk, laptop), path.unlink(), save(projects, "git", "Sign off")
    laptop.claude_memory.follow(projects)
    assert live_texts(laptop) == ["Sign off", "Use cents"]
