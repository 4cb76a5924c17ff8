from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tui.driver import running, save
from vmem import Engine
from vmem.model.query import Selection
from vmem.model.revision import Caller
from vmem_tui.dialogs.form import SEPARATORS, join_items, split_items

NOTE = "Never force a push"


@pytest.fixture(autouse=True)
def checkout():
    for name in ("shop/money.py", "shop/ledger.py", "web/app.ts"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()


@settings(derandomize=True, database=None, max_examples=200, deadline=None)
@given(
    st.sampled_from(sorted(SEPARATORS)),
    st.lists(st.text('a ,;，"{}', max_size=6).map(str.strip).filter(bool)),
)
def test_a_typed_list_reads_back_as_it_was_stored(field, items):
    assert split_items(field, join_items(field, items)) == items


async def test_triggers_are_completed_counted_saved_and_put_in_words(store):
    [memory] = save(store, NOTE)
    async with running(store, (60, 20)) as ui:
        await ui.press("t", *"*.{py,ts}, nowhere")
        await ui.sees("nowhere matches no file", "*.{py,ts} 3 files")
        await ui.press(*["backspace"] * 7, *"shop/m")
        await ui.sees("shop/money.py")
        await ui.press("right", "tab", *"git push", "tab", *'"a; b"', "tab", "tab", "enter", "down", "enter")
        await ui.press("ctrl+s", "enter")
        await ui.sees("on reading or editing *.{py,ts}, shop/money.py", "on running git push", "refuses its")
    saved = store.catalog.get(memory.id)
    assert (saved.files, saved.errors, saved.guard) == (("*.{py,ts}", "shop/money.py"), ("a; b",), True)
    assert NOTE in store.injection.guard("git push", session="s").text


async def test_a_bad_glob_comes_back_with_the_reason(store):
    save(store, NOTE)
    async with running(store) as ui:
        await ui.press("t", *"src/[a", "ctrl+s")
        await ui.sees("brackets", "src/[a", NOTE)


async def test_one_key_makes_an_agents_note_the_persons_rule(store, agent):
    memory = agent.remember(NOTE, kind="preference").memory
    async with running(store) as ui:
        await ui.sees("at the start of every session", "reference material  a makes it your rule")
        await ui.press("a")
        await ui.sees("Approved", "your rule")
        await ui.until(lambda: "reference material" not in ui.text())
        await ui.press("u")
        await ui.sees("reference material")
    assert not store.catalog.get(memory.id).approved_by


async def test_a_guard_from_elsewhere_acts_once_it_is_confirmed(store, tmp_path):
    overrides = ["backend=sqlite", "scope=shop", "author=colleague"]
    with Engine.open(tmp_path / "other", overrides=overrides, caller=Caller("person")) as other:
        other.remember(NOTE, commands=["git push"], guard=True)
        other.exchange.export(tmp_path / "theirs.json")
    store.exchange.apply(store.exchange.plan(tmp_path / "theirs.json"))
    async with running(store) as ui:
        await ui.sees("not in force  a confirms it")
        await ui.press("a")
        await ui.sees("Confirm this guard?", "git push")
        assert not store.injection.guard("git push", session="s").text
        await ui.press("y")
        await ui.sees("refuses its commands once a session")
    assert store.injection.guard("git push", session="s").text


async def test_a_selection_gets_tags_a_kind_and_triggers_each_undone_whole(store):
    save(store, "one", "two", "three")

    def held(field):
        return [getattr(memory, field) for memory in store.catalog.list(Selection(), "text")]

    async with running(store, (60, 20)) as ui:
        await ui.press("v", "j", "e", "enter", *"a, b", "enter")
        await ui.press("*", "e", "j", "enter", "b", "enter")
        await ui.press("*", "e", "j", "j", "enter", "enter")
        await ui.press("*", "t", "enter", *"sh", "tab")
        await ui.sees("shop/ledger.py", "2 files")
        await ui.press("enter")
        await ui.written()
        assert (held("tags"), held("kind")) == ([("a",), (), ("a",)], ["preference"] * 3)
        assert held("files") == [("shop",)] * 3
        await ui.press("u")
        await ui.written()
    assert held("files") == [()] * 3


async def test_a_topic_is_renamed_and_a_source_is_a_filter(store):
    store.remember("about refunds", topic="billing/refunds", source="api/AGENTS.md")
    store.remember("about deploys", topic="deploy")
    async with running(store) as ui:
        await ui.press("f", *"agents.md", "enter")
        await ui.sees("shop · api/AGENTS.md", "1 of 1")
        await ui.press("S", "j", "e", *"money", "enter")
        await ui.sees("Renamed billing to money")
    assert sorted(memory.topic for memory in store.catalog.list(Selection())) == ["deploy", "money/refunds"]
