import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from tests.support.postgres import Postgres
from tests.tui.driver import running, save, texts
from vmem import Engine
from vmem.config.layers import load_config
from vmem.errors import ConfigError, StoreError
from vmem_tui.demo.store import demo_engine
from vmem_tui.keymap import Keymap, key_reference
from vmem_tui.theme_files import load_themes


@pytest.mark.parametrize(
    "file, content, message",
    [
        ("config.jsonc", "{ nonsense", "config.jsonc"),
        ("config.jsonc", '{"ui": {"theme": "ligth"}}', 'Did you mean "light"?'),
        ("config.jsonc", '{"ui": {"keys": {"forgett": "X"}}}', 'Did you mean "forget"?'),
        ("vmem.db", "not a database " * 100, "vmem.db"),
        ("config.jsonc", "{}", "needs a terminal"),
    ],
    ids=["config", "theme", "binding", "database", "pipe"],
)
def test_what_keeps_it_from_starting_is_one_message(home, file, content, message):
    home.mkdir()
    (home / file).write_text(content)
    command = [sys.executable, "-c", "from vmem_tui.main import main; main()"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    "remapped, message", [({"forget": "u"}, "would mean both"), ({"forget": "control-x"}, "is not a key")]
)
def test_a_remapping_that_cannot_work_is_refused(remapped, message):
    with pytest.raises(ConfigError, match=message):
        Keymap(remapped)


async def test_a_remapped_key_works_and_shows_in_the_footer_and_help():
    with Engine.open(overrides=["ui.keys.forget=X", "ui.keys.down=ctrl+j"]) as engine:
        save(engine, "one", "two")
        async with running(engine) as ui:
            await ui.sees("X forget")
            await ui.press("d", "ctrl+j", "X", "？")
            await ui.until(lambda: any(" X " in line and "Forget the memory" in line for line in ui.lines()))
            await ui.written()
        assert texts(engine) == ["one"]


async def test_the_palette_runs_commands_and_switches_to_a_users_theme(store):
    store.config.paths.themes.mkdir()
    (store.config.paths.themes / "mine.toml").write_text('\ufeffprimary = "#ff8800"\r\n', encoding="utf-8")
    save(store, "one")
    async with running(store) as ui:
        await ui.press("ctrl+p", *"theme mine", "enter", "ctrl+p", *"forget the", "enter")
        await ui.sees("Forgot “one”")
        assert ui.app.current_theme.primary == "#FF8800"


def test_a_broken_theme_stops_the_start_only_if_it_is_chosen(tmp_path):
    (tmp_path / "mine.toml").write_text('primry = "red"')
    assert 'Did you mean "primary"?' in load_themes(tmp_path, "dark").warnings[0]
    with pytest.raises(ConfigError, match="primry"):
        load_themes(tmp_path, "mine")


def test_the_demo_is_a_full_store_that_leaves_nothing_behind(home):
    with demo_engine(load_config()) as engine:
        folder, stats = engine.config.paths.data, engine.stats()
        assert all((stats.pinned, stats.forgotten, stats.expired, any(stats.injections_by_day.values())))
    assert not folder.exists()
    assert not home.exists()


def test_the_first_screen_loads_no_editor_model_or_installer():
    code = "import sys, vmem_tui.main, vmem_tui.app, vmem_tui.screens.memories.screen; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "textual.widgets._text_area", "vmem.hosts", "vmem_tui.demo"} & set(loaded.split())


def test_the_page_of_keys_is_current():
    page = Path(__file__).parents[2] / "docs" / "keys.md"
    assert page.read_text(encoding="utf-8") == key_reference(), "Run python scripts/screenshots.py"


@pytest.mark.usefixtures("postgres")
async def test_an_outage_is_shown_a_save_waits_and_the_app_reconnects():
    with Postgres() as server, Engine.open(overrides=[*server.overrides(), "embedder=none"]) as engine:
        save(engine, "Otters swim")
        async with running(engine) as ui:
            server.stop()
            await ui.sees("cannot be reached")
            await ui.press("n", *"Herons wade", "ctrl+s")
            await ui.written()
            server.start()
            await ui.until(lambda: "Herons wade" in ui.text() and "reached" not in ui.text())
        assert texts(engine) == ["Herons wade", "Otters swim"]


async def test_the_model_is_warmed_once_a_failing_store_is_back(store, monkeypatch):
    monkeypatch.setattr(store.embeddings, "check", Mock(side_effect=[StoreError("It is away."), None]))
    async with running(store) as ui:
        await ui.until(lambda: ui.app.workbench.watcher.state.model_ready)
    assert store.embeddings.check.call_count == 2


HANGS_UP_WHILE_CLOSING = """
import os, signal, sys, time
from vmem import Engine
from vmem_tui.app import VmemApp
from vmem_tui.main import main

def close(engine):
    os.kill(os.getpid(), signal.SIGHUP)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(0.05)
    print("closed whole", file=sys.stderr, flush=True)

Engine.close, VmemApp.run = close, lambda app: None
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGHUP")
def test_a_signal_after_quitting_does_not_interrupt_the_closing():
    ours, theirs = os.openpty()
    command = [sys.executable, "-c", HANGS_UP_WHILE_CLOSING]
    result = subprocess.run(command, stdin=theirs, stdout=theirs, stderr=subprocess.PIPE, check=False)
    os.close(ours), os.close(theirs)
    assert (result.returncode, result.stderr) == (0, b"closed whole\n")


async def test_a_key_that_an_older_config_took_leaves_the_new_command_to_the_palette():
    with Engine.open(overrides=["ui.keys.forget=t"]) as engine:
        save(engine, "one", "two")
        async with running(engine) as ui:
            await ui.press("t", "ctrl+p", *"when it is sent", "enter")
            await ui.sees("Sent when the agent reads")
        assert texts(engine) == ["two"]
