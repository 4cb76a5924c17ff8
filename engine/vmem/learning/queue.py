"""Sessions that wait in the spool to be read."""

import os
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from vmem.chat.budget import BudgetSpentError
from vmem.config.paths import INSIDE_SUMMARIZER
from vmem.errors import StoreBusyError, StoreError, StoreUnreachableError, UnbilledError, VmemError
from vmem.model.clock import now
from vmem.model.ids import digest, new_id
from vmem.model.transcript import Account
from vmem.scopes.places import identify
from vmem.spool import Spool

MAX_FAILURES = 5
_SHORTEST_WAIT = timedelta(seconds=30)
_LONGEST_WAIT = timedelta(hours=1)


class Job(Struct, frozen=True):
    """It names a transcript and holds none of its text."""

    transcript: str
    session: str | None
    folder: str
    ticket: str
    queued_at: datetime
    failures: int = 0
    retry_at: datetime | None = None
    error: str = ""
    scope: str | None = None
    """Where it goes, if not to its folder's scope."""
    host: str = ""
    """Set once its messages are kept, and only the chat model has yet to read them."""
    has_backlog: bool = False
    """Turns before this one are waiting for the chat model."""
    turn_at: datetime | None = None
    """When its last turn ended. None if it need not go quiet first."""
    by_agent: bool = False
    """An agent asked for it, and not a host's hook or the person."""
    said_at: datetime | None = None
    """When its last message was said, once that is known."""
    account: Account | None = None
    """Set with `host`."""
    repository: str = ""
    """The main working tree, which stands in for a folder that is removed meanwhile."""

    @property
    def is_due(self) -> bool:
        """Whether to try it unasked. One that keeps failing waits for a new turn or for `vmem maintain`."""
        return self.failures < MAX_FAILURES and (self.retry_at is None or self.retry_at <= now())

    @property
    def key(self) -> str:
        return digest(self.transcript, self.session or "")

    @property
    def name(self) -> str:
        return f"{self.key}-{self.ticket}"


class CaptureQueue:
    def __init__(self, store_folder: Path) -> None:
        self._spool = Spool(store_folder, "sessions", Job)

    def add(
        self,
        transcript: str | Path,
        session: str | None,
        folder: str,
        scope: str | None = None,
        account: Account | None = None,
        *,
        said_at: datetime | None = None,
        by_agent: bool = False,
    ) -> None:
        if os.environ.get(INSIDE_SUMMARIZER):
            return
        path = str(Path(transcript).absolute())
        job = Job(path, session, folder, new_id(), now(), scope=scope, turn_at=None if account else now())
        job = replace(job, host=account.host if account else "", account=account)
        job = replace(job, said_at=said_at, by_agent=by_agent, repository=str(identify(folder).path))
        superseded = dict(self._spool.claim(f"{job.key}-*"))
        if earlier := next(iter(superseded.values()), None):
            job = replace(
                job,
                queued_at=earlier.queued_at,
                error=earlier.error,
                has_backlog=earlier.has_backlog or bool(earlier.host),
            )
        self._spool.put(job.name, job)
        self._spool.acknowledge(*superseded)

    def jobs(self) -> list[Job]:
        """Return them oldest first. A job stays until it is finished, so it outlasts a crash."""
        jobs = (
            replace(job, folder=job.repository) if job.repository and not Path(job.folder).is_dir() else job
            for _, job in self._spool.claim()
        )
        return sorted(jobs, key=lambda job: job.queued_at)

    def finish(self, job: Job) -> None:
        """Remove a job. A turn that ended meanwhile has another ticket, and stays queued."""
        self._spool.acknowledge(job.name)

    def postpone(self, job: Job, error: VmemError | None) -> None:
        """Put a job off, for longer at each failure. What passes by itself is not counted as one."""
        failures, wait = job.failures, _SHORTEST_WAIT
        if error is None or isinstance(error, BudgetSpentError):
            wait = _LONGEST_WAIT
        elif not isinstance(error, StoreBusyError | StoreUnreachableError | UnbilledError):
            failures, wait = failures + 1, min(wait * 4 ** min(failures, MAX_FAILURES), _LONGEST_WAIT)
        self.update(replace(job, failures=failures, retry_at=now() + wait, error=str(error or "")))

    def update(self, job: Job) -> None:
        with suppress(StoreError):
            if self._spool.names(job.name):
                self._spool.put(job.name, job)
