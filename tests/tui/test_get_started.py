import shutil
from pathlib import Path

import pytest

from tests.support.git import repository
from tests.support.transcripts import write_claude_transcript
from tests.tui.driver import running, texts
from vmem import Engine
from vmem.hosts import registry
from vmem.model.query import Selection

RULE = "Run the linter before every commit."


@pytest.fixture(autouse=True)
def only_git_on_the_path(tmp_path, monkeypatch):
    """Work in a repository, and hide this machine's own agents."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "git").symlink_to(shutil.which("git"))
    repository(Path.cwd())
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


def connected():
    return [agent.name for agent in registry.agents() if agent.installed]


async def test_an_empty_store_is_led_through_every_step_in_order(store):
    Path("AGENTS.md").write_text(f"# Rules\n\n- {RULE}\n")
    said = [("user", "Always store timestamps in UTC."), ("assistant", "Noted.")]
    write_claude_transcript(Path.home() / ".claude" / "projects" / "shop" / "s.jsonl", said)
    async with running(store, (60, 20)) as ui:
        await ui.sees("I gets you started")
        await ui.press("I", "enter")
        await ui.sees("Connect Claude Code", "~/.claude")
        assert connected() == []
        await ui.press("y")
        await ui.sees("✓ Connect Claude Code", "○ Lend Claude Code's model")
        await ui.press("enter", "n", "enter")
        await ui.sees(RULE, "A approves them as your rules")
        await ui.press("A", "a")
        await ui.sees("Get started")
        await ui.press("enter")
        await ui.sees("Read 1 session", "Inbox(1)")
    [rule] = store.catalog.list(Selection())
    assert (rule.text, rule.source, store.triggers.describe(rule).rule) == (RULE, "AGENTS.md", True)
    assert (connected(), store.consents.answer("claude-code")) == (["claude-code"], False)


async def test_an_agent_is_disconnected_from_the_same_list(store):
    (Path.home() / ".claude" / "projects").mkdir(parents=True)
    registry.install("claude-code")
    async with running(store) as ui:
        await ui.press("I", "g", "enter", "y")
        await ui.sees("○ Connect Claude Code")
    assert connected() == []


async def test_rule_files_are_reference_material_unless_accepted(store):
    Path("AGENTS.md").write_text(f"- {RULE}\n")
    async with running(store) as ui:
        await ui.press("5")
        await ui.sees("R reviews 1 rule file: AGENTS.md")
        await ui.press("R")
        await ui.sees("Reference material")
        await ui.press("a")
        await ui.sees("Imported 1 memory")
    assert not store.triggers.describe(store.catalog.list(Selection())[0]).rule


async def test_one_key_shares_a_note_and_takes_it_back(store):
    store.remember(RULE)
    async with running(store) as ui:
        await ui.press("o")
        await ui.sees("Wrote 1 memory into VMEM.md")
        assert RULE in Path("VMEM.md").read_text()
        await ui.press("o")
        await ui.sees("Took 1 memory out")
    assert not Path("VMEM.md").exists() or RULE not in Path("VMEM.md").read_text()
    assert texts(store) == [RULE]


async def test_a_folder_joins_another_projects_scope_only_on_a_yes(tmp_path):
    for name in ("theirs", "clone"):
        (tmp_path / name).mkdir()
    with Engine.open(folder=tmp_path / "theirs") as theirs:
        theirs.remember(RULE)
    (tmp_path / "clone" / ".vmem.jsonc").write_text('{"scope": "theirs"}')
    with Engine.open(folder=tmp_path / "clone") as engine:
        async with running(engine, (60, 20)) as ui:
            await ui.sees("This folder asks to join theirs", "No memories in clone")
            await ui.press("J", "y")
            await ui.sees("Joined theirs", RULE)
