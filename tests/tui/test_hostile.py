import random

import pytest

from tests.tui.driver import running
from vmem.config.layers import load_config
from vmem.model.memory import Edit
from vmem.text.display import UNSAFE
from vmem_tui.demo.store import demo_engine
from vmem_tui.keymap import Keymap
from vmem_tui.keys import GROUPS, QUIT

HOSTILE = "[/bold] list[int] [@click=app.quit]x[/] \x1b]0;title\x07\x1b[2J \u202eevil\u2028 中文\tend"


async def test_stored_text_is_never_markup_or_an_escape_on_any_screen(store):
    labels = {"title": HOSTILE, "topic": HOSTILE, "tags": [HOSTILE], "metadata": {HOSTILE: HOSTILE}}
    memory = store.remember(f"{HOSTILE} {'长' * 3000} {'x' * 3000}", pinned=True, **labels).memory
    store.editor.edit(memory.id, Edit(text=f"{HOSTILE} edited {'y' * 3000}"))
    store.context(HOSTILE, session=HOSTILE)
    store.scopes.rename("shop", "[bold]list[int]")
    tours = (["enter"], ["e"], ["H"], ["D"], ["m"], ["f"], ["T"], ["p"], ["S", "e"], ["5"], ["7"])
    async with running(store) as ui:
        for tour in tours:
            await ui.press(*tour)
            await ui.sees("list[int]")
            await ui.pilot.pause()
            assert not UNSAFE.search(ui.text()), tour
            await ui.press("escape", "escape")
        await ui.press("1", "/")
        await ui.paste(f'{HOSTILE} NOT "a* (')
        await ui.sees("Matched")
        assert not UNSAFE.search(ui.text())


@pytest.mark.parametrize("seed, size", [(1, (60, 20)), (2, (160, 45)), (3, (24, 8))])
async def test_random_keys_never_crash_it(seed, size):
    chance = random.Random(seed)
    bound = sorted({key for group in GROUPS for each in group.members for key in Keymap({}).keys(each)})
    keys = [key for key in bound if key not in QUIT.key.split(",")] + ["escape", "enter", "y", "中"] * 4
    with demo_engine(load_config()) as engine:
        async with running(engine, size) as ui:
            for _ in range(25):
                await ui.press(*chance.choices(keys, k=8))
            assert ui.app.is_running
            assert ui.app.return_code is None
