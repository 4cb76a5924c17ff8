import random

import pytest

from tests.tui.driver import running
from vmem.config.layers import load_config
from vmem_tui.demo.store import demo_engine
from vmem_tui.keys import GROUPS, QUIT

KEYS = [
    *"123456jkjk<>=*/? 部",
    *(key for group in GROUPS for each in group.members if each is not QUIT for key in each.key.split(",")),
    *["escape", "enter", "y"] * 6,
]


@pytest.mark.parametrize(("seed", "size"), [(0, (60, 20)), (1, (24, 8)), (2, (160, 45))])
async def test_no_run_of_keys_and_clicks_crashes_it(seed, size, monkeypatch):
    monkeypatch.setattr("vmem_tui.dialogs.form.edit_externally", lambda text: text)
    rng = random.Random(seed)
    with demo_engine(load_config()) as engine:
        async with running(engine, size, demo=True, review=f"{engine.config.folder}/laptop.memdb") as ui:
            for _ in range(350):
                if rng.random() < 0.04:  # Not the bottom line, where "quit" is.
                    await ui.pilot.click(offset=(rng.randrange(size[0]), rng.randrange(size[1] - 1)))
                elif (key := rng.choice(KEYS)) != "ctrl+p":
                    await ui.press(key)
            assert ui.app.is_running
