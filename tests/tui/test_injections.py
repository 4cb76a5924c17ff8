from datetime import timedelta

import pytest

from tests.tui.driver import running, save, texts
from vmem.model.clock import now
from vmem.model.corrections import with_trigger
from vmem.model.injection import Receipt, ReceiptLine

NOTE = "Refunds go through the ledger"


@pytest.fixture(autouse=True)
def no_first_block(monkeypatch):
    monkeypatch.setenv("VMEM_INJECTION_START_TOKENS", "0")


async def test_a_receipt_appears_live_and_one_key_deals_with_the_offender(store, agent):
    [memory, _] = save(store, NOTE, "Deploys happen on Tuesday")
    async with running(store, (60, 20)) as ui:
        await ui.press("3")
        await ui.sees("No sessions")
        agent.context("do refunds go through the ledger?")
        await ui.sees("do refunds go", "1 in", "● Refunds", "tokens")
        await ui.press("enter")
        await ui.sees("Words in common: refunds")
        assert "by keyword" not in ui.text()
        await ui.press("#")
        await ui.sees("no. 1 by keyword")
        await ui.press("x", "d")
        await ui.written()
        await ui.sees("forgotten")
    assert texts(store, "forgotten") == [NOTE]
    assert store.catalog.get(memory.id).unhelpful


async def test_the_view_follows_a_session_until_the_cursor_leaves_the_newest(store, agent):
    store.remember(NOTE, files=["shop/ledger.py"])
    store.remember("Freeze the clock", errors=["Timeout at midnight"])
    async with running(store, (160, 45)) as ui:
        await ui.press("3")
        read = agent.context_for(["shop/ledger.py"], session="one")
        await ui.sees("Following", "read shop/ledger.py", "It is tied to the file shop/ledger.py")
        await ui.sees("Exactly this was sent", read.text.splitlines()[0][:40])
        failed = agent.context_for(command="pytest", output="Timeout at midnight", failed=True, session="one")
        total = read.receipt.tokens + failed.receipt.tokens
        await ui.sees("failed pytest", "The output held")
        await ui.press("k")
        agent.context("now the invoices", session="two")
        await ui.until(lambda: ui.app.workbench.watcher.state.sequence == store.sequence())
        await ui.press("#")
        await ui.sees("It is tied to the file")
        assert "Following" not in ui.text()
        await ui.press("escape")
        await ui.sees("now the invoices", "2 in this session", f"{total} tok")


async def test_a_receipt_of_the_released_version_still_shows(store):
    [memory] = save(store, NOTE)
    line = ReceiptLine(memory.id, memory.version, "keyword 1st (ledger)", "strong", 9, "relevant")
    store.receipts.add(
        Receipt("r", now(), memory.scope_id, "shop", "s", "cli", "the ledger?", 9, 600, (line,))
    )
    async with running(store, (160, 45)) as ui:
        await ui.press("3")
        await ui.sees("the ledger?", "keyword 1st (ledger)", NOTE)


@pytest.mark.parametrize(
    "choice, again",
    [
        ("With the command make deploy", {"command": "make deploy ENV=test"}),
        ("With the file shop/tax.py", {"files": ["shop/tax.py"]}),
        ("With any file in shop", {"files": ["shop/other.py"]}),
    ],
)
async def test_should_have_gone_in_adds_the_trigger_that_sends_it_next_time(store, agent, choice, again):
    save(store, NOTE)
    store.remember("Taxes are rounded", files=["shop/tax.py"])
    store.remember("Deploy by daylight", commands=["make"])
    agent.context_for(["shop/tax.py"], session="one")
    agent.context_for(command="cd api && make deploy", session="one")
    async with running(store, (60, 20)) as ui:
        await ui.press("3", "+", *"refunds", "enter")
        await ui.sees(choice)
        await ui.press(*"j" * (ui.row_of(choice) - ui.row_of("Send “") - 1), "enter")
        await ui.written()
        assert NOTE in agent.context_for(**again, session="two").text
        await ui.press("u")
        await ui.written()
    assert NOTE not in agent.context_for(**again, session="three").text


