"""Answers the other vmem processes of the same user on a local socket."""

import logging
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from vmem.servers import sockets
from vmem.servers.lifetime import remove_at_exit

_REQUEST_SECONDS = 30

log = logging.getLogger(__name__)


def listen(address: Path, answer: Callable[[Any], object]) -> None:
    """Answer each request in a thread of its own, for as long as the process lives."""
    if sockets.USES_PIPES:
        from vmem.servers.pipes import open_server

        ends = open_server(address, answer)
    else:
        ends = _open_socket(address, answer)
    remove_at_exit(address)
    threading.Thread(target=_accept_all, args=ends, name="vmem-listener", daemon=True).start()


def _open_socket(
    address: Path, answer: Callable[[Any], object]
) -> tuple[Callable[[], Any], Callable[[Any], None]]:
    server = socket.socket(socket.AF_UNIX)
    address.unlink(missing_ok=True)
    server.bind(str(address))
    address.chmod(0o600)
    server.listen()

    def serve(connection: socket.socket) -> None:
        with connection, suppress(OSError):  # The client has stopped waiting.
            connection.settimeout(_REQUEST_SECONDS)
            connection.sendall(sockets.GREETING)
            sockets.send(connection, answer(sockets.receive(connection)))

    return lambda: server.accept()[0], serve


def _accept_all(accept: Callable[[], Any], serve: Callable[[Any], None]) -> None:
    while True:
        try:
            threading.Thread(target=serve, args=(accept(),), daemon=True).start()
        except (OSError, RuntimeError):  # Out of files or threads. Meanwhile clients manage alone.
            log.exception("Cannot accept a local connection")
            time.sleep(1)
