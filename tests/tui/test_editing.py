import shlex
import sys
from contextlib import nullcontext

import pytest

from tests.tui.driver import running, save, texts
from vmem.errors import StoreError
from vmem.model.memory import Edit
from vmem.model.query import Selection


async def test_a_new_memory_typed_at_once_is_saved_with_its_fields(store):
    async with running(store, (60, 20)) as ui:
        await ui.press("n", *"quiex", "backspace", *"t 安静", "tab", "tab", *"ops", "tab", *"a，b", "ctrl+s")
        await ui.sees("Saved in shop")
    [memory] = store.catalog.list(Selection())
    assert (memory.text, memory.topic, memory.tags) == ("quiet 安静", "ops", ("a", "b"))


async def test_escape_asks_before_it_drops_typed_text(store):
    save(store, "old")
    async with running(store) as ui:
        await ui.press("e", *" new", "escape")
        await ui.sees("Discard your changes?")
        await ui.press("escape", "ctrl+s")
        await ui.sees("Edited")
        await ui.press("e", "!", "escape", "y")
    assert texts(store) == ["old new"]


async def test_a_stale_edit_shows_the_other_change_and_saves_only_on_a_yes(store, agent):
    [memory] = save(agent, "port 80")
    async with running(store) as ui:
        await ui.press("e", *"80")
        agent.editor.edit(memory.id, Edit(text="port 443", topic="net"))
        await ui.press("ctrl+s")
        await ui.sees("someone changed this", "443", "port 8080")
        await ui.press("ctrl+s")
        assert texts(store) == ["port 443"]
        await ui.press("y")
        await ui.written()
    saved = store.catalog.get(memory.id)
    assert (saved.text, saved.topic) == ("port 8080", "net")


@pytest.mark.parametrize("removal, last_keys", [("forget", ["ctrl+s", "y"]), ("purge", ["ctrl+s"])])
async def test_an_edit_survives_the_memory_being_removed_meanwhile(store, removal, last_keys):
    [memory] = save(store, "old")
    async with running(store) as ui:
        await ui.press("e", *" new")
        (store.editor.forget if removal == "forget" else store.eraser.purge)([memory.id])
        await ui.press("ctrl+s")
        await ui.sees("while you edited it", "old new")
        await ui.press(*last_keys)
        await ui.written()
    assert texts(store) == ["old new"]


async def test_a_failed_save_keeps_the_text(store, monkeypatch):
    def refuse(*_):
        raise StoreError("The database is [read-only].")

    monkeypatch.setattr(store.saver, "save", refuse)
    async with running(store) as ui:
        await ui.press("n", *"precious", "ctrl+s")
        await ui.sees("The database is [read-only].", "precious")
        await ui.press("escape")
        await ui.sees("Discard your changes?")


async def test_empty_and_oversized_text_are_refused_with_the_reason(store):
    async with running(store) as ui:
        await ui.press("n", "ctrl+s")
        await ui.sees("The text is empty")
        await ui.paste(("word " * 20 + "\n") * 1000)
        await ui.press("ctrl+s")
        await ui.sees("100,000")
    assert texts(store) == []


async def test_editing_keeps_control_characters_that_were_not_touched(store):
    save(store, "a\x1b[31m\u2028b")
    async with running(store) as ui:
        await ui.press("e", "c", "ctrl+s")
        await ui.written()
    assert texts(store) == ["a\x1b[31m\u2028bc"]


async def test_the_persons_own_editor_is_used_and_its_failure_is_a_toast(store, monkeypatch):
    save(store, "old")
    script = "import sys; open(sys.argv[1], 'a').write('more')"
    async with running(store) as ui:
        monkeypatch.setattr(ui.app, "suspend", nullcontext)
        monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", script]))
        await ui.press("E")
        await ui.sees("Edited")
        monkeypatch.setenv("EDITOR", "no-such-editor")
        await ui.press("E")
        await ui.sees("Cannot edit with")
    assert texts(store) == ["old\nmore"]
