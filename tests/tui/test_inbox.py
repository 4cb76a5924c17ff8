import threading
from pathlib import Path

import pytest

from tests.support.transcripts import write_claude_transcript
from tests.tui.driver import propose, running, save, texts
from vmem import Edit
from vmem.config.layers import load_config

pytestmark = pytest.mark.both_backends

UTC = "Always store timestamps in UTC."
EMAIL = "Never log customers' email addresses."
DOCS = "以后新增接口都要先写 OpenAPI 文档。"


async def test_one_key_approves_and_the_next_candidate_takes_the_cursor(store, agent):
    first, second, third = propose(store, UTC, EMAIL, DOCS)
    async with running(store, (60, 20)) as ui:
        await ui.sees("Inbox(3)")
        await ui.press("2")
        await ui.sees("Approving makes it your rule", "Evidence", "You")
        await ui.press("a", "r")
        await ui.sees("Inbox(1)", "Rejected")
        assert (texts(store), store.inbox.list()) == ([first.text], [third])
        await ui.press("u")
        await ui.sees("Inbox(2)")
        assert ui.screen.rows.current.id == second.id
    assert first.text in agent.context(first.text).text


async def test_a_bulk_answer_is_undone_whole(store):
    propose(store, UTC, EMAIL, DOCS)
    async with running(store) as ui:
        await ui.press("2", "*", "a")
        await ui.sees("Approved 3 candidates", "Nothing to review")
        await ui.press("u")
        await ui.sees("Inbox(3)")
    assert texts(store) == []


async def test_edit_and_approve_comes_back_when_the_text_is_refused(store):
    propose(store, UTC)
    async with running(store) as ui:
        await ui.press("2", "e", *["backspace"] * len(UTC), "ctrl+s")
        await ui.sees("The text is empty")
        await ui.press(*"UTC only", "ctrl+s")
        await ui.sees("Approved with your changes")
    assert texts(store) == ["UTC only"]


async def test_a_candidate_is_merged_into_its_nearest_memory(store):
    save(store, "Always store timestamps in UTC, in a column type of their own.", "Deploys are on Tuesday.")
    propose(store, UTC)
    async with running(store) as ui:
        await ui.press("2")
        await ui.sees("Nearest memories", "column type")
        assert "Deploys" not in ui.text()
        await ui.press("M", "enter", "ctrl+s")
        await ui.sees("Merged into", "Nothing to review")
    assert f"Always store timestamps in UTC, in a column type of their own.\n{UTC}" in texts(store)


async def test_rescoping_filtering_and_purging(store):
    propose(store, UTC)
    async with running(store) as ui:
        await ui.press("2", "m", *"mobile", "enter")
        await ui.sees("Moved 1 candidate to mobile", "w shows 1 in other scopes")
        await ui.press("w", "f", *"jjjjj", "enter")
        await ui.sees("Keeps coming up", "Nothing here matches")
        await ui.press("escape", "D", "y")
        await ui.sees("Purged 1 candidate")
    assert store.inbox.count() == 0


def past_sessions(tmp_path, *sayings):
    for number, said in enumerate(sayings):
        path = tmp_path / "home" / ".claude" / "projects" / "shop" / f"s{number}.jsonl"
        write_claude_transcript(path, [("user", said), ("assistant", "Noted.")], f"s{number}")


async def test_the_empty_screen_offers_past_sessions(store, tmp_path):
    past_sessions(tmp_path, UTC, EMAIL)
    async with running(store) as ui:
        await ui.sees("B reads this project's past sessions")
        await ui.press("B")
        await ui.sees("Read 2 sessions", "Inbox(2)", "2 reviews what waits in the Inbox (2)")


async def test_a_long_job_shows_progress_leaves_the_keys_free_and_is_cancelled(store, tmp_path, monkeypatch):
    past_sessions(tmp_path, UTC, EMAIL, DOCS)
    go_on, capture = threading.Event(), store.learner._capture_file
    monkeypatch.setattr(store.learner, "_capture_file", lambda *a, **k: go_on.wait(20) and capture(*a, **k))
    async with running(store, (60, 20)) as ui:
        await ui.press("B", "4")
        await ui.sees("Reading past sessions", "0 of 3", "ctrl+x cancel", "No documents")
        await ui.press("B")
        await ui.sees("One job at a time")
        await ui.press("ctrl+x")
        go_on.set()
        await ui.sees("Stopped", "Inbox(1)")


