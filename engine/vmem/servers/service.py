"""The table of operations, and the engine behind it. Every transport calls through here."""

import logging
import os
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from vmem.config.guard import INSIDE_SUMMARIZER
from vmem.config.paths import Paths
from vmem.errors import InvalidInputError, NotFoundError, VmemError
from vmem.model.deadline import NO_DEADLINE, Deadline
from vmem.model.revision import Caller
from vmem.ports.providers import ChatProvider
from vmem.problems import Problems
from vmem.servers.calls import Call, Operation, Reply, Request
from vmem.servers.slash import COMMAND
from vmem.servers.tools import TOOLS
from vmem.servers.turns import TURNS
from vmem.text.cleaning import storable
from vmem.text.display import one_line

if TYPE_CHECKING:
    from vmem.engine import Engine

OPERATIONS = {operation.name: operation for operation in (*TOOLS, *TURNS, COMMAND)}
_RETRY_OPEN_SECONDS = 30

log = logging.getLogger(__name__)


class Service:
    """Safe to call from many threads. A store that cannot be opened is tried again at each call."""

    def __init__(self, origin: str, folder: str | None = None) -> None:
        self._origin = origin
        self._folder = folder or "."
        self._engine: Engine | None = None
        self._host_chat: ChatProvider | None = None
        self._opening = threading.Lock()
        self._stop = threading.Event()

    def call(
        self,
        name: str,
        request: Request,
        *,
        for_person: bool = False,
        deadline: Deadline = NO_DEADLINE,
        origin: str = "",
    ) -> Reply:
        """Raises only VmemError. `for_person` is for a transport that no agent can write to."""
        operation = OPERATIONS.get(name)
        if operation is None or (operation.actor == "person" and not for_person):
            raise NotFoundError(f"There is no operation named {one_line(name, 40)!r}.")
        try:
            return self._run(operation, request, deadline, origin or self._origin)
        except VmemError:
            raise
        except Exception as error:
            log.exception("Unexpected failure in %s", name)
            message = f"Unexpected failure in {name} ({type(error).__name__}: {error}). The log has more."
            Problems(Paths.locate()).report(name, message)
            raise VmemError(message) from error

    def start_maintenance(self, host_chat: ChatProvider | None = None) -> None:
        """For a long-lived server: load the model before the first prompt, then do the background work."""
        self._host_chat = host_chat
        threading.Thread(target=self._maintain, name="vmem-upkeep", daemon=True).start()

    def finish(self, seconds: float) -> None:
        """At the end of a session: read what is queued, and sync. What is not done in time stays queued."""

        def work() -> None:
            with suppress(VmemError):  # The next session meets the same failure, and reports it.
                engine = self._opened()
                engine.folder_sync.request()
                engine.maintenance.run_eager(lambda: False, is_last=True)

        self._stop.set()
        if not os.environ.get(INSIDE_SUMMARIZER):
            (worker := threading.Thread(target=work, name="vmem-finish", daemon=True)).start()
            worker.join(seconds)

    def close(self) -> None:
        self._stop.set()
        if self._engine:
            self._engine.close()

    def _run(self, operation: Operation, request: Request, deadline: Deadline, origin: str) -> Reply:
        arguments = operation.checked(request.arguments)
        folder = _project_folder(request.folder or self._folder)
        caller = Caller(operation.actor, origin)
        session, transcript, agent = (
            storable(given or "") or None for given in (request.session, request.transcript, request.agent)
        )
        opener = partial(self._view, caller, folder)
        call = Call(opener, folder, session, transcript, self._host_chat, agent, deadline)
        reply = operation.run(call, arguments)
        Problems(Paths.locate()).clear(operation.name)
        return reply

    def _view(self, caller: Caller, folder: str) -> "Engine":
        engine = self._opened()
        return engine.view(
            caller, folder, chat=self._host_chat if engine.config.settings.chat.name == "host" else None
        )

    def _opened(self) -> "Engine":
        with self._opening:
            if self._engine is None:
                from vmem.engine import Engine

                # Opened outside any project, so that one project's broken file cannot stop the others.
                caller, root = Caller("system", self._origin), Path(__file__).anchor
                self._engine = Engine.open(caller=caller, folder=root, download=False)
            return self._engine

    def _maintain(self) -> None:
        while not (self._stop.is_set() or os.environ.get(INSIDE_SUMMARIZER)):
            try:
                engine = self._view(Caller("system", self._origin), Path(__file__).anchor)
            except VmemError:  # Each call meets the same failure, and reports it.
                self._stop.wait(_RETRY_OPEN_SECONDS)
                continue
            with suppress(VmemError):  # Likewise each search.
                if engine.embeddings.is_installed():
                    engine.embeddings.check()
                engine.folder_sync.request()
            engine.maintenance.run_until_stopped(self._stop)


def _project_folder(given: str) -> str:
    with suppress(OSError, RuntimeError, ValueError):
        if (folder := Path(given).expanduser().absolute()).is_dir():
            return str(folder)
    raise InvalidInputError(f"The project folder {one_line(given)} does not exist.")
