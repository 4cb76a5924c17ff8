from tests.tui.driver import propose, running, texts

LEDGER = "The ledger rounds half to even."


async def test_a_message_is_found_read_in_context_and_made_a_memory(store):
    propose(store, "Why is the tax off by a cent?", LEDGER, "Now the invoices.")
    async with running(store, (60, 20)) as ui:
        await ui.press("3")
        await ui.sees("Why is the tax off", "6 messages")
        await ui.press("/", *"rounds", "enter")
        await ui.sees(LEDGER, "The agent: Noted.", "1 of 1")
        await ui.press("enter")
        await ui.sees("Session ", "3 of 6")
        await ui.press("escape")
        await ui.sees("1 of 1")
        await ui.press("n", "ctrl+s")
        await ui.sees("Saved in shop")
    assert texts(store) == [LEDGER]


async def test_a_session_is_purged_only_on_a_yes(store):
    propose(store, LEDGER)
    async with running(store) as ui:
        await ui.press("3", "D", "n")
        assert store.conversations.search("ledger", None)
        await ui.press("enter", "D", "y")
        await ui.sees("Purged 1 session", "No sessions")
    assert store.conversations.search("ledger", None) == []


async def test_the_inbox_shows_the_turns_around_a_quotation(store):
    propose(store, "Always store timestamps in UTC.")
    async with running(store, (160, 45)) as ui:
        await ui.press("2")
        await ui.sees("Evidence", "The agent: Noted.")


async def test_a_prompt_and_its_receipt_are_one_row_among_what_was_said(store, agent):
    store.remember(LEDGER, commands=["pytest"])
    agent.context("Why is the tax off by a cent?", session="s1")
    agent.context_for(command="pytest", output="Error: one cent off", failed=True, session="s1")
    propose(store, "Why is the tax off by a cent?")
    async with running(store) as ui:
        await ui.press("3")
        await ui.sees("Following", "of 3", "› Why is the tax off", "◆ Noted.", "failed pytest")


async def test_a_pointer_opens_the_earlier_session_at_what_matched(store, agent):
    decided = "Cap the webhook retries at 180 seconds, since the Zephyr gateway times out."
    propose(store, "Look at the invoices.", decided, "Now the tests.")
    block = agent.context("what cap did we give webhook retries to the Zephyr gateway?", session="two")
    assert "earlier session" in block.text
    async with running(store, (60, 24)) as ui:
        await ui.press("3")
        await ui.sees("Earlier session")
        await ui.press("enter")
        await ui.sees("enter open that session")
        await ui.press("enter")
        await ui.sees("Session · Look at the invoices", "3 of 6", "Cap the webhook")
