"""Named pipes, which stand in for the sockets on Windows.

Any user can list pipes, and take the name of one that has closed. So an address is a private file that holds
the pipe's name and a key, and each end proves that it knows the key before anything else is sent.
"""

import marshal
import os
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Listener, answer_challenge, deliver_challenge
from pathlib import Path
from typing import Any

from vmem.files import write_private
from vmem.model.clock import Deadline


def open_server(
    address: Path, answer: Callable[[Any], object]
) -> tuple[Callable[[], Any], Callable[[Any], None]]:
    """Return a function that waits for a connection, and one that serves it."""
    server, key = Listener(), os.urandom(32)
    write_private(address, marshal.dumps((server.address, key)))

    def serve(connection: Any) -> None:
        with connection, suppress(OSError, EOFError, AuthenticationError):
            deliver_challenge(connection, key)
            answer_challenge(connection, key)
            request = marshal.loads(connection.recv_bytes())
            connection.send_bytes(marshal.dumps(answer(request)))  # type: ignore[arg-type]

    return server.accept, serve


def connect(address: str, seconds: float) -> Any:
    try:
        name, key = marshal.loads(Path(address).read_bytes())
        return Deadline.after(seconds).run(lambda: Client(name, authkey=key))
    except (EOFError, ValueError, AuthenticationError):
        raise ConnectionRefusedError from None


def exchange(connection: Any, request: Any, seconds: float) -> Any:
    def ask() -> Any:
        with connection:
            connection.send_bytes(marshal.dumps(request))
            return marshal.loads(connection.recv_bytes())

    try:
        return Deadline.after(seconds).run(ask)
    except EOFError:
        raise ConnectionResetError from None
