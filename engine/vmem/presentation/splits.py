"""Opening vmem-tui beside the current pane."""

import json
import os
import shlex
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from vmem.config.paths import Paths
from vmem.errors import VmemError
from vmem.files import write_private
from vmem.model.ids import digest
from vmem.presentation.programs import own_script
from vmem.text.display import one_line

_WAIT_SECONDS = 15
_PANES_KEPT = 50
_FOCUS_WEZTERM = "wezterm cli activate-pane --pane-id {pane}"
_ITERM_SCRIPT = """on run arguments
tell application "iTerm2" to tell current session of current window
split vertically with default profile command (item 1 of arguments)
end tell
end run"""


class _Terminal(Struct, frozen=True):
    name: str
    variable: str
    split: Callable[[list[str], str], list[str]]
    focus: str = ""
    """The command that focuses `{pane}`, the id that `split` prints. It fails once that pane has closed."""
    instance: str = ""
    """The variable that tells one run of the terminal from the next, which reuses the ids."""


def tui_command() -> list[str]:
    return [own_script("vmem-tui") or "vmem-tui"]


def open_split(arguments: Sequence[str], folder: str) -> str | None:
    """Run `vmem-tui ARGUMENTS` in `folder`, and return the terminal's name. None if it cannot split."""
    if (terminal := _current()) is None:
        return None
    pane = _run(terminal, terminal.split([*tui_command(), *arguments], folder))
    if terminal.focus and not arguments:
        with suppress(OSError):  # The next call then opens another.
            panes = [*_known_panes().items()][-_PANES_KEPT:]
            write_private(_panes_file(), json.dumps({**dict(panes), _place(terminal, folder): pane}).encode())
    return terminal.name


def focus_split(folder: str) -> bool:
    """Move the focus to the split that this pane opened for `folder`. Return False if there is none."""
    terminal = _current()
    if terminal and terminal.focus and (pane := _known_panes().get(_place(terminal, folder))):
        with suppress(VmemError):
            _run(terminal, [word.format(pane=pane) for word in terminal.focus.split()])
            return True
    return False


def _current() -> _Terminal | None:
    return next((terminal for terminal in _TERMINALS if os.environ.get(terminal.variable)), None)


def _run(terminal: _Terminal, command: list[str]) -> str:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_WAIT_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        reason = error.strerror if isinstance(error, OSError) else "it did not answer"
        raise VmemError(
            "{name} could not split the window ({command}: {reason}).",
            name=terminal.name,
            command=command[0],
            reason=reason,
        ) from error
    if done.returncode:
        reason = one_line(done.stderr.decode(errors="replace")) or f"exit status {done.returncode}"
        raise VmemError("{name} could not split the window ({reason}).", name=terminal.name, reason=reason)
    return done.stdout.decode(errors="replace").strip()


def _place(terminal: _Terminal, folder: str) -> str:
    return digest(ascii((os.environ.get(terminal.instance), os.environ[terminal.variable], folder)))


def _panes_file() -> Path:
    return Paths.locate().logs / "panes.json"


def _known_panes() -> dict[str, str]:
    try:
        return dict(json.loads(_panes_file().read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _with_settings(program: list[str]) -> list[str]:
    """Pass on vmem's variables: a new pane has the terminal's environment, and would open another store."""
    if os.name == "nt":
        return program
    kept = [f"{name}={value}" for name, value in os.environ.items() if name.startswith(("VMEM_", "XDG_"))]
    return ["env", *kept, *program]


def _tmux(program: list[str], folder: str) -> list[str]:
    # tmux expands #(…) in the folder, and ends its command at a word that ends in a semicolon.
    words = ["-c", folder.replace("#", "##"), "--", *_with_settings(program)]
    words = [f"{word[:-1]}\\;" if word.endswith(";") else word for word in words]
    return ["tmux", "split-window", "-h", "-P", "-F", "#{pane_id}", "-t", os.environ["TMUX_PANE"], *words]


def _zellij(program: list[str], folder: str) -> list[str]:
    options = ["--direction", "right", "--close-on-exit", "--name", "vmem", "--cwd", folder]
    return ["zellij", "run", *options, "--", *_with_settings(program)]


def _wezterm(program: list[str], folder: str) -> list[str]:
    return ["wezterm", "cli", "split-pane", "--right", "--cwd", folder, "--", *_with_settings(program)]


def _kitty(program: list[str], folder: str) -> list[str]:
    # Without a socket, kitty answers through the terminal, and an agent would read that as typing.
    if not (os.environ.get("KITTY_LISTEN_ON") or os.isatty(0)):
        raise VmemError("To split from inside an agent, kitty needs `listen_on` in kitty.conf.")
    # Not `kitten`, which older versions lack.
    return ["kitty", "@", "launch", "--location=vsplit", "--cwd", folder, *_with_settings(program)]


def _iterm(program: list[str], folder: str) -> list[str]:
    line = shlex.join(["/bin/sh", "-c", 'cd "$0" && exec "$@"', folder, *_with_settings(program)])
    return ["osascript", "-e", _ITERM_SCRIPT, line]


def _windows_terminal(program: list[str], folder: str) -> list[str]:
    words = ["-d", folder, *program]
    if distribution := os.environ.get("WSL_DISTRO_NAME"):
        words = ["wsl.exe", "-d", distribution, "--cd", folder, "--exec", *_with_settings(program)]
    return ["wt.exe", "-w", "0", "split-pane", "-V", *(word.replace(";", "\\;") for word in words)]


# Multiplexers first: they run inside the others, and inherit their variables.
_TERMINALS = (
    _Terminal("tmux", "TMUX_PANE", _tmux, "tmux select-window -t {pane} ; select-pane -t {pane}", "TMUX"),
    _Terminal("zellij", "ZELLIJ", _zellij),
    _Terminal("WezTerm", "WEZTERM_PANE", _wezterm, _FOCUS_WEZTERM, "WEZTERM_UNIX_SOCKET"),
    _Terminal("kitty", "KITTY_WINDOW_ID", _kitty, "kitty @ focus-window --match id:{pane}", "KITTY_PID"),
    _Terminal("iTerm2", "ITERM_SESSION_ID", _iterm),
    _Terminal("Windows Terminal", "WT_SESSION", _windows_terminal),
)
