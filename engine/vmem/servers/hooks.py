"""Runs a host's hook event, in the hook's own process or in a server that is running anyway."""

import logging
import os
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import msgspec
from msgspec import Struct

from vmem.config.paths import Paths
from vmem.model.clock import Deadline
from vmem.problems import Problems
from vmem.servers.calls import Reply, Request
from vmem.servers.service import Service, report_unexpected
from vmem.servers.sockets import AUTHOR_VARIABLE, hook_key, socket_folder

_AREA = "a hook"
_SENDING = ("start", "context", "action")

log = logging.getLogger(__name__)


class Operations(Protocol):
    def call(
        self, name: str, request: Request, *, for_person: bool, deadline: Deadline, origin: str
    ) -> Reply: ...


class Hook(Struct, frozen=True):
    """A server of another session may answer, so a handler reads nothing from its own process."""

    host: str
    event: str
    """From `--event`, for a host whose input does not name it."""
    input: bytes
    environment: Mapping[str, str]
    folder: str
    """The hook's working folder."""
    deadline: Deadline
    operations: Operations

    def call(self, name: str, request: Request) -> Reply:
        """Run an operation. Raise VmemError if it fails or misses the deadline."""
        folder = str(Path(self.folder, request.folder or ""))  # Never the folder of the server that answers.
        request = msgspec.structs.replace(request, folder=folder)
        return self.operations.call(name, request, for_person=True, deadline=self.deadline, origin=self.host)


class Answer(NamedTuple):
    output: str = ""
    status: int = 0


Handler = Callable[[Hook], Answer]


class _DeclinedError(Exception):
    """The hook's own process must answer."""


@dataclass
class _Router:
    choose: Callable[[str, Request], Service]
    repeated: bool
    """A server died with this event in hand, and may have recorded notes that never arrived."""

    def call(self, name: str, request: Request, **options: Any) -> Reply:
        service = self.choose(name, request)
        if self.repeated and name in _SENDING and request.session:
            self.repeated = False
            service.call(
                "reset", Request({}, request.folder, request.session, agent=request.agent), **options
            )
        return service.call(name, request, **options)


def answer_event(
    handler: Handler, event: Mapping[str, Any], seconds: float, choose: Callable[[str, Request], Service]
) -> Answer:
    """Answer what `cli.hook` has gathered. `choose` returns the service for an operation."""
    fields = {name: value for name, value in event.items() if name != "repeated"}
    router = _Router(choose, event["repeated"])
    try:
        answer = handler(Hook(**fields, deadline=Deadline.after(seconds), operations=router))
    except _DeclinedError:
        raise
    except Exception as error:  # noqa: BLE001 - no fault of vmem's may stop the agent
        report_unexpected(_AREA, error)
        return Answer()
    Problems(Paths.locate()).clear(_AREA)
    return answer


def serve_hooks(service: Service, handler: Handler) -> None:
    """Answer the hooks of every session that uses this store with these settings."""
    from vmem.servers.lifetime import host_pid
    from vmem.servers.listener import listen

    has_environment = threading.Event()

    def answer(message: tuple[Mapping[str, Any], float, bool]) -> tuple[str, int] | None:
        event, seconds, from_own_host = message
        if from_own_host and not has_environment.is_set():
            _adopt(event["environment"])
            has_environment.set()
        if event["environment"].get(AUTHOR_VARIABLE, "") != os.environ.get(AUTHOR_VARIABLE, ""):
            return None

        def choose(name: str, request: Request) -> Service:
            if from_own_host and request.session:
                service.host_session = request.session
            if name == "command" or service.is_outdated():
                raise _DeclinedError
            return service

        try:
            output, status = answer_event(handler, event, seconds, choose)
        except _DeclinedError:
            return None
        return str(output), status

    if folder := socket_folder(create=True):
        try:
            listen(Path(folder, f"{hook_key()}-{host_pid()}-{os.getpid()}"), answer)
        except OSError as error:
            log.warning("Hooks cannot reach this server, and will answer by themselves: %s", error)


def _adopt(environment: Mapping[str, str]) -> None:
    """Take the keys, proxies and author that a host gives its hooks and not its servers."""
    for name in environment.keys() - os.environ.keys():
        with suppress(ValueError, OSError):  # Windows has variables that cannot be set, such as `=C:`.
            os.environ[name] = environment[name]
