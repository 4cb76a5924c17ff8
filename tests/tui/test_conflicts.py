from datetime import timedelta

import pytest

from tests.tui.driver import running, texts
from vmem.model.clock import as_of, now

pytestmark = pytest.mark.both_backends

OLD, NEW = "The API listens on port 8080", "The API listens on port 9090"


@pytest.fixture(autouse=True)
def disagreement(store):
    with as_of(now() - timedelta(days=1)):
        store.remember(OLD)
    assert store.remember(NEW).conflicts


@pytest.mark.parametrize(
    "key, kept", [("<", [NEW]), ("a", [NEW]), ("》", [OLD]), ("=", [NEW, OLD]), ("r", [NEW, OLD])]
)
async def test_one_key_decides_and_undo_reopens(store, key, kept):
    async with running(store) as ui:
        await ui.sees("Inbox(1)", f"! {NEW}", f"! {OLD}")
        await ui.press("2", key)
        await ui.sees("Kept", "Nothing to review")
        assert texts(store) == kept
        await ui.press("u")
        await ui.sees("Inbox(1)", "These disagree")
    assert texts(store) == [NEW, OLD]


async def test_a_merged_text_takes_the_place_of_both(store):
    async with running(store) as ui:
        await ui.press("2", "e", *" now", "ctrl+s")
        await ui.sees("Merged them into one")
    assert texts(store) == [f"{NEW} now"]


@pytest.mark.parametrize("size, beside", [((60, 20), False), ((80, 24), True)])
async def test_the_sides_are_stacked_when_narrow(store, size, beside):
    async with running(store, size) as ui:
        await ui.press("2")
        await ui.sees("< Newer", "> Older", NEW, OLD)
        assert (ui.row_of("< Newer") == ui.row_of("> Older")) == beside


async def test_a_long_queue_leaves_room_for_both_sides_on_the_smallest_screen(store):
    rule = "Every {} that moves money takes an idempotency header, which is then kept for {} hours"
    for verb in ("upload", "login", "refund"):
        store.remember_many([f"The {verb} timeout is {seconds} seconds" for seconds in (5, 9)])
    store.remember_many([rule.format("request", hours) for hours in (24, 48)])
    async with running(store, (60, 20)) as ui:
        await ui.press("2")
        await ui.sees("1 of 5", "for 48 hours", "for 24 hours")
