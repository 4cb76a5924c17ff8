"""Ends a server together with the host that started it."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import psutil

_POLL_SECONDS = 0.5
_leftovers: list[Path] = []


def exit_with_host(end: Callable[[], NoReturn]) -> None:
    """Call `end` once the host is gone. Input may never end, since its other children can hold the pipe."""
    parent, starters = os.getppid(), _starters()

    def watch() -> None:
        while os.getppid() == parent and all(map(_is_alive, starters)):
            time.sleep(_POLL_SECONDS)
        end()

    threading.Thread(target=watch, name="vmem-host", daemon=True).start()


def host_pid() -> int:
    return starters[-1].pid if (starters := _starters()) else os.getppid()


def _starters() -> list[psutil.Process]:
    """Return the launchers that passed on this process's arguments, and then the host.

    Windows starts each script through such launchers, which outlive the host, and never changes a parent.
    """
    found = []
    with suppress(psutil.Error):
        for process in psutil.Process().parents():
            found.append(process)
            if process.cmdline()[1 - len(sys.argv) :] != sys.argv[1:]:
                break
    return found


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def end_children() -> None:
    """End what this process has started, such as a call to a lent model."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()


def remove_at_exit(path: Path) -> None:
    _leftovers.append(path)


def remove_leftovers() -> None:
    while _leftovers:
        with suppress(OSError, IndexError):  # Two threads may be exiting.
            _leftovers.pop().unlink()


def exit_now(status: int = 0) -> NoReturn:
    """Exit without waiting for a thread: a model may be loading or hung, and each write is a transaction."""
    remove_leftovers()
    with suppress(OSError, ValueError):
        sys.stdout.flush()
    os._exit(status)
