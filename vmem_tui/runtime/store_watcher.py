"""Watches the store for other processes' writes and for what lapses with time, and runs the maintenance."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime

from msgspec import Struct

from vmem.engine import Engine
from vmem.errors import ProviderError, StoreError, VmemError
from vmem.model.candidate import Candidate
from vmem.model.conflict import Conflict
from vmem.model.health import Finding, Problem
from vmem.model.progress import Progress
from vmem.model.query import Selection
from vmem.model.scope import GLOBAL, Scope
from vmem.model.session import Pause
from vmem_tui.runtime.calls import Calls, OnFailure

POLL_SECONDS = 0.3
MANY = 100
"""What waits is counted up to this, since each item has to be read."""
_AGES_CHANGE_EVERY = 60
_PROGRESS_STALE_SECONDS = 15


Waiting = Candidate | Conflict | Finding


class StoreState(Struct, frozen=True):
    """The state of the store, in as much detail as it takes to notice any change."""

    sequence: int
    expired: int
    minute: int
    model_ready: bool
    scope: Scope
    pauses: tuple[Pause, ...]
    in_force: tuple[Pause, ...]
    """The pauses that apply to this folder's project."""
    waiting: int
    """Candidates and conflicts. What could be tidied is not urgent, and is slow to find."""
    waiting_anywhere: int
    problems: tuple[Problem, ...]
    to_join: Scope | None
    """Another project's scope, which this folder's config names and the person has not accepted."""

    @property
    def visible(self) -> tuple[str, ...]:
        return _visible(self.scope)


class StoreWatcher:
    def __init__(
        self, engine: Engine, calls: Calls, report: OnFailure, on_change: Callable[[bool], None]
    ) -> None:
        """Set up the watcher. `on_change` is told whether the store has just come back."""
        self.state: StoreState | None = None
        self.last_visit: datetime | None = None
        self.failure = ""
        """Why the store cannot be read, for as long as it cannot."""
        self._progress: tuple[Progress, float] | None = None
        self._engine = engine
        self._calls = calls
        self._report = report
        self._on_change = on_change
        self._model_ready = False
        self._stop = threading.Event()

    @property
    def progress(self) -> Progress | None:
        """Return the progress of maintenance, if it is recent. A job that fails just stops reporting."""
        latest = self._progress
        return latest[0] if latest and time.monotonic() - latest[1] < _PROGRESS_STALE_SECONDS else None

    def poll(self, *, hold_keys: bool = False) -> None:
        first = self.state is None
        self._calls.read(self, self._read, self._take, failed=self._fail, hold_keys=hold_keys or first)

    def stop(self) -> None:
        self._stop.set()

    def _read(self) -> StoreState:
        engine, before = self._engine, self.state
        sequence = engine.sequence()
        minute = int(time.time() // _AGES_CHANGE_EVERY)
        if before is None:
            # Counting what waits loads much of the engine, so the first paint leaves it to the next poll.
            self.last_visit = engine.visits.last()
            scope, to_join, waiting, minute = engine.scopes.find(), None, (0, 0), 0
        elif (before.sequence, before.minute) == (sequence, minute):
            scope, to_join = before.scope, before.to_join
            waiting = (before.waiting, before.waiting_anywhere)
        else:
            scope, to_join = engine.scopes.find(), engine.scopes.pending_join()
            waiting = self._waiting(_visible(scope)), self._waiting(None)
        return StoreState(
            sequence,
            engine.catalog.count(Selection(state="expired")),
            minute,
            self._model_ready,
            scope,
            tuple(engine.pauses.all()),
            tuple(engine.pauses.in_force(scope.id)),
            *waiting,
            tuple(engine.problems.all()),
            to_join,
        )

    def _waiting(self, scope_ids: tuple[str, ...] | None) -> int:
        inbox, conflicts = self._engine.inbox, self._engine.conflicts
        if inbox.count(scope_ids) >= MANY or conflicts.count(scope_ids, most=MANY) >= MANY:
            return MANY
        return len(one_for_each_note([*inbox.list(scope_ids), *conflicts.list(scope_ids)]))

    def _take(self, state: StoreState) -> None:
        before, was_failing = self.state, self.failure
        self.state, self.failure = state, ""
        if before is None:
            for job in (self._maintain, self._warm_model):
                threading.Thread(target=job, name="vmem-maintenance", daemon=True).start()
        if state != before or was_failing:
            self._on_change(bool(was_failing))

    def _fail(self, error: VmemError) -> None:
        was_failing, self.failure = self.failure, str(error)
        if not was_failing:
            self._report(error)

    def _maintain(self) -> None:
        while not self._stop.wait(POLL_SECONDS):  # The first paint comes first.
            with suppress(VmemError):  # The config is being edited.
                engine = self._engine.view(self._engine.caller)
                if engine.config.opens_the_same(self._engine.config):
                    engine.maintenance.run_until_stopped(self._stop, self._note_progress)

    def _note_progress(self, progress: Progress) -> None:
        self._progress = None if progress.done == progress.total else (progress, time.monotonic())

    def _warm_model(self) -> None:
        embeddings = self._engine.embeddings
        # The first wait leaves the processor to the first paint.
        while embeddings.model and not self._stop.wait(POLL_SECONDS):
            try:
                if embeddings.is_installed():
                    embeddings.check()
                    self._model_ready = True
                    return
            except StoreError:  # It is away for now, or closed because the person has quit.
                continue
            except ProviderError:  # Health runs the same check, and shows the fix.
                return


def one_for_each_note(items: Iterable[Waiting]) -> list[Waiting]:
    """Keep the first item about each note. The next shows once that is decided, if it still holds."""
    kept, seen = [], set[str]()
    for item in items:
        if isinstance(item, Conflict):
            notes = {side.memory_id for side in item.sides if side.memory_id}
        else:
            notes = {item.id, *(item.targets if isinstance(item, Candidate) else ())}
        if seen.isdisjoint(notes):
            kept.append(item)
            seen |= notes
    return kept


def few_or_many(count: int) -> str:
    return str(count) if count < MANY else f"{MANY - 1}+"


def _visible(scope: Scope) -> tuple[str, ...]:
    return tuple(dict.fromkeys((scope.id, GLOBAL)))
