from tests.tui.driver import propose, running
from vmem.model.memory import Edit
from vmem.text.display import UNSAFE

HOSTILE = "[/bold] list[int] [@click=app.quit]x[/] \x1b]0;title\x07\x1b[2J \u202eevil\u2028 中文\tend"


async def test_stored_text_is_never_markup_or_an_escape_on_any_screen(store):
    labels = {"title": HOSTILE, "topic": HOSTILE, "tags": [HOSTILE], "metadata": {HOSTILE: HOSTILE}}
    labels |= {"errors": [HOSTILE], "cues": [HOSTILE]}
    memory = store.remember(f"{HOSTILE} {'长' * 3000} {'x' * 3000}", pinned=True, **labels).memory
    store.editor.edit(memory.id, Edit(text=f"{HOSTILE} edited {'y' * 3000}"))
    store.context(HOSTILE, session=HOSTILE)
    propose(store, HOSTILE)
    store.scopes.rename("shop", "[bold]list[int]")
    tours = (
        ["enter"],
        ["e"],
        ["t"],
        ["*", "e", "j", "enter"],
        ["H"],
        ["D"],
        ["m"],
        ["f"],
        ["T"],
        ["p"],
        ["S", "e"],
        ["3"],
        ["+"],
        ["-"],
        ["6"],
        ["3", "escape"],
    )
    async with running(store) as ui:
        for tour in tours:
            await ui.press(*tour)
            await ui.sees("list[int]")
            await ui.pilot.pause()
            assert not UNSAFE.search(ui.text()), tour
            await ui.press("escape", "escape")
        await ui.press("1", "/")
        await ui.paste(f'{HOSTILE} NOT "a* (')
        await ui.sees("Words in common")
        assert not UNSAFE.search(ui.text())
