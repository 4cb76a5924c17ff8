"""There is no daemon: whichever long-lived process is idle does the upkeep, under one lock."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from vmem.config.paths import make_private_folder
from vmem.curation.eraser import Eraser
from vmem.errors import StoreBusyError, StoreError, VmemError
from vmem.health.problems import Problems
from vmem.injection.receipts import Receipts
from vmem.journal.projection import Projection
from vmem.model.progress import OnProgress, ignore_progress
from vmem.ports.storage import VectorBackend
from vmem.retrieval.embeddings import Embeddings

_AREA = "Maintenance"
_IDLE_SECONDS = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Maintained:
    model_installed: bool
    embedded: int
    without_vectors: int


class Maintenance:
    def __init__(
        self,
        data_folder: Path,
        backend: VectorBackend,
        embeddings: Embeddings,
        receipts: Receipts,
        eraser: Eraser,
        problems: Problems,
    ) -> None:
        self._lock_file = data_folder / "maintenance.lock"
        self._backend = backend
        self._embeddings = embeddings
        self._receipts = receipts
        self._eraser = eraser
        self._problems = problems

    def run(self, on_progress: OnProgress = ignore_progress, *, rebuild: bool = False) -> Maintained:
        """Do all that is owed now, retrying a failed download. `rebuild` derives the indexes afresh."""
        if rebuild:
            Projection(self._backend).rebuild()
        self._receipts.drop_old()
        return self._work(on_progress, lambda: False, insist=True)

    def keep_up(self, stop: threading.Event, on_progress: OnProgress = ignore_progress) -> None:
        """The body of a background thread: work whenever the store has changed, until `stop` is set."""
        seen = None
        while not stop.is_set():
            try:
                if seen is None:
                    self._receipts.drop_old()
                sequence = self._backend.sequence()
                if sequence != seen or not self._embeddings.is_installed():
                    self._work(on_progress, stop.is_set, insist=False)
                seen = sequence
            except StoreBusyError:
                log.debug("Upkeep is put off: another process is at it, or is writing.")
            except VmemError as error:
                if not stop.is_set():
                    self._problems.report(_AREA, str(error))
                    stop.wait(12 * _IDLE_SECONDS)
            stop.wait(_IDLE_SECONDS)

    def _work(self, on_progress: OnProgress, should_stop: Callable[[], bool], *, insist: bool) -> Maintained:
        from filelock import FileLock, Timeout

        installed = self._embeddings.install(on_progress, insist=insist)
        try:
            make_private_folder(self._lock_file.parent)
            with FileLock(self._lock_file, timeout=30 if insist else 0, mode=0o600):
                self._eraser.finish()
                embedded = self._embeddings.fill_all(on_progress, should_stop)
        except Timeout:
            raise StoreBusyError(
                "Another vmem process is doing the upkeep now. Leave it to finish."
            ) from None
        except OSError as error:
            raise StoreError(f"Cannot write {self._lock_file}: {error.strerror}.") from error
        self._problems.clear(_AREA)
        return Maintained(installed, embedded, self._embeddings.count_missing() if insist or embedded else 0)
