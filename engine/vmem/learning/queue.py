"""Sessions waiting to be read. Each is a small file, so queueing needs no database and survives a crash."""

import os
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vmem.chat.budget import BudgetSpentError
from vmem.config.guard import INSIDE_SUMMARIZER
from vmem.config.paths import Paths
from vmem.errors import StoreBusyError, StoreError, StoreUnreachableError, VmemError
from vmem.files import write_private
from vmem.model.clock import now
from vmem.model.ids import digest, new_id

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

    @property
    def is_due(self) -> bool:
        """Whether to try it unasked. One that keeps failing waits for a new turn or for `vmem maintain`."""
        return self.failures < MAX_FAILURES and (self.retry_at is None or self.retry_at <= now())

    @property
    def key(self) -> str:
        return digest(self.transcript, self.session or "")


class CaptureQueue:
    def __init__(self, paths: Paths) -> None:
        self._folder = paths.data / "queue"

    def add(
        self,
        transcript: str | Path,
        session: str | None,
        folder: str,
        scope: str | None = None,
        host: str = "",
    ) -> None:
        if os.environ.get(INSIDE_SUMMARIZER):
            return
        path = str(Path(transcript).absolute())
        job = Job(
            path, session, folder, new_id(), now(), scope=scope, host=host, turn_at=None if host else now()
        )
        superseded = list(self._folder.glob(f"{job.key}-*.json"))
        if earlier := next(filter(None, map(_read, superseded)), None):
            job = replace(
                job,
                queued_at=earlier.queued_at,
                error=earlier.error,
                has_backlog=earlier.has_backlog or bool(earlier.host),
            )
        try:
            write_private(self._path(job), msgspec.json.encode(job))
            for old in superseded:
                old.unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(
                "Cannot queue the session in {folder}: {reason}.", folder=self._folder, reason=error.strerror
            ) from error

    def jobs(self) -> list[Job]:
        """Return them oldest first. A job stays until it is finished, so it outlasts a crash."""
        return sorted(filter(None, map(_read, self._folder.glob("*.json"))), key=lambda job: job.queued_at)

    def finish(self, job: Job) -> None:
        """Remove a job. A turn that ended meanwhile has another ticket, and stays queued."""
        with suppress(OSError):
            self._path(job).unlink()

    def postpone(self, job: Job, error: VmemError | None) -> None:
        """Put a job off, for longer at each failure. What passes by itself is not counted as one."""
        failures, wait = job.failures, _SHORTEST_WAIT
        if error is None or isinstance(error, BudgetSpentError):
            wait = _LONGEST_WAIT
        elif not isinstance(error, StoreBusyError | StoreUnreachableError):
            failures, wait = failures + 1, min(wait * 4 ** min(failures, MAX_FAILURES), _LONGEST_WAIT)
        self.update(replace(job, failures=failures, retry_at=now() + wait, error=str(error or "")))

    def update(self, job: Job) -> None:
        with suppress(OSError):
            if self._path(job).exists():
                write_private(self._path(job), msgspec.json.encode(job))

    def _path(self, job: Job) -> Path:
        return self._folder / f"{job.key}-{job.ticket}.json"


def _read(path: Path) -> Job | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Job)
    except (OSError, msgspec.DecodeError):
        return None
