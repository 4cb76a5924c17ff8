"""Timing a program by what it writes to a pseudo-terminal of 120 × 40."""

import os
import pty
import re
import select
import subprocess
import sys
import termios
import time

EMPTY_APP = """
from textual.app import App
from textual.widgets import Label

class Empty(App):
    def compose(self):
        yield Label("1 of 1")

Empty().run()
"""


def paint_and_keys(arguments: list[str], env: dict[str, str], presses: int) -> tuple[float, list[float]]:
    """Return the milliseconds until the list shows its first row's place, and each `j` the next."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 120))
    started, streams = time.perf_counter(), dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(
        [sys.executable, *arguments], env=env | {"TERM": "xterm-256color"}, **streams
    ) as app:
        paint, keys = _until(ours, 1, started), []
        _drain(ours, 3 * bool(presses))  # The model loads meanwhile.
        for place in range(2, presses + 2):
            pressed = time.perf_counter()
            os.write(ours, b"j")
            keys.append(_until(ours, place, pressed))
            _drain(ours, 0.1)
        app.kill()
    os.close(ours)
    os.close(theirs)
    return paint, keys


def _until(terminal: int, place: int, since: float) -> float:
    seen = b""
    while not re.search(rb"(?<![0-9])%d of " % place, seen):
        assert select.select([terminal], [], [], 30)[0], seen
        seen = seen[-20:] + os.read(terminal, 1 << 16)
    return 1000 * (time.perf_counter() - since)


def _drain(terminal: int, seconds: float) -> None:
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0 and select.select([terminal], [], [], left)[0]:
        os.read(terminal, 1 << 16)
