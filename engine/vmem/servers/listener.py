"""Answers the other vmem processes of the same user on a local socket."""

import logging
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from vmem.servers.lifetime import remove_at_exit
from vmem.servers.sockets import GREETING, receive, send

_REQUEST_SECONDS = 30

log = logging.getLogger(__name__)


def listen(address: Path, answer: Callable[[Any], object]) -> None:
    """Answer each request in a thread of its own, for as long as the process lives."""
    server = socket.socket(socket.AF_UNIX)
    address.unlink(missing_ok=True)
    server.bind(str(address))
    remove_at_exit(address)
    address.chmod(0o600)
    server.listen()
    threading.Thread(target=_accept, args=(server, answer), name="vmem-listener", daemon=True).start()


def _accept(server: socket.socket, answer: Callable[[Any], object]) -> None:
    while True:
        try:
            connection, _ = server.accept()
            threading.Thread(target=_serve, args=(connection, answer), daemon=True).start()
        except (OSError, RuntimeError):  # Out of files or threads. Meanwhile clients manage alone.
            log.exception("Cannot accept a local connection")
            time.sleep(1)


def _serve(connection: socket.socket, answer: Callable[[Any], object]) -> None:
    with connection, suppress(OSError):  # The client has stopped waiting.
        connection.settimeout(_REQUEST_SECONDS)
        connection.sendall(GREETING)
        send(connection, answer(receive(connection)))
