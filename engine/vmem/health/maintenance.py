"""There is no daemon: whichever long-lived process is idle does the maintenance, under one lock."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import Struct

from vmem.config.layers import Config
from vmem.errors import Message, StoreBusyError, StoreError, StoreUnreachableError, VmemError
from vmem.journal.reindex import rebuild
from vmem.locks import locked
from vmem.model.clock import now
from vmem.model.health import Check
from vmem.model.progress import OnProgress, ignore_progress
from vmem.ports.storage import VectorBackend
from vmem.problems import Problems
from vmem.retrieval.embeddings import Embeddings
from vmem.sessions.ledger import Receipts

_AREA = "Maintenance"
_TICK_SECONDS = 1
_AFTER_A_CHANGE_SECONDS = 5
_WITHOUT_A_CHANGE_SECONDS = 600
_AFTER_A_FAILURE_SECONDS = 60
_OVERDUE_AFTER = timedelta(minutes=10)

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Round:
    """One pass over the tasks."""

    on_progress: OnProgress
    should_stop: Callable[[], bool]
    force: bool
    """A person asked for it, so nothing waits for its turn."""
    is_last: bool = False
    """The process is about to end."""
    embedded: int = 0
    failures: list[str] = field(default_factory=list)

    def count_embedded(self, count: int) -> None:
        self.embedded += count


class Task(Struct, frozen=True):
    name: str
    work: Callable[[Round], object]
    eager: bool = False
    """Cheap when there is nothing to do, and its work can arrive without a change to the store."""
    seconds_between: float = 0


class Maintained(Struct, frozen=True):
    model_installed: bool
    embedded: int
    without_vectors: int
    failures: tuple[str, ...]


@dataclass
class Maintenance:
    lock: "MaintenanceLock"
    backend: VectorBackend
    embeddings: Embeddings
    receipts: Receipts
    problems: Problems
    tasks: Sequence[Task]
    config: Config
    _resting: dict[str, float] = field(default_factory=dict)

    def rebuild(self, on_progress: OnProgress = ignore_progress) -> None:
        """Derive the state and the indexes afresh from the revisions."""
        rebuild(self.backend, on_progress)
        self.embeddings.fill_all(on_progress, lambda: False)

    def run(self, on_progress: OnProgress = ignore_progress) -> Maintained:
        """Do all that is owed now, retrying what failed."""
        self.receipts.drop_old()
        installed = self.embeddings.install(on_progress, force=True)
        run = Round(on_progress, lambda: False, force=True)
        self._work(run, self.tasks, wait=30)
        return Maintained(installed, run.embedded, self.embeddings.count_missing(), tuple(run.failures))

    def run_eager(self, should_stop: Callable[[], bool], *, is_last: bool = False) -> None:
        """Do the queued work alone. It is left to a process that is at it, unless this one is ending."""
        eager = [task for task in self.tasks if task.eager]
        with self._reporting():
            self._work(
                Round(ignore_progress, should_stop, force=False, is_last=is_last), eager, wait=0.5 * is_last
            )

    def run_until_stopped(self, stop: threading.Event, on_progress: OnProgress = ignore_progress) -> None:
        """Work as the body of a background thread, until `stop` is set or the config changes.

        Its tasks were built from the old config, so the caller goes on with a new view of the engine.
        """

        def should_stop() -> bool:
            return stop.is_set() or not self.config.is_current()

        seen, last_pass = None, -float("inf")
        while not should_stop():
            with self._reporting(stop):
                sequence, since = self.backend.sequence(), time.monotonic() - last_pass
                if since < (_WITHOUT_A_CHANGE_SECONDS if sequence == seen else _AFTER_A_CHANGE_SECONDS):
                    self.run_eager(should_stop)
                else:
                    last_pass = time.monotonic()
                    if seen is None:
                        self.receipts.drop_old()
                    if not self.embeddings.is_installed():
                        self.run_eager(should_stop)  # Queued work does not wait for a download.
                        self.embeddings.install(on_progress)
                    self._work(Round(on_progress, should_stop, force=False), self.tasks, wait=0)
                    seen = sequence
            stop.wait(_TICK_SECONDS)

    def _work(self, run: Round, tasks: Sequence[Task], wait: float) -> None:
        with ExitStack() as held:
            try:
                held.enter_context(self.lock.held(wait))
            except StoreBusyError:
                # The holder may be waiting for a chat model. Queued work is safe to do beside it.
                if not run.is_last:
                    raise
            for task in tasks:
                if not run.should_stop() and (
                    run.force or self._resting.get(task.name, 0) <= time.monotonic()
                ):
                    self._do(task, run)
        self.problems.clear(_AREA)

    def _do(self, task: Task, run: Round) -> None:
        """Run one task, whose failure stops no other."""
        try:
            task.work(run)
        except (StoreBusyError, StoreUnreachableError):
            raise
        except Exception as error:
            if run.should_stop():  # The engine may have been closed under it.
                return
            if not isinstance(error, VmemError):
                log.exception("The task %s failed", task.name)
            run.failures.append(str(error))
            self._resting[task.name] = time.monotonic() + _AFTER_A_FAILURE_SECONDS
            reason = error.message if isinstance(error, VmemError) else str(error)
            self.problems.report(Message("{what} upkeep", what=task.name), reason)
        else:
            self._resting[task.name] = time.monotonic() + task.seconds_between
            self.problems.clear(f"{task.name} upkeep")

    @contextmanager
    def _reporting(self, stop: threading.Event | None = None) -> Iterator[None]:
        try:
            yield
        except (StoreBusyError, StoreUnreachableError) as error:
            log.debug("Maintenance is put off: %s", error)
        except VmemError as error:
            if not (stop and stop.is_set()):
                self.problems.report(_AREA, error.message)
            if stop:
                stop.wait(_AFTER_A_FAILURE_SECONDS)


class MaintenanceLock:
    """Lets one process at a time do the maintenance."""

    def __init__(self, store_folder: Path) -> None:
        self._path = store_folder / "maintenance.lock"
        self._taken = store_folder / "maintenance.taken"

    @contextmanager
    def held(self, wait: float) -> Iterator[None]:
        message = "Another vmem process is doing the maintenance. Leave it to finish, or see `vmem doctor`."
        with locked(self._path, wait, StoreBusyError(message)):
            with suppress(OSError):
                self._taken.touch(0o600)
            yield

    def checks(self) -> Iterator[Check]:
        """Name the process that holds the lock, if it does not let go within a moment."""
        with suppress(StoreError):
            try:
                with self.held(wait=1):
                    return
            except StoreBusyError:
                pass
            since = self._taken if self._taken.exists() else self._path
            taken = datetime.fromtimestamp(since.stat().st_mtime, UTC)
            detail = Message(
                "Background work has waited since {time} for this process: {process}.",
                time=f"{taken.astimezone():%Y-%m-%d %H:%M}",
                process=", ".join(self._holders()) or "?",
            )
            if now() - taken < _OVERDUE_AFTER:
                yield Check("Maintenance", "green", detail)
            else:
                yield Check("Maintenance", "yellow", detail, "If it is stuck, end it. Another takes over.")

    def _holders(self) -> Iterator[str]:
        import psutil

        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if any(file.path == str(self._path.resolve()) for file in process.open_files()):
                    yield f"{process.pid} ({' '.join(Path(word).name for word in process.cmdline()[:3])})"
