import os

import pytest

from tests.servers.processes import wait_for
from vmem import Engine, VmemError
from vmem.presentation.splits import open_split, tui_command

TERMINALS = {
    "ZELLIJ": ("zellij", "zellij"),
    "WEZTERM_PANE": ("wezterm", "WezTerm"),
    "KITTY_WINDOW_ID": ("kitty", "kitty"),
    "ITERM_SESSION_ID": ("osascript", "iTerm2"),
    "WT_SESSION": ("wt.exe", "Windows Terminal"),
}


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    for variable in TERMINALS:
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("KITTY_LISTEN_ON", "unix:socket")


def fake_program(path, body, monkeypatch):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    monkeypatch.setenv("PATH", str(path.parent))


def test_tmux_opens_the_ui_on_this_store_and_folder_whatever_its_name(tmux, tmp_path):
    folder = tmp_path / "a b #(touch ran) 测试;"
    folder.mkdir()
    with Engine.open(folder=folder) as engine:
        engine.remember("Money is stored in integer cents")
    settings = [f"{name}={value}" for name, value in os.environ.items() if name.startswith("VMEM_")]
    shell = ["sh", "-c", '"$0" --split; sleep 200', *tui_command()]
    bare = {name: os.environ[name] for name in ("HOME", "PATH")} | {"LANG": "C.UTF-8"}
    tmux.start(["env", *settings, *shell], folder, bare)
    wait_for(lambda: len(tmux.panes()) == 2)
    tmux.see("Money is stored", "%1")
    assert not list(tmp_path.rglob("ran"))


@pytest.mark.parametrize("variable", TERMINALS)
def test_each_other_terminal_is_asked_through_its_own_program(variable, tmp_path, monkeypatch):
    program, name = TERMINALS[variable]
    fake_program(tmp_path / program, 'printf "%s\\n" "$@" > asked', monkeypatch)
    monkeypatch.setenv(variable, "1")
    assert open_split(["--scope", "shop"], "/my project") == name
    asked = (tmp_path / "project/asked").read_text()
    assert all(word in asked for word in (*tui_command(), "shop", "/my project"))


def test_a_plain_terminal_declines_and_a_refusal_names_its_cause(tmp_path, monkeypatch):
    assert open_split((), ".") is None
    fake_program(tmp_path / "kitty", "echo Remote control is disabled >&2; exit 1", monkeypatch)
    monkeypatch.setenv("KITTY_WINDOW_ID", "1")
    with pytest.raises(VmemError, match=r"kitty.*Remote control is disabled"):
        open_split((), ".")


def test_kitty_is_not_asked_through_a_terminal_that_an_agent_is_reading(tmp_path, monkeypatch):
    fake_program(tmp_path / "kitty", ": > asked", monkeypatch)
    monkeypatch.setenv("KITTY_WINDOW_ID", "1")
    monkeypatch.delenv("KITTY_LISTEN_ON")
    monkeypatch.setattr(os, "isatty", lambda _: False)
    with pytest.raises(VmemError, match="listen_on"):
        open_split((), ".")
    assert not (tmp_path / "project/asked").exists()

    monkeypatch.setattr(os, "isatty", lambda _: True)
    assert open_split((), ".") == "kitty"
