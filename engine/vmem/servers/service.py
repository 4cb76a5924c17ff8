"""The table of operations, and the engine behind it. Every transport calls through here."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from vmem.config.layers import Config, load_config
from vmem.config.paths import INSIDE_SUMMARIZER, Paths
from vmem.errors import InvalidInputError, Message, NotFoundError, StoreUnreachableError, VmemError
from vmem.model.clock import NO_DEADLINE, Deadline
from vmem.model.revision import Caller
from vmem.ports.providers import ChatProvider, EmbeddingProvider
from vmem.problems import Problems
from vmem.servers.calls import Call, Operation, Reply, Request
from vmem.servers.turns import TURNS, finish_session
from vmem.text.cleaning import storable
from vmem.text.display import one_line

if TYPE_CHECKING:
    from vmem.engine import Engine

_RETRY_OPEN_SECONDS = 30
_FIRST_PROMPT_SECONDS = 1
_IDLE_SECONDS = 3
_POLL_SECONDS = 0.02
# The store is opened outside any project, so that one project's broken file cannot stop the others.
_NO_PROJECT = Path(__file__).anchor

log = logging.getLogger(__name__)


class _YieldingStop(threading.Event):
    """Background work asks between its steps whether to stop, which is also where it can give way."""

    def __init__(self, give_way: Callable[[], None]) -> None:
        super().__init__()
        self._give_way = give_way

    def is_set(self) -> bool:
        self._give_way()
        return super().is_set()


class Service:
    """Safe to call from many threads. A store that cannot be opened is tried again at each call."""

    def __init__(
        self,
        origin: str,
        folder: str | None = None,
        *,
        embedder: Callable[[Config], EmbeddingProvider | None] | None = None,
        is_lasting: bool = True,
    ) -> None:
        """`embedder` builds what takes the place of the configured one."""
        self._origin = origin
        self.folder = folder
        self._embedder = embedder
        self._embedders: dict[str, EmbeddingProvider | None] = {}
        self._is_lasting = is_lasting
        self._engine: Engine | None = None
        self._host_chat: ChatProvider | None = None
        self._opening = threading.Lock()
        self._stop = _YieldingStop(self.wait_until_idle)
        self._calls: set[object] = set()
        self.host_session: str | None = None
        """The session of the latest hook from the host that started this server. MCP calls name none."""

    def call(
        self,
        name: str,
        request: Request,
        *,
        for_person: bool = False,
        deadline: Deadline = NO_DEADLINE,
        origin: str = "",
    ) -> Reply:
        """Run an operation, raising only VmemError. `for_person` is for a transport closed to agents."""
        operation = next((each for each in _operations(name) if each.name == name), None)
        if operation is None or (operation.actor == "person" and not for_person):
            raise NotFoundError(f"There is no operation named {one_line(name, 40)!r}.")
        mark = object()
        if operation.actor == "agent":  # A person's command may itself wait for the background work.
            self._calls.add(mark)
        try:
            return self._run(operation, request, deadline, origin or self._origin)
        except VmemError:
            raise
        except Exception as error:
            raise report_unexpected(name, error) from error
        finally:
            self._calls.discard(mark)

    def wait_until_idle(self) -> None:
        """Let the agent's calls finish first, since busy threads of one process slow each other."""
        patience = Deadline.after(_IDLE_SECONDS)
        while self._calls and not patience.passed():
            time.sleep(_POLL_SECONDS)

    def is_outdated(self) -> bool:
        """Check whether the config now names another store or embedder than those that are open."""
        if self._engine is None:
            return False
        try:
            return not load_config(None, _NO_PROJECT).opens_the_same(self._engine.config)
        except VmemError:  # The call meets the same failure, and reports it.
            return False

    def start_maintenance(self, host_chat: ChatProvider | None = None) -> None:
        """Load the model before the first prompt, then do the background work."""
        self._host_chat = host_chat
        threading.Thread(target=self._maintain, name="vmem-maintenance", daemon=True).start()

    def finish(self, seconds: float) -> None:
        """Stop the background work, after reading what is queued and syncing. The rest stays queued."""
        self._stop.set()
        finish_session(self._opened, Deadline.after(seconds))

    def close(self) -> None:
        self._stop.set()
        if self._engine:
            self._engine.close()

    def _run(self, operation: Operation, request: Request, deadline: Deadline, origin: str) -> Reply:
        arguments = operation.checked(request.arguments)
        folder = _project_folder(request.folder or self.folder or ".")
        session, transcript, agent = (
            storable(given or "") or None for given in (request.session, request.transcript, request.agent)
        )
        opener = partial(self._view, Caller(operation.actor, origin, session), folder)
        call = Call(opener, folder, session, transcript, self._host_chat, agent, deadline, self._is_lasting)
        reply = operation.run(call, arguments)
        Problems(Paths.locate()).clear(operation.name)
        return reply

    def _view(self, caller: Caller, folder: str) -> "Engine":
        engine = self._opened()
        with suppress(StoreUnreachableError):  # A save then waits in the outbox.
            engine.sequence()  # It raises an error once a newer vmem has upgraded the store.
        is_hosts = self._host_chat and load_config(None, _NO_PROJECT).settings.chat.name == "host"
        view = engine.view(caller, folder, chat=self._host_chat if is_hosts else None)
        if self._host_chat:
            view.chat_models.attach(self._origin, self._host_chat)
        return view

    def _opened(self) -> "Engine":
        with self._opening:
            # Calls that are under way keep the old engine, whose connections close with its last user.
            if self._engine is None or self.is_outdated():
                from vmem.engine import Engine

                config = load_config(None, _NO_PROJECT)
                key = repr(config.settings.embedder)
                # Kept across failures to open, since a shared one waits for the model in a thread.
                if self._embedder and key not in self._embedders:
                    self._embedders[key] = self._embedder(config)
                self._engine = Engine.open(
                    caller=Caller("system", self._origin),
                    folder=_NO_PROJECT,
                    download=False,
                    embedder=self._embedders.get(key),
                )
            return self._engine

    def _maintain(self) -> None:
        while not (self._stop.is_set() or os.environ.get(INSIDE_SUMMARIZER)):
            try:
                engine = self._view(Caller("system", self._origin), _NO_PROJECT)
            except VmemError:  # Each call meets the same failure, and reports it.
                self._stop.wait(_RETRY_OPEN_SECONDS)
                continue
            self.wait_until_idle()
            with suppress(VmemError):  # Likewise each search.
                if engine.embeddings.is_installed():
                    engine.embeddings.check()
                engine.folder_sync.request()
                _ = engine.injection, engine.searcher  # Imported now, and not during the first prompt.
            self._stop.wait(_FIRST_PROMPT_SECONDS)
            engine.maintenance.run_until_stopped(self._stop)


def report_unexpected(name: str, error: Exception) -> VmemError:
    """Log a fault of vmem's own, keep it for Health, and return it as an error to show."""
    log.error("Unexpected failure in %s", name, exc_info=error)
    message = Message(
        "Unexpected failure in {name} ({reason}). The log has more.",
        name=name,
        reason=f"{type(error).__name__}: {error}",
    )
    Problems(Paths.locate()).report(name, message)
    return VmemError(message)


def _operations(name: str) -> tuple[Operation, ...]:
    """Return the table that would hold this name. A hook should not wait for the others to be imported."""
    if name == "command":
        from vmem.servers.slash import COMMAND

        return (COMMAND,)
    if name.startswith("memory_"):
        from vmem.servers.tools import TOOLS

        return TOOLS
    return TURNS


def _project_folder(given: str) -> str:
    with suppress(OSError, RuntimeError, ValueError):
        if (folder := Path(given).expanduser().absolute()).is_dir():
            return str(folder)
    raise InvalidInputError(f"The project folder {one_line(given)} does not exist.")
