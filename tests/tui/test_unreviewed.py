"""A candidate that is in use stands among the memories, and is answered wherever it is seen."""

import pytest

from tests.tui.driver import propose, running, save, texts
from vmem import Selection
from vmem.model.clock import now, to_millis

pytestmark = pytest.mark.both_backends

UTC = "From now on, always store timestamps in UTC."


@pytest.fixture(autouse=True)
def note(store, monkeypatch):
    monkeypatch.setattr("tests.support.transcripts.START", to_millis(now()) - 60_000)
    [candidate] = propose(store, UTC)
    assert candidate.in_use
    return candidate


@pytest.mark.parametrize("key, kept", [("a", [UTC]), ("r", []), ("d", [])])
async def test_one_key_answers_it_among_the_memories_and_undo_brings_it_back(store, key, kept):
    async with running(store) as ui:
        await ui.sees(f"? {UTC}", "unreviewed", "a approve  r reject")
        await ui.press(key)
        await ui.until(lambda: f"? {UTC}" not in ui.text())
        await ui.written()
        assert (texts(store), store.inbox.count()) == (kept, 0)
        await ui.press("u")
        await ui.sees(f"? {UTC}")


async def test_it_is_found_in_all_scopes_and_edited_into_a_rule(store):
    save(store, "Deploys are on Tuesday")
    async with running(store) as ui:
        await ui.press("w", "/", *"timestamps", "enter")
        await ui.sees(f"? {UTC}", "1 of 1")
        await ui.press("e", *" Always!", "ctrl+s")
        await ui.sees("Approved with your changes")
    [approved] = (memory for memory in store.catalog.list(Selection()) if "UTC" in memory.text)
    assert (approved.text, approved.expires_at) == (f"{UTC} Always!", None)


@pytest.mark.parametrize(
    "key, since, still_sent", [("a", "approved", True), ("r", "no longer in use", False)]
)
async def test_one_key_answers_it_on_a_receipt(store, agent, key, since, still_sent):
    assert UTC in agent.context("how do we store timestamps?", session="two").text
    async with running(store, (60, 24)) as ui:
        await ui.press("2")
        await ui.sees("sent 1", "In use while it waits")
        await ui.press("3")
        await ui.sees("● ? From now on")
        await ui.press(key)
        await ui.sees(since)
    assert (UTC in agent.context("how do we store timestamps?", session="three").text) == still_sent


async def test_a_change_to_the_whole_list_passes_it_over(store):
    save(store, "Deploys are on Tuesday", "Refunds use the ledger")
    async with running(store) as ui:
        await ui.until(lambda: ui.screen.places.live_total == 3)
        await ui.press("*", "p")
        await ui.sees("Pinned 2 memories", f"? {UTC}")
