"""A server that a host started ends with that host."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

_POLL_SECONDS = 0.5


def exit_with_parent(end: Callable[[], NoReturn]) -> None:
    """The end of input is the usual sign, but it never comes if the host's other children hold the pipe."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_POLL_SECONDS)
        end()

    threading.Thread(target=watch, name="vmem-parent", daemon=True).start()


def exit_now() -> NoReturn:
    """Waits for no thread: a model may be loading or hung, and every write is a transaction."""
    with suppress(OSError, ValueError):
        sys.stdout.flush()
    os._exit(0)