async def test_should_have_gone_in_can_mean_this_prompt_or_always(store, agent):
    [memory] = save(store, NOTE)
    agent.context("a customer wants their money back", session="one")
    async with running(store) as ui:
        await ui.press("3", "+", "enter", "enter")
        await ui.written()
        assert NOTE in agent.context("a customer wants their money back", session="two").text
        await ui.press("+", "enter", "enter")
        await ui.sees("Always, as a standing rule  ·")
    assert store.triggers.describe(store.catalog.get(memory.id)).start == "standing"


@pytest.mark.parametrize(
    "triggers, unwanted, wanted",
    [
        ({"files": ["shop/**"]}, {"files": ["shop/tests/a.py"]}, {"files": ["shop/a.py"]}),
        ({"commands": ["git"]}, {"command": "git status -s"}, {"command": "git push"}),
        ({"files": ["a.py", "b.py"]}, {"files": ["a.py"]}, {"files": ["b.py"]}),
    ],
)
async def test_not_here_narrows_a_trigger_and_keeps_the_rest(store, agent, triggers, unwanted, wanted):
    store.remember(NOTE, **triggers)
    assert NOTE in agent.context_for(**unwanted, session="one").text
    async with running(store, (60, 20)) as ui:
        await ui.press("3", "-", "enter")
        await ui.written()
    assert NOTE not in agent.context_for(**unwanted, session="two").text
    assert NOTE in agent.context_for(**wanted, session="two").text


def test_a_new_trigger_is_saved_without_the_guesses(store):
    memory = store.remember("Run `make docs` after changing a flag").memory
    store.editor.edit(memory.id, with_trigger(memory, "files", "flags.py"))
    assert store.catalog.get(memory.id).trigger_items == ["flags.py"]
    assert store.context_for(["flags.py"]).text


def test_a_new_trigger_lifts_the_exclusion_that_covers_it(store):
    memory = store.remember(NOTE, files=["shop/**", "!shop/tests", "!shop/old"]).memory
    store.editor.edit(memory.id, with_trigger(memory, "files", "shop/tests/a.py"))
    assert store.context_for(["shop/tests/a.py"]).text
    assert not store.context_for(["shop/old/a.py"]).text


async def test_a_preview_leaves_no_receipt(store):
    save(store, NOTE)
    async with running(store) as ui:
        await ui.press("3", ":", *"refunds through the ledger", "enter")
        await ui.sees("Preview", f"● {NOTE}")
        await ui.press("escape")
        await ui.sees("No sessions")
    assert store.receipts.count() == 0


async def test_pausing_is_shown_and_obeyed(store, agent):
    save(store, NOTE)
    async with running(store, (60, 20)) as ui:
        await ui.press("P")
        await ui.until(lambda: "‖" in ui.lines()[0])
        await ui.sees("paused everywhere")
        assert agent.context(NOTE).text == ""
        await ui.press("P")
        await ui.until(lambda: "●" in ui.lines()[0] and "paused everywhere" not in ui.text())
        await ui.press("T", "j", "enter", "j", "enter")
        await ui.sees("injection paused here 15m")
    assert [(pause.activity, pause.label) for pause in store.pauses.all()] == [("injection", "shop")]


async def test_a_timed_pause_lapses_on_screen_without_a_write(store):
    async with running(store, (120, 30)) as ui:
        store.pauses.pause(duration=timedelta(seconds=3))
        await ui.sees("paused everywhere")
        await ui.sees("● injecting")


async def test_a_failure_that_was_sent_nothing_is_taught_and_only_that_trigger_is_saved(store, agent):
    [memory] = save(store, "Start the broker with `make services` first")
    failure = {"command": "pytest -x", "output": "OSError: AMQP handshake refused", "failed": True}
    agent.context("why do the tests hang?", session="one")
    assert not agent.context_for(**failure, session="one").text
    async with running(store, (60, 24)) as ui:
        await ui.press("3")
        await ui.sees("failed pytest -x")
        await ui.press("G", "+", "enter")
        await ui.sees("With the error")
        await ui.press("enter")
        await ui.written()
    taught = store.catalog.get(memory.id)
    assert (len(taught.errors), taught.commands) == (1, ())
    assert memory.text in agent.context_for(**failure, session="two").text
