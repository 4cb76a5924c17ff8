import threading
from datetime import timedelta

import pytest

from tests.tui.driver import running, save, texts
from vmem.model.clock import as_of, now
from vmem_tui.keys import TABS
from vmem_tui.language import tr
from vmem_tui.widgets.virtual_list import REACH


async def test_an_empty_store_says_what_to_do(store):
    async with running(store, (60, 20)) as ui:
        await ui.sees("No memories in shop yet", "n writes the first one", "vmem-tui --demo", "? help")


@pytest.mark.parametrize("query, wanted", [("ledg", "Refunds use the ledger"), ("部署", "部署前先执行迁移")])
async def test_a_search_typed_at_once_finds_and_explains(store, query, wanted):
    save(store, "Money is in cents", "Refunds use the ledger", "部署前先执行迁移")
    async with running(store) as ui:
        await ui.press("／", *query, "enter")
        await ui.sees(wanted, "Words in common", "1 of 1")
        await ui.press("escape")
        await ui.sees("Money is in cents", "of 3")
        assert ui.screen.memory().text == wanted
    assert len(texts(store)) == 3


async def test_a_pasted_id_finds_its_memory_in_any_scope(store):
    save(store, "here")
    elsewhere = store.remember("in another project", "mobile").memory
    async with running(store) as ui:
        await ui.press("/")
        await ui.paste(elsewhere.short_id)
        await ui.sees("in another project", "That is its id")


async def test_another_process_writes_without_moving_the_cursor(store, agent):
    save(store, *(f"note {number:03}" for number in range(60)))
    async with running(store) as ui:
        await ui.press(*"jjj")
        await ui.sees("4 of 60")
        row = ui.row_of("note 003")
        save(agent, *(f"news {number}" for number in range(2 * REACH)))
        await ui.sees(f"↑ {2 * REACH} new", f"of {60 + 2 * REACH}")
        assert (ui.screen.memory().text, ui.row_of("note 003")) == ("note 003", row)
        await ui.press("g")
        await ui.sees("news 0", "opencode, by an agent")


async def test_a_long_list_is_read_a_page_at_a_time(store, monkeypatch):
    save(store, *(f"note {number:04}" for number in range(1000)))
    limits, read = [], store.catalog.list
    monkeypatch.setattr(store.catalog, "list", lambda *given: limits.extend(given[3:]) or read(*given))
    async with running(store) as ui:
        await ui.press("G", "k", "d")
        await ui.written()
    assert texts(store, "forgotten") == ["note 0998"]
    assert set(limits) == {2 * REACH}


async def test_filters_and_sorting(store, agent):
    save(store, "banana", "apple")
    with as_of(now() + timedelta(seconds=1)):
        store.visits.record()
    with as_of(now() + timedelta(seconds=2)):
        agent.remember("cherry")
    async with running(store) as ui:
        for words, label in (("new since", "new"), ("opencode", "from opencode")):
            await ui.press("f", *words, "enter")
            await ui.sees(f"shop · {label}", "cherry", "1 of 1")
            await ui.press("escape")
        await ui.press("s", "G", "enter")
        assert ui.screen.memory().text == "apple"


async def test_a_memory_that_expires_leaves_the_list_and_can_be_restored(store):
    store.remember("short-lived", ttl=timedelta(seconds=2))
    async with running(store) as ui:
        await ui.sees("Expired", "No memories in shop yet")
        await ui.press("S", "G", "enter", "R")
        await ui.written()
    assert texts(store) == ["short-lived"]


async def test_the_tree_is_reachable_at_60_columns(store):
    store.remember("about refunds", topic="billing/refunds")
    store.remember("about deploys", topic="deploy")
    async with running(store, (60, 20)) as ui:
        await ui.press("S")
        await ui.sees("All scopes", "billing")
        await ui.press("j", "l", "j", "enter")
        await ui.sees("shop › billing/refunds", "1 of 1")
        await ui.until(lambda: "All scopes" not in ui.text())


async def test_the_mouse_picks_rows_and_tabs(store):
    save(store, "first", "second")
    async with running(store) as ui:
        await ui.sees("second")
        await ui.pilot.click(offset=(40, ui.row_of("second")))
        await ui.sees("2 of 2")
        await ui.pilot.click(offset=(ui.lines()[(row := ui.row_of("Health"))].index("Health"), row))
        await ui.sees("✓ Database", "Worth", "No session asked")


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_every_tab_is_named_at_60_columns(store, monkeypatch, language):
    monkeypatch.setenv("LANGUAGE", language)
    store.pauses.pause(["injection"], duration=timedelta(minutes=15))
    async with running(store, (60, 20)) as ui:
        await ui.sees("‖", "15")
        assert all(f"{number} {tr(tab.title)}" in ui.lines()[0] for number, tab in enumerate(TABS, 1))


async def test_a_slow_search_shows_that_it_is_at_work(store, monkeypatch):
    save(store, "Refunds use the ledger")
    search, go_on = store.searcher.as_you_type, threading.Event()
    monkeypatch.setattr(store.searcher, "as_you_type", lambda *given: go_on.wait(60) and search(*given))
    async with running(store) as ui:
        await ui.press("/", *"ledger")
        await ui.sees("searching…")
        go_on.set()
        await ui.sees("Words in common", "1 of 1")
