"""Watches the store for other processes' writes and for what lapses with time, and runs the upkeep."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from vmem.engine import Engine
from vmem.errors import ProviderError, VmemError
from vmem.model.pause import Pause
from vmem.model.progress import Progress
from vmem.model.query import Selection
from vmem.model.scope import Scope
from vmem_tui.runtime.calls import Calls, OnFailure

POLL_SECONDS = 0.3
_AGES_CHANGE_EVERY = 60
_PROGRESS_STALE_SECONDS = 15


@dataclass(frozen=True)
class Reading:
    """The state of the store, in as much detail as it takes to notice any change."""

    sequence: int
    expired: int
    minute: int
    model_ready: bool
    scope: Scope
    pauses: tuple[Pause, ...]
    in_force: tuple[Pause, ...]
    """The pauses that apply to this folder's project."""


class Pulse:
    def __init__(
        self, engine: Engine, calls: Calls, report: OnFailure, on_change: Callable[[], None]
    ) -> None:
        self.reading: Reading | None = None
        self.last_visit: datetime | None = None
        self._progress: tuple[Progress, float] | None = None
        self._engine = engine
        self._calls = calls
        self._report = report
        self._on_change = on_change
        self._model_ready = False
        self._failure = ""
        self._stop = threading.Event()

    @property
    def progress(self) -> Progress | None:
        """The upkeep's job, while there is one. A job that fails just stops reporting."""
        latest = self._progress
        return latest[0] if latest and time.monotonic() - latest[1] < _PROGRESS_STALE_SECONDS else None

    def poll(self, *, hold_keys: bool = False) -> None:
        first = self.reading is None
        self._calls.read(self, self._read, self._take, failed=self._fail, hold_keys=hold_keys or first)

    def stop(self) -> None:
        self._stop.set()

    def _read(self) -> Reading:
        engine, before = self._engine, self.reading
        sequence = engine.sequence()
        if before is None:
            self.last_visit = engine.visits.last()
        scope = before.scope if before and before.sequence == sequence else engine.scopes.find()
        return Reading(
            sequence,
            engine.catalog.count(Selection(state="expired")),
            int(time.time() // _AGES_CHANGE_EVERY),
            self._model_ready,
            scope,
            tuple(engine.pauses.all()),
            tuple(engine.pauses.in_force(scope.id)),
        )

    def _take(self, reading: Reading) -> None:
        before, self.reading, self._failure = self.reading, reading, ""
        if before is None:
            for job in (self._keep_up, self._warm_model):
                threading.Thread(target=job, name="vmem-upkeep", daemon=True).start()
        if reading != before:
            self._on_change()

    def _fail(self, error: VmemError) -> None:
        if str(error) != self._failure:
            self._failure = str(error)
            self._report(error)

    def _keep_up(self) -> None:
        self._engine.maintenance.keep_up(self._stop, self._note_progress)

    def _note_progress(self, progress: Progress) -> None:
        self._progress = None if progress.done == progress.total else (progress, time.monotonic())

    def _warm_model(self) -> None:
        embeddings = self._engine.embeddings
        # The first wait leaves the processor to the first paint.
        while embeddings.model and not self._stop.wait(POLL_SECONDS):
            if embeddings.is_installed():
                with suppress(ProviderError):  # Health runs the same check, and shows the mend.
                    embeddings.check()
                    self._model_ready = True
                return
