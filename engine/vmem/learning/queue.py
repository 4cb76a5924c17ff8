"""Sessions waiting to be read. Each is a small file, so queueing needs no database and survives a crash."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from vmem.config.guard import INSIDE_SUMMARIZER
from vmem.config.paths import Paths
from vmem.errors import StoreError
from vmem.files import write_private
from vmem.model.clock import now
from vmem.model.ids import digest, new_id

_LONGEST_WAIT = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Job:
    """It names a transcript and holds none of its text."""

    transcript: str
    session: str | None
    folder: str
    ticket: str
    queued_at: datetime
    failures: int = 0
    retry_at: datetime | None = None
    error: str = ""

    @property
    def key(self) -> str:
        return digest(self.transcript, self.session or "")


class CaptureQueue:
    def __init__(self, paths: Paths) -> None:
        self._folder = paths.data / "queue"

    def add(self, transcript: str | Path, session: str | None, folder: str) -> None:
        if os.environ.get(INSIDE_SUMMARIZER):
            return
        job = Job(str(Path(transcript).absolute()), session, folder, new_id(), now())
        superseded = list(self._folder.glob(f"{job.key}-*.json"))
        if earlier := next(filter(None, map(_read, superseded)), None):
            job = replace(earlier, ticket=job.ticket)
        try:
            write_private(self._path(job), msgspec.json.encode(job))
            for path in superseded:
                path.unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(f"Cannot queue the session in {self._folder}: {error.strerror}.") from error

    def jobs(self) -> list[Job]:
        """Oldest first. A job stays until it is finished, so one that a crash interrupted comes up again."""
        return sorted(filter(None, map(_read, self._folder.glob("*.json"))), key=lambda job: job.queued_at)

    def finish(self, job: Job) -> None:
        """A turn that ended meanwhile has another ticket, and stays queued."""
        with suppress(OSError):
            self._path(job).unlink()

    def postpone(self, job: Job, error: str) -> None:
        wait = min(timedelta(seconds=30 * 2 ** min(job.failures, 10)), _LONGEST_WAIT)
        with suppress(OSError):
            later = replace(job, failures=job.failures + 1, retry_at=now() + wait, error=error)
            if self._path(job).exists():
                write_private(self._path(job), msgspec.json.encode(later))

    def _path(self, job: Job) -> Path:
        return self._folder / f"{job.key}-{job.ticket}.json"


def _read(path: Path) -> Job | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Job)
    except (OSError, msgspec.DecodeError):
        return None