@pytest.mark.sqlite_only
async def test_a_search_narrows_what_a_bulk_answer_reaches(store):
    propose(store, UTC, EMAIL, DOCS)
    async with running(store) as ui:
        await ui.press("2", "/", *"utc store", "enter", "*", "a")
        await ui.sees("Nothing here matches")
        await ui.press("escape")
        await ui.sees("1 of 2")
    assert [text for text in texts(store) if "UTC" in text] == texts(store) != []


@pytest.mark.sqlite_only
async def test_an_agents_change_to_a_rule_waits_with_its_difference(store, agent):
    rule = store.remember("Use pnpm", kind="preference").memory
    agent.editor.edit(rule.id, Edit(text="Use yarn", commands=["never-run"]))
    async with running(store) as ui:
        await ui.press("2")
        await ui.sees("An agent's change to your rule", "pnpmyarn", "Commands  never-run")
        await ui.press("a")
        await ui.written()
    assert texts(store) == ["Use yarn"]


@pytest.mark.sqlite_only
async def test_a_candidate_is_approved_as_a_standing_rule_or_a_guard(store):
    rule, guard = propose(store, UTC, EMAIL)
    async with running(store, (60, 20)) as ui:
        await ui.press("2", "A", "enter", "A", "j", "enter", *"make logs", "ctrl+s")
        await ui.sees("Nothing to review")
    assert rule.text in store.injection.start(session="s").text
    assert guard.text in store.injection.guard("make logs", session="s").text


@pytest.mark.sqlite_only
@pytest.mark.parametrize("key, answer", [("y", True), ("n", False), ("escape", None)])
async def test_the_inbox_offers_to_borrow_the_model_of_an_agent_in_use(store, key, answer):
    propose(store, UTC)
    async with running(store, (60, 20)) as ui:
        await ui.press("2")
        await ui.sees("L lends Claude Code's model")
        await ui.press("L")
        await ui.sees("A session goes only", "a day")
        await ui.press(key)
        await ui.written()
        await ui.until(lambda: ("L lends" in ui.text()) == (answer is None))
    assert store.consents.answer("claude-code") is answer


@pytest.mark.sqlite_only
async def test_the_cursor_stays_in_view_when_the_detail_takes_the_room(store):
    *_, last = propose(store, UTC, EMAIL, "Never commit generated files.")
    async with running(store, (60, 20)) as ui:
        await ui.press("2", "G")
        await ui.sees("3 of 3")
        await ui.press("enter")
        await ui.until(lambda: f"+ {last.text}" in ui.lines()[3] and "3 of 3" in ui.lines()[4])


@pytest.fixture
def one_of_each(store):
    """A candidate, a conflict whose note could be tidied too, and another note to tidy."""
    Path("kept.py").touch()
    propose(store, UTC)
    store.remember("The API listens on port 8080", files=["old.py"])
    store.remember("The API listens on port 9090")
    store.remember("About a file", files=["gone.py"])


@pytest.mark.sqlite_only
async def test_one_list_has_one_item_for_each_note_and_is_filtered_by_kind(store, one_of_each):
    async with running(store) as ui:
        await ui.press("2")
        await ui.sees("Inbox(2)", "1 of 3")
        await ui.press("f", *"jjj", "enter")
        await ui.sees("To tidy", "1 of 2", "port 8080")
        await ui.press("escape", "space", "space", "a")
        await ui.sees("Answer one kind at a time")
        await ui.press("escape", "g", "*", "a")
        await ui.sees("Approved", "1 of 2")
    assert (store.conflicts.count(), len(store.tidy.list())) == (1, 2)


@pytest.mark.sqlite_only
async def test_the_keys_that_a_config_gave_the_former_tabs_still_work(store, one_of_each):
    remapped = {
        "tab_conflicts": "f3",
        "tab_tidy": "f8",
        "tab_injections": "f5",
        "fix": "X",
        "keep_right": "y",
    }
    config = load_config(overrides=[f"ui.keys.{name}={key}" for name, key in remapped.items()])
    async with running(store, config=config) as ui:
        await ui.press("f3")
        await ui.sees("· Conflicts", "1 of 1")
        await ui.press("y")
        await ui.sees("Kept “The API listens on port")
        await ui.press("f8")
        await ui.sees("· To tidy", "1 of 2")
        await ui.press("X")
        await ui.sees("1 of 1")
        await ui.press("escape", "a")
        await ui.sees("Approved")
        await ui.press("f5")
        await ui.sees(UTC, "2 messages")
    assert "The API listens on port 8080" in texts(store)
