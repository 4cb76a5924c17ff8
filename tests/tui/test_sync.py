from pathlib import Path

import pytest

from tests.support.embedders import WordEmbedder
from tests.support.sync import exported, send
from tests.tui.driver import running, save, texts
from vmem import Edit, Engine

pytestmark = pytest.mark.both_backends


@pytest.fixture
def laptop(store, tmp_path):
    """It shares two memories with the store, and both have edited the first."""
    overrides = ["backend=sqlite", "scope=shop", "sync.machine=laptop"]
    with Engine.open(tmp_path / "laptop", overrides=overrides, embedder=WordEmbedder()) as other:
        conflicting, _ = save(store, "Deploy on Tuesdays", "Doomed")
        send(store, other)
        store.editor.edit(conflicting.id, Edit(text="Said here"))
        other.editor.edit(conflicting.id, Edit(text="Said there"))
        yield other


async def test_an_import_is_decided_trimmed_applied_and_undone(store, laptop):
    laptop.remember_many(["Otters swim", "Unwanted"])
    async with running(store, review=str(exported(laptop))) as ui:
        await ui.sees("+2 ⇄1", "< Here", "> Incoming ✓")
        await ui.press("<", "j", "r")
        await ui.sees("left out")
        assert sorted(texts(store)) == ["Doomed", "Said here"]
        await ui.press("a")
        await ui.sees("Imported 2 memories")
        assert (sorted(texts(store)), store.conflicts.count()) == (["Doomed", "Otters swim", "Said here"], 0)
        await ui.press("u")
        await ui.until(lambda: len(texts(store)) == 2)


async def test_leaving_changes_nothing_and_purges_are_confirmed_apart(store, laptop):
    laptop.eraser.purge([laptop.recall("Doomed")[0].memory.id])
    path, before = str(exported(laptop)), texts(store)
    async with running(store) as ui:
        for leave in (True, False):
            await ui.press("5", "i")
            await ui.paste(path)
            await ui.press("enter")
            await ui.sees("✗ Doomed")
            await ui.press("*", "=", "a")
            await ui.sees("cannot be undone", "Doomed")
            await ui.press(*(["n", "escape", "y"] if leave else ["y"]))
            await ui.sees("Sync folder")
            assert (texts(store) == before) == leave
    assert sorted(texts(store)) == ["Said here", "Said there"]


async def test_export_and_folder_sync(store, laptop, tmp_path):
    laptop.folder_sync.set_up(tmp_path / "carried"), laptop.folder_sync.run()
    async with running(store) as ui:
        await ui.press("5", "o", "enter", "enter")
        await ui.sees("Exported 2 memories")
        await ui.press("n", "enter", "ctrl+u", *"../carr", "tab", "enter")
        await ui.sees("Last contact", "laptop", "Inbox(1)")
    assert len(list(Path.home().glob("vmem-*.memdb"))) == 1


async def test_another_tools_project_is_mapped_to_a_scope(store):
    Path("AGENTS.md").write_text("Otters swim")
    async with running(store, review="AGENTS.md") as ui:
        await ui.sees("Otters swim")
        await ui.press("m", "enter", *"pond", "enter")
        await ui.sees("pond")
        await ui.until(lambda: not ui.app.workbench.job)
        await ui.press("a")
        await ui.sees("Imported 1 memory")
    assert store.recall("otters", "pond")


@pytest.mark.sqlite_only
async def test_one_of_several_sync_folders_is_stopped(store, tmp_path):
    for name in ("own", "team"):
        store.folder_sync.set_up(tmp_path / name)
    async with running(store, (160, 45)) as ui:
        await ui.press("5")
        await ui.sees(str(tmp_path / "own"), str(tmp_path / "team"))
        await ui.press("d", "enter", "y")
        await ui.sees("Stopped syncing")
    assert len(store.folder_sync.states()) == 1
