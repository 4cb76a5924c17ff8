"""JSON lines on standard input and output, for a host's plugin. Replies may come in any order."""

import os
import sys
import threading
import time
from contextlib import suppress
from typing import BinaryIO

import msgspec

from vmem.errors import VmemError
from vmem.presentation.documents import to_json
from vmem.servers.calls import MAX_REQUEST_BYTES, Reply, Request, json_object
from vmem.servers.host_chat import HostChat
from vmem.servers.replies import for_model
from vmem.servers.service import Service
from vmem.servers.tools import TOOLS

_DRAIN_SECONDS = 10
_TOOL_NAMES = {tool.name for tool in TOOLS}


class _Message(Request, frozen=True, kw_only=True):
    id: int | str | None = None
    operation: str


def serve_stdio(service: Service, *, lends_model: bool) -> None:
    """Returns when input has ended and what was asked has been answered."""
    # Whatever a library prints must not land among the replies.
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    writing = threading.Lock()

    def send(message: Reply) -> None:
        with writing, suppress(OSError):
            output.write(to_json(message).encode() + b"\n")
            output.flush()

    def answer(line: bytes) -> None:
        if reply := _reply(service, chat, line):
            send(reply)

    chat = HostChat(send)
    service.start_maintenance(chat if lends_model else None)
    workers: list[threading.Thread] = []
    while line := _read_line(sys.stdin.buffer):
        if line.strip():
            workers = [*filter(threading.Thread.is_alive, workers)]
            workers.append(threading.Thread(target=answer, args=(line,), daemon=True))
            workers[-1].start()
    chat.hang_up()
    until = time.monotonic() + _DRAIN_SECONDS
    for worker in workers:
        worker.join(max(until - time.monotonic(), 0))


def _read_line(stream: BinaryIO) -> bytes:
    """Of a line that is over the limit, only enough to show that it is."""
    line = rest = stream.readline(MAX_REQUEST_BYTES + 1)
    while rest and not rest.endswith(b"\n"):
        rest = stream.readline(MAX_REQUEST_BYTES)
    return line


def _reply(service: Service, chat: HostChat, line: bytes) -> Reply:
    request_id = None
    try:
        fields = json_object(line)
        if "answer" in fields:
            chat.take_answer(fields)
            return {}
        request_id = given if isinstance(given := fields.get("id"), int | str) else None
        message = msgspec.convert(fields, _Message)
        result = service.call(message.operation, message, for_person=True)
    except (VmemError, msgspec.ValidationError, UnicodeError) as error:
        return {"id": request_id, "error": str(error)}
    return {
        "id": request_id,
        "result": {"text": for_model(result)} if message.operation in _TOOL_NAMES else result,
    }
