"""JSON lines on standard input and output, for a host's plugin. Replies may come in any order."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

import msgspec

from vmem.errors import VmemError
from vmem.model.clock import Deadline
from vmem.presentation.documents import to_json
from vmem.servers.calls import MAX_REQUEST_BYTES, Reply, Request, json_object
from vmem.servers.host_chat import HostChat
from vmem.servers.replies import for_model
from vmem.servers.service import Service

_DRAIN_SECONDS = 10


class _Message(Request, frozen=True, kw_only=True):
    id: int | str | None = None
    operation: str


def serve_stdio(service: Service, on_answered: Callable[[str], None], *, lends_model: bool) -> None:
    """Serve until input has ended and what was asked has been answered."""
    # Whatever a library prints must not land among the replies.
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # On Windows, loading numpy hangs for as long as another thread reads standard input itself.
    requests = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    writing = threading.Lock()

    def send(message: Reply) -> None:
        with writing, suppress(OSError):
            output.write(to_json(message).encode() + b"\n")
            output.flush()

    def answer(line: bytes) -> None:
        if reply := _reply(service, chat, line, on_answered):
            send(reply)

    chat = HostChat(send)
    service.start_maintenance(chat if lends_model else None)
    workers: list[threading.Thread] = []
    while line := _read_line(requests):
        if line.strip():
            workers = [*filter(threading.Thread.is_alive, workers)]
            workers.append(threading.Thread(target=answer, args=(line,), daemon=True))
            workers[-1].start()
    chat.hang_up()
    deadline = Deadline.after(_DRAIN_SECONDS)
    for worker in workers:
        worker.join(deadline.left())


def _read_line(stream: BinaryIO) -> bytes:
    """Return a line, or of one that is over the limit only enough to show that it is."""
    line = rest = stream.readline(MAX_REQUEST_BYTES + 1)
    while rest and not rest.endswith(b"\n"):
        rest = stream.readline(MAX_REQUEST_BYTES)
    return line


def _reply(service: Service, chat: HostChat, line: bytes, on_answered: Callable[[str], None]) -> Reply:
    request_id = None
    try:
        fields = json_object(line)
        if "answer" in fields:
            chat.take_answer(fields)
            return {}
        request_id = given if isinstance(given := fields.get("id"), int | str) else None
        message = msgspec.convert(fields, _Message)
        chat.folders.add(message.folder)
        result = service.call(message.operation, message, for_person=True)
        on_answered(message.operation)
    except (VmemError, msgspec.ValidationError, UnicodeError) as error:
        return {"id": request_id, "error": str(error)}
    return {
        "id": request_id,
        "result": {"text": for_model(result)} if message.operation.startswith("memory_") else result,
    }
