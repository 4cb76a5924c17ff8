from datetime import timedelta
from pathlib import Path

from tests.tui.driver import running, texts
from vmem.model.clock import as_of, now


async def test_a_tidy_store_says_what_would_be_listed(store):
    async with running(store, (60, 20)) as ui:
        await ui.press("2")
        await ui.sees("Nothing to review", "need tidying")


async def test_one_key_applies_each_fix_and_undo_takes_it_back(store, agent):
    Path("kept.py").touch()
    with as_of(now() - timedelta(days=100)):
        store.remember("Old and unsent", commands=["make old"])
    moved = store.remember("About two files", files=["kept.py", "gone.py"]).memory
    agent.context_for(["kept.py"], session="s")
    async with running(store, (60, 20)) as ui:
        await ui.press("2")
        await ui.sees("gone.py", "a drop the pattern", "1 of 2")
        await ui.press("a")
        await ui.sees("a forget it", "1 of 1")
        await ui.press("a")
        await ui.sees("Nothing to review")
        await ui.written()
        assert (store.catalog.get(moved.id).files, texts(store)) == (("kept.py",), ["About two files"])
        await ui.press("u")
        await ui.sees("Old and unsent", "1 of 1")


async def test_a_memory_that_is_left_alone_stays_off_the_list_until_that_is_undone(store):
    Path("kept.py").touch()
    store.remember("About a file", files=["gone.py"])
    async with running(store, (60, 20)) as ui:
        await ui.press("2")
        await ui.sees("gone.py", "r leave it")
        await ui.press("r")
        await ui.sees("Nothing to review")
        await ui.written()
        assert (store.tidy.list(), texts(store)) == ([], ["About a file"])
        await ui.press("u")
        await ui.sees("gone.py", "1 of 1")
