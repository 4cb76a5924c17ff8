"""JSON lines on standard input and output, for a host's plugin. Replies may come in any order.

The server also asks the plugin, over the same pipe, for the host's own model.
"""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from copy import copy
from itertools import count
from typing import BinaryIO

import msgspec

from vmem.chat.replies import refusal
from vmem.errors import ProviderError, VmemError
from vmem.model.clock import Deadline
from vmem.model.transcript import Account
from vmem.ports.providers import Completion
from vmem.presentation.documents import to_json
from vmem.servers.calls import MAX_REQUEST_BYTES, Reply, Request, json_object
from vmem.servers.service import Service
from vmem.servers.tools import for_model
from vmem.text.cleaning import clean
from vmem.text.terms import count_tokens

_PATIENCE_SECONDS = 180


class HostChat:
    def __init__(self, send: Callable[[Reply], None]) -> None:
        self._send = send
        self._numbers = count(1)
        self._waiting: dict[object, Future[Reply]] = {}
        self._where: Reply = {}
        self.folders: set[str | None] = set()
        """Those that the plugin has open."""

    def through(self, account: Account) -> "HostChat | None":
        """Return the chat that asks this account's model, and not that of the latest session."""
        bound, model = copy(self), {"provider": account.route.provider, "id": account.route.model}
        bound._where = {"folder": account.folder, "model": model}
        return bound if account.folder in self.folders else None

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion:
        number = next(self._numbers)
        answer = self._waiting[number] = Future[Reply]()
        try:
            self._send({"ask": number, "prompt": f"{instructions}\n\n{material}", **self._where})
            reply = answer.result(_PATIENCE_SECONDS)
        except TimeoutError:
            reply = {"error": f"no answer within {_PATIENCE_SECONDS} s"}
        finally:
            del self._waiting[number]
        if not (text := clean(str(reply.get("text") or ""))):
            said = str(reply.get("error") or "its reply was empty")
            raise refusal(said) or ProviderError(f"The host's model failed: {said}.")
        return Completion(text, sum(map(count_tokens, (instructions, material, text))))

    def take_answer(self, reply: Reply) -> None:
        if (
            isinstance(reply["answer"], int)
            and (waiting := self._waiting.get(reply["answer"]))
            and not waiting.done()
        ):
            waiting.set_result(reply)

    def hang_up(self) -> None:
        for number in list(self._waiting):
            self.take_answer({"answer": number, "error": "the host has closed"})


_DRAIN_SECONDS = 10


class _LineRequest(Request, frozen=True, kw_only=True):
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
        message = msgspec.convert(fields, _LineRequest)
        chat.folders.add(message.folder)
        result = service.call(message.operation, message, for_person=True)
        on_answered(message.operation)
    except (VmemError, msgspec.ValidationError, UnicodeError) as error:
        return {"id": request_id, "error": str(error)}
    return {
        "id": request_id,
        "result": {"text": for_model(result)} if message.operation.startswith("memory_") else result,
    }
