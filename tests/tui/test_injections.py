from datetime import timedelta

from tests.tui.driver import running, save, texts

NOTE = "Refunds go through the ledger"


async def test_a_receipt_appears_live_and_one_key_deals_with_the_offender(store, agent):
    [memory, _] = save(store, NOTE, "Deploys happen on Tuesday")
    async with running(store, (60, 20)) as ui:
        await ui.press("5")
        await ui.sees("No prompts yet")
        agent.context("do refunds go through the ledger?")
        await ui.sees("do refunds go", "1 in", "● Refunds", "tokens")
        await ui.press("enter")
        await ui.sees("Why: keyword")
        await ui.press("x", "d")
        await ui.written()
        await ui.sees("forgotten")
    assert texts(store, "forgotten") == [NOTE]
    assert store.catalog.get(memory.id).unhelpful


async def test_a_preview_leaves_no_receipt(store):
    save(store, NOTE)
    async with running(store) as ui:
        await ui.press("5", "/", *"refunds through the ledger", "enter")
        await ui.sees("Preview", f"● {NOTE}")
        await ui.press("escape")
        await ui.sees("No prompts yet")
    assert store.receipts.count() == 0


async def test_pausing_is_shown_and_obeyed(store, agent):
    save(store, NOTE)
    async with running(store, (60, 20)) as ui:
        await ui.press("P")
        await ui.until(lambda: "paused" in ui.lines()[0])
        assert agent.context(NOTE).text == ""
        await ui.press("P")
        await ui.sees("● injecting")
        await ui.press("T", "j", "enter", "j", "enter")
        await ui.sees("injection paused here 15m")
    assert [(pause.activity, pause.label) for pause in store.pauses.all()] == [("injection", "shop")]


async def test_a_timed_pause_lapses_on_screen_without_a_write(store):
    async with running(store, (120, 30)) as ui:
        store.pauses.pause(duration=timedelta(seconds=3))
        await ui.sees("paused everywhere")
        await ui.sees("● injecting")
