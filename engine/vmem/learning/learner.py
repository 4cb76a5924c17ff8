"""Getting transcripts to capture: by hand, from the queue, or from a project's past."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from vmem.errors import InvalidInputError, NotFoundError, VmemError
from vmem.learning.capture import Capture
from vmem.learning.queue import CaptureQueue, Job
from vmem.model.clock import from_millis, now, to_millis
from vmem.model.progress import OnProgress, Progress, ignore_progress
from vmem.model.session import Captured
from vmem.model.transcript import Transcript
from vmem.ports.learning import Summarizer
from vmem.ports.storage import VectorBackend
from vmem.problems import Problems
from vmem.scopes.directory import Scopes

if TYPE_CHECKING:
    from vmem.learning.transcripts.discovery import PastSession

_AREA = "Capture"
_LAST_SUCCESS = ("capture", "last-success")


@dataclass(frozen=True, slots=True)
class CaptureStatus:
    queued: int
    failing: int
    error: str
    last_success: datetime | None


class Learner:
    def __init__(
        self,
        backend: VectorBackend,
        queue: CaptureQueue,
        capture: Capture,
        scopes_at: Callable[[str | None], Scopes],
        summarizer: Callable[[], Summarizer],
        best_summarizer: Callable[[], Summarizer],
        problems: Problems,
    ) -> None:
        """`scopes_at` gives the scopes as seen from a folder, or from the engine's own for None."""
        self._backend = backend
        self._queue = queue
        self._capture = capture
        self._scopes_at = scopes_at
        self._summarizer = summarizer
        self._best_summarizer = best_summarizer
        self._problems = problems

    def enqueue(self, transcript: str | Path | None, session: str | None, folder: str) -> None:
        """For the end of a turn. With no transcript, the session is in opencode's store."""
        self._queue.add(_located(transcript, session), session, folder)

    def capture(
        self, path: str | Path | None, scope: str | None = None, *, session: str | None = None
    ) -> Captured:
        """Read a transcript now. Each session goes to its own folder's scope, if that folder is here."""
        return self._capture_file(_located(path), session, scope, self._summarizer(), from_start=False)

    def summarize(
        self, path: str | Path | None, scope: str | None = None, *, session: str | None = None
    ) -> Captured:
        """Go through a session again from its start, with the chat model if there is one."""
        return self._capture_file(_located(path), session, scope, self._best_summarizer(), from_start=True)

    def past_sessions(self, scope: str | None = None) -> list["PastSession"]:
        """The scope's sessions in the hosts' own stores, oldest first."""
        from vmem.learning.transcripts.discovery import past_sessions

        @cache
        def scope_id_at(folder: str) -> str | None:
            try:
                return self._scopes_at(folder).find().id
            except VmemError:  # Another project's broken config is not this one's concern.
                return None

        wanted = self._scopes_at(None).find(scope).id
        return [past for past in past_sessions() if past.folder and scope_id_at(past.folder) == wanted]

    def latest_session(self, scope: str | None = None, session: str | None = None) -> "PastSession":
        if not (found := [past for past in self.past_sessions(scope) if session in (None, past.session_id)]):
            raise NotFoundError("No such session of this project was found. Give the path of a transcript.")
        return found[-1]

    def backfill(
        self,
        scope: str | None = None,
        on_progress: OnProgress = ignore_progress,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> Captured:
        """Read the scope's past sessions. It can be stopped and run again."""
        sessions, result, summarizer = self.past_sessions(scope), Captured(), self._summarizer()
        for done, past in enumerate(sessions):
            on_progress(Progress("Reading past sessions", done, len(sessions)))
            if should_stop():
                break
            try:
                result += self._capture_file(past.path, past.session_id, scope, summarizer, from_start=False)
            except (InvalidInputError, NotFoundError) as error:
                result += Captured(skipped=(str(error),))
        return result

    def drain(self, should_stop: Callable[[], bool], *, insist: bool = False) -> Captured:
        """Work through the queue. A job that fails waits longer each time, unless told to `insist`."""
        result = Captured()
        for job in self._queue.jobs():
            if not should_stop() and (insist or job.retry_at is None or job.retry_at <= now()):
                result += self._work(job, should_stop)
        return result

    def status(self) -> CaptureStatus:
        jobs, success = self._queue.jobs(), self._backend.local.get(*_LAST_SUCCESS)
        failing = [job for job in jobs if job.failures]
        return CaptureStatus(
            len(jobs), len(failing), failing[-1].error if failing else "", success and from_millis(success)
        )

    def _work(self, job: Job, should_stop: Callable[[], bool]) -> Captured:
        result = Captured()
        try:
            scopes = self._scopes_at(job.folder)
            for transcript in _read(Path(job.transcript), job.session):
                if not (
                    done := self._capture.learn(
                        transcript, scopes, None, self._summarizer(), should_stop=should_stop
                    )
                ):
                    return result
                result += done
        except (InvalidInputError, NotFoundError) as error:
            # The host deleted it, or never wrote it. Waiting would not help.
            if Path(job.transcript).exists() and isinstance(error, InvalidInputError):
                self._problems.report(_AREA, str(error))
            self._queue.finish(job)
            return Captured(skipped=(str(error),))
        except VmemError as error:
            self._queue.postpone(job, str(error))
            return Captured(skipped=(str(error),))
        self._queue.finish(job)
        self._note_success(result)
        if result.skipped:
            self._problems.report(_AREA, f"Part of a session could not be read: {result.skipped[0]}")
        else:
            self._problems.clear(_AREA)
        return result

    def _capture_file(
        self, path: Path, session: str | None, scope: str | None, summarizer: Summarizer, *, from_start: bool
    ) -> Captured:
        result = Captured()
        for transcript in _read(path, session):
            folder = transcript.folder if transcript.folder and Path(transcript.folder).is_dir() else None
            scopes = self._scopes_at(folder)
            result += (
                self._capture.learn(transcript, scopes, scope, summarizer, from_start=from_start)
                or Captured()
            )
        self._note_success(result)
        return result

    def _note_success(self, result: Captured) -> None:
        if result.messages:
            with self._backend.transaction():
                self._backend.local.put(*_LAST_SUCCESS, to_millis(now()))


def _read(path: Path, session: str | None) -> list[Transcript]:
    # Imported here, since a prompt has no use for the readers.
    from vmem.learning.transcripts.reader import read_transcripts

    return read_transcripts(path, session)


def _located(transcript: str | Path | None, session: str | None = None) -> Path:
    from vmem.learning.transcripts.discovery import opencode_store

    if path := transcript or opencode_store(session):
        return Path(path)
    raise NotFoundError("opencode's session store was not found. Give the path of a transcript.")
