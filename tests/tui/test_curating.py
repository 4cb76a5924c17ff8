import sqlite3
import threading
import time
from contextlib import closing

import pytest

from tests.tui.driver import running, save, texts
from vmem.model.memory import Edit

pytestmark = pytest.mark.both_backends


async def test_fast_keys_forget_one_memory_each_and_undo_brings_the_last_back(store):
    save(store, "one", "two", "three", "four")
    async with running(store) as ui:
        await ui.press(*"ddd")
        await ui.sees("Forgot “three”", "u undoes")
        assert texts(store) == ["four"]
        await ui.press("u")
        await ui.sees("Undone: forgot 1 memory", "1 of 2")
        assert ui.screen.memory().text == "three"


@pytest.mark.sqlite_only
async def test_a_locked_store_still_browses_and_quitting_keeps_the_writes(store, home, monkeypatch):
    monkeypatch.setattr("vmem_tui.runtime.calls._WRITE_PATIENCE", 0.1)
    save(store, "one", "two", "three")
    with closing(sqlite3.connect(home / "vmem.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        async with running(store) as ui:
            await ui.press(*"dd")
            await ui.sees("Saving…", "1 of 1")
            ui.app.exit()
            other.rollback()
    assert texts(store) == ["three"]


async def test_a_bulk_action_is_undone_whole(store):
    save(store, "one", "two", "three")
    async with running(store) as ui:
        await ui.press(" ", " ", "m", *"billing", "enter")
        await ui.sees("Moved 2 memories to billing")
        await ui.press("*", "d")
        await ui.sees("Forgot 3 memories")
        await ui.press("u")
        await ui.written()
    assert store.scopes.summaries()[1].topics == {"": 1, "billing": 2}


async def test_pin_toggles_and_copy_reaches_both_clipboards(store, clipboard):
    [memory] = save(store, "one")
    async with running(store) as ui:
        await ui.press(*"pppy")
        await ui.written()
        await ui.until(lambda: ui.app.clipboard == "one")
        await ui.sees("★ one")
    assert store.catalog.get(memory.id).pinned
    assert clipboard == ["one"]


async def test_forgotten_memories_are_searched_restored_and_purged_only_on_a_yes(store):
    store.editor.forget([memory.id for memory in save(store, "alpha", "beta")])
    async with running(store) as ui:
        await ui.press("F", "/", *"bet", "enter", "R", "escape", "D", "enter")
        await ui.sees("Purge 1 memory?", "alpha")
        await ui.press("n")
        await ui.written()
        assert (texts(store), texts(store, "forgotten")) == (["beta"], ["alpha"])
        await ui.press("D", "y")
        await ui.sees("Purged 1 memory")
    assert texts(store, "forgotten") == []


async def test_an_agents_change_is_undone_by_its_own_key_or_from_the_history(store, agent):
    [memory] = save(agent, "use npm")
    agent.editor.edit(memory.id, Edit(text="use yarn"))
    async with running(store) as ui:
        await ui.press("U")
        await ui.sees("Undone: an agent edited")
        assert texts(store) == ["use npm"]
        await ui.press("H", "j", "R")
        await ui.sees("Reverted")
        assert texts(store) == ["use yarn"]
        await ui.press("H", "u")
        await ui.written()
    assert texts(store) == ["use npm"]


async def test_scopes_are_renamed_merged_and_purged_from_the_tree(store):
    save(store, "mine")
    store.remember("theirs", "web")
    async with running(store) as ui:
        await ui.sees("web")
        await ui.press("S", "j", "e", *"www", "enter")
        await ui.sees("Renamed web to www", "─ www")
        await ui.press("m", "enter")
        await ui.sees("Merged www into shop", "of 2")
        await ui.press("D")
        await ui.sees("This erases 2 memories")
        await ui.press("y")
        await ui.sees("Purged 2 memories")
    assert texts(store) == []


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda other: other.scopes.merge("web", "shop"),
        lambda other: other.scopes.merge("shop", "web"),
        lambda other: other.remember("late", "web"),
    ],
    ids=["merged away", "merged into", "saved to"],
)
async def test_a_purge_erases_no_more_than_it_asked_about(store, meanwhile):
    save(store, "mine")
    store.remember("theirs", "web")
    async with running(store) as ui:
        await ui.press("S", "j", "D")
        await ui.sees("Purge the whole of web?", "This erases 1 memory")
        meanwhile(store)
        await ui.press("y")
        await ui.sees("nothing was purged")
    assert {"mine", "theirs"} <= set(texts(store))


async def test_fast_keys_in_the_tree_wait_for_the_change_before_them(store, monkeypatch):
    save(store, "mine")
    store.remember("theirs", "web")
    summaries = store.scopes.summaries
    monkeypatch.setattr(store.scopes, "summaries", lambda: time.sleep(0.3) or summaries())
    async with running(store) as ui:
        await ui.press("S", "j", "e", *"www", "enter", "m")
        await ui.sees("Merge www into")
        await ui.press("enter", "D", "y")
        await ui.sees("Purged 2 memories")
    assert texts(store) == []


async def test_moving_in_the_tree_does_not_wait_for_the_list(store, monkeypatch):
    save(store, "mine")
    store.remember("theirs", "web")
    async with running(store) as ui:
        await ui.sees("web")
        listing, may_list = store.catalog.list, threading.Event()
        monkeypatch.setattr(store.catalog, "list", lambda *a, **k: may_list.wait(60) and listing(*a, **k))
        await ui.press("S", "j", "j")
        await ui.sees("╭─ Forgotten")
        assert ui.app.workbench.calls.holding_keys()
        may_list.set()


async def test_toasts_that_replace_each_other_leave_no_widgets_behind(store):
    save(store, "one")
    async with running(store) as ui:
        await ui.press("p")
        await ui.sees("Pinned")
        widgets = len(ui.screen.query("*"))
        await ui.press(*"ppppd")
        await ui.sees("Forgot")
        await ui.until(lambda: len(ui.screen.query("*")) == widgets)


@pytest.mark.sqlite_only
async def test_a_range_follows_the_cursor_both_ways_and_past_the_rows_in_hand(store):
    save(store, *(f"note {number:03}" for number in range(400)))
    async with running(store) as ui:
        await ui.press(" ", "j", "v", "j", "j", "k")
        await ui.sees("range · 3 selected")
        await ui.press("G", "k", "v", "g")
        await ui.sees("─ 398 selected")
        await ui.press("d")
        await ui.written()
    assert texts(store) == ["note 001", "note 399"]
