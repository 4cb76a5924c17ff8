"""Gets transcripts to capture, by hand, from the queue or from a project's past."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from vmem.chat.budget import BudgetedChat
from vmem.chat.models import ChatModels
from vmem.config.adapters import build_adapter
from vmem.config.settings import Adapter
from vmem.errors import AmbiguousIdError, InvalidInputError, Message, NotFoundError, ProviderError, VmemError
from vmem.learning.capture import Capture, Session
from vmem.learning.proposer import Proposer
from vmem.learning.queue import CaptureQueue, Job
from vmem.model.clock import from_millis, now, to_millis
from vmem.model.health import Check
from vmem.model.ids import MIN_PREFIX_LENGTH
from vmem.model.progress import OnProgress, Progress, ignore_progress
from vmem.model.session import Captured, summary_id
from vmem.model.transcript import Account, Transcript
from vmem.ports.hosts import all_hosts
from vmem.ports.learning import Summarizer
from vmem.ports.providers import ChatProvider
from vmem.ports.storage import VectorBackend
from vmem.problems import Problems
from vmem.scopes.directory import Scopes
from vmem.sessions.archive import Archive


@dataclass
class SummarizerChoice:
    """Chooses the summarizer for a session: a chat model that may read it, or else the configured one."""

    configured: Adapter
    chat: BudgetedChat
    models: ChatModels

    def with_account(self, transcript: Transcript, *, may_wait: bool = False) -> Transcript:
        """With `may_wait`, a session whose account is out of this process's reach is left for another."""
        return replace(transcript, account=self.models.account_of(transcript, may_wait=may_wait))

    def needs_model(self, account: Account) -> bool:
        return self.models.reader_of(account) is not None

    def now(self, account: Account, *, force: bool = True) -> Summarizer | None:
        """Return the summarizer, or None if the sessions must wait for a model that cannot be asked now."""
        if not self.needs_model(account):
            return self._usual
        chat = self.models.for_sessions(account, force=force)
        return None if chat is None else _with_model(chat)

    def best(self, account: Account) -> Summarizer:
        """Return the summarizer for a person who asks for a model's reading, whatever the setting."""
        if self.needs_model(account) and (summarizer := self.now(account)):
            return summarizer
        return _with_model(self.chat) if self.chat.available else self._usual

    @cached_property
    def _usual(self) -> Summarizer:
        summarizer: Summarizer = build_adapter("summarizer", self.configured, chat=self.chat)
        return summarizer


def _with_model(chat: ChatProvider) -> Summarizer:
    summarizer: Summarizer = build_adapter("summarizer", Adapter("llm"), chat=chat)
    return summarizer


if TYPE_CHECKING:
    from vmem.learning.transcripts.reader import PastSession

_AREA = Message("Capture")
_LAST_SUCCESS = ("capture", "last-success")
_MOST_FAILURES_IN_A_RUN = 3
_WAIT_FOR_ACCOUNT = timedelta(days=1)
"""How long a session waits for a process that has its account's variables, such as its host's next server."""


class CaptureStatus(Struct, frozen=True):
    queued: int
    failing: int
    error: str
    last_success: datetime | None
    for_model: int = 0
    """Of those queued, the sessions that are kept already and wait for a chat model."""


@dataclass(slots=True)
class _Run:
    proposer: Proposer
    should_stop: Callable[[], bool] = lambda: False
    force: bool = True
    calls_left: float = float("inf")
    """How many more sessions a model may be given."""
    failures: int = 0

    @property
    def may_ask(self) -> bool:
        return self.calls_left > 0 and self.failures < _MOST_FAILURES_IN_A_RUN

    def may_wait(self, job: Job) -> bool:
        return not self.force and job.queued_at + _WAIT_FOR_ACCOUNT > now()


@dataclass
class Learner:
    backend: VectorBackend
    queue: CaptureQueue
    steps: Capture
    scopes_at: Callable[[str | None], Scopes]
    """Gives the scopes as seen from a folder, or from the engine's own for None."""
    choice: SummarizerChoice
    new_proposer: Callable[[], Proposer]
    problems: Problems
    quiet_for: timedelta
    by_agent: bool

    def enqueue(self, transcript: str | Path | None, session: str | None, folder: str) -> None:
        """Queue a session at the end of a turn. With no transcript, it is in opencode's store."""
        self.queue.add(_located(transcript, session), session, folder, by_agent=self.by_agent)

    def mark_ended(self, session: str | None) -> None:
        """Let a chat model read a session that has ended, without waiting for it to go quiet."""
        for job in self.queue.jobs():
            if session and job.session == session and job.turn_at:
                self.queue.update(replace(job, turn_at=None, said_at=job.turn_at))

    def capture(
        self,
        path: str | Path | None,
        scope: str | None = None,
        *,
        session: str | None = None,
        wait: bool = True,
    ) -> Captured:
        """Read a transcript now. Each session goes to its own folder's scope, if that folder is here.

        What a chat model is to read stays queued if it fails, if it is out of reach, or without `wait`.
        """
        run = _Run(self.new_proposer(), calls_left=float("inf") if wait else 0)
        return self._noted(self._capture_file(_located(path, session), session, scope, run))

    def summarize(
        self, path: str | Path | None, scope: str | None = None, *, session: str | None = None
    ) -> Captured:
        """Go through a session again from its start, with a chat model if there is one."""
        from vmem.learning.transcripts.reader import read_transcripts

        result, proposer = Captured(), self.new_proposer()
        for transcript in map(self.choice.with_account, read_transcripts(_located(path, session), session)):
            found = self.steps.admit(transcript, self._scopes_of(transcript), scope, from_start=True)
            if isinstance(found, Session):
                summarizer = self.choice.best(transcript.account)
                result += self.steps.record(found, by_agent=self.by_agent, from_start=True)
                found = self.steps.learn(found, summarizer, proposer, by_agent=self.by_agent, from_start=True)
            result += found
        return self._noted(result)

    def past_sessions(self, scope: str | None = None) -> list["PastSession"]:
        """Return the scope's sessions in the hosts' own stores, oldest first."""
        from vmem.learning.transcripts.reader import past_sessions

        @cache
        def scope_id_at(folder: str) -> str | None:
            try:
                return self.scopes_at(folder).find().id
            except VmemError:  # Another project's broken config is not this one's concern.
                return None

        wanted = self.scopes_at(None).find(scope).id
        return [
            past
            for past in past_sessions(Path(self.scopes_at(None).project_root()))
            if past.folder and scope_id_at(past.folder) == wanted
        ]

    def latest_session(self, scope: str | None = None, session: str | None = None) -> "PastSession":
        """Return the scope's latest session, or the one whose id, the host's or vmem's, starts so."""
        found = self.past_sessions(scope)
        if session:
            found = [past for past in found if past.session_id == session] or [
                past
                for past in (found if len(session) >= MIN_PREFIX_LENGTH else ())
                if past.session_id.startswith(session) or summary_id(past.session_id).startswith(session)
            ]
            if len({past.session_id for past in found}) > 1:
                raise AmbiguousIdError("Several sessions start with {id}. Give more of the id.", id=session)
        if not found:
            raise NotFoundError("No such session of this project was found. Give the path of a transcript.")
        return found[-1]

    def worth_rereading(self, scope: str | None = None) -> list["PastSession"]:
        """Return the scope's sessions that only the rules have read, and that a chat model now could."""
        hosts = {host.name for host in all_hosts() if self.choice.needs_model(Account(host.name))}
        read = self.steps.read_by_rules() if hosts else set()
        past = self.past_sessions(scope) if read else []
        return [each for each in past if each.session_id in read and each.host in hosts]

    def backfill(
        self,
        scope: str | None = None,
        on_progress: OnProgress = ignore_progress,
        should_stop: Callable[[], bool] = lambda: False,
        *,
        again: bool = False,
    ) -> Captured:
        """Read the scope's past sessions, newest first. It can be stopped and run again.

        With `again`, a chat model also reads those that only the rules have read.
        """
        for past in self.worth_rereading(scope) if again else ():
            self.steps.rewind(past.session_id)
        sessions, results, run = self.past_sessions(scope), [], _Run(self.new_proposer(), should_stop)
        # What a session keeps out must be known before a fork of it is read.
        hiding = self.steps.intake.hiding({past.session_id for past in sessions})
        sessions.sort(key=lambda past: past.session_id in hiding)
        for done, past in enumerate(reversed(sessions)):
            on_progress(Progress("Reading past sessions", done, len(sessions)))
            if should_stop():
                break
            try:
                results.append(self._capture_file(past.path, past.session_id, scope, run))
            except (InvalidInputError, NotFoundError) as error:
                results.append(Captured(skipped=(str(error),)))
            except ProviderError as error:
                results.append(Captured(sessions=1, skipped=(str(error),), waiting=1))
        return self._noted(Captured.total(results))

    def drain(self, should_stop: Callable[[], bool], *, force: bool = False, ask: bool = True) -> Captured:
        """Work through the queue. Without `force`, a model reads at most one quiet session."""
        run = _Run(self.new_proposer(), should_stop, force, calls_left=float("inf") if force else int(ask))
        results = []
        for job in self.queue.jobs():
            if not job.account and not should_stop() and (force or job.is_due):
                results.append(self._work(job, run, may_ask=False))
        # The day's budget goes to the work in hand before any backlog.
        for job in sorted(
            self.queue.jobs(), key=lambda j: j.said_at or j.turn_at or j.queued_at, reverse=True
        ):
            if job.account and not should_stop() and (force or job.is_due):
                if self._can_be_read(job, job.account, run):
                    results.append(self._work(job, run, may_ask=run.may_ask))
                elif force and run.may_ask:  # Only its host's own server can ask, and is to do so at once.
                    self.queue.update(replace(job, failures=0, retry_at=None, turn_at=None))
        return Captured.total(results)

    def status(self) -> CaptureStatus:
        jobs, success = self.queue.jobs(), self.backend.local.get(*_LAST_SUCCESS)
        failing = [job for job in jobs if job.error]
        error, for_model = failing[-1].error if failing else "", sum(bool(job.host) for job in jobs)
        return CaptureStatus(len(jobs), len(failing), error, success and from_millis(success), for_model)

    def _can_be_read(self, job: Job, account: Account, run: _Run) -> bool:
        account = self.choice.models.checked(account, may_wait=run.may_wait(job))
        if not self.choice.needs_model(account):
            return True
        is_quiet = run.force or job.turn_at is None or job.turn_at + self.quiet_for <= now()
        return run.may_ask and is_quiet and self.choice.now(account, force=run.force) is not None

    def _work(self, job: Job, run: _Run, *, may_ask: bool) -> Captured:
        """Take a job one step on. Without `may_ask`, a session that a model is to read is only recorded."""
        from vmem.learning.transcripts.reader import NoMessagesError, read_transcripts

        def enough(end: Transcript) -> bool:
            # A model's facts are checked against all that the session fetched, so it is then read whole.
            if self.choice.needs_model(with_account(end).account):
                return not may_ask and self.steps.reaches_back(end, to_learn=False)
            return self.steps.reaches_back(end, to_learn=True)

        with_account = partial(self.choice.with_account, may_wait=run.may_wait(job))
        result, account = Captured(), Account("")
        try:
            for transcript in map(with_account, read_transcripts(Path(job.transcript), job.session, enough)):
                found = self.steps.admit(transcript, self.scopes_at(job.folder), job.scope)
                account = transcript.account
                must_wait = self.choice.needs_model(account) and not may_ask
                reader = None if must_wait else self.choice.now(account, force=run.force)
                result += self._advance(found, reader, run, by_agent=job.by_agent)
        except (InvalidInputError, NotFoundError) as error:
            # The host deleted it, or never wrote it. Waiting would not help.
            if Path(job.transcript).exists() and not isinstance(error, NoMessagesError):
                self.problems.report(_AREA, error.message)
            self.queue.finish(job)
            return Captured(skipped=(str(error),))
        except VmemError as error:
            self.queue.postpone(job, error)
            return Captured(skipped=(str(error),))
        if result.paused and (job.host or job.has_backlog):
            self.queue.postpone(job, None)
        elif result.waiting:
            self.queue.update(replace(job, host=account.host, account=account))
        else:
            self.queue.finish(job)
        if result.skipped:
            self.problems.report(
                _AREA, Message("Part of a session could not be read: {reason}", reason=result.skipped[0])
            )
        else:
            self.problems.clear(_AREA)
        return self._noted(result)

    def _capture_file(self, path: Path, session: str | None, scope: str | None, run: _Run) -> Captured:
        from vmem.learning.transcripts.reader import read_transcripts

        def enough(end: Transcript) -> bool:
            account = self.choice.with_account(end).account
            return not self.choice.needs_model(account) and self.steps.reaches_back(end, to_learn=True)

        result, failure, is_new = Captured(), None, session and not self.steps.has_recorded(session)
        transcripts = read_transcripts(path, session, None if is_new else enough)
        for transcript in map(self.choice.with_account, transcripts):
            scopes, account = self._scopes_of(transcript), transcript.account
            found = self.steps.admit(transcript, scopes, scope)
            summarizer = (
                self.choice.now(account) if run.may_ask or not self.choice.needs_model(account) else None
            )
            try:
                done = self._advance(found, summarizer, run, by_agent=self.by_agent)
            except ProviderError as error:
                done, failure = Captured(waiting=1), error
            if not (transcript.messages or transcript.partial):
                done += Captured(skipped=(f"{path} gave no message.",))
            if done.waiting and isinstance(found, Session):
                place = (path, transcript.session_id, str(scopes.project_root()), found.scope_id, account)
                said_at = max((m.at for m in transcript.messages if m.at), default=None)
                self.queue.add(*place, said_at=said_at, by_agent=self.by_agent)
            result += done
        if failure:
            raise failure
        return result

    def _advance(
        self, found: Session | Captured, summarizer: Summarizer | None, run: _Run, *, by_agent: bool
    ) -> Captured:
        if isinstance(found, Captured):
            return found
        recorded = self.steps.record(found, by_agent=by_agent)
        if summarizer is None:
            return recorded + Captured(waiting=1)
        if uses_model := self.choice.needs_model(found.transcript.account):
            run.calls_left -= 1
        try:
            learnt = self.steps.learn(
                found, summarizer, run.proposer, by_agent=by_agent, should_stop=run.should_stop
            )
        except ProviderError:
            run.failures += 1
            raise
        if uses_model:
            run.failures = 0
        return recorded + learnt

    def _scopes_of(self, transcript: Transcript) -> Scopes:
        return self.scopes_at(
            transcript.folder if transcript.folder and Path(transcript.folder).is_dir() else None
        )

    def _noted(self, result: Captured) -> Captured:
        if result.messages:
            with self.backend.transaction():
                self.backend.local.put(*_LAST_SUCCESS, to_millis(now()), about=())
        return result


def learning_checks(learner: Learner, archive: Archive) -> Iterator[Check]:
    """Yield the doctor's checks of capture and of the past sessions."""
    status = learner.status()
    time = f"{status.last_success.astimezone():%Y-%m-%d %H:%M}" if status.last_success else ""
    queued = Message("Sessions queued: {count}.", count=status.queued)
    if status.for_model:
        template = "Sessions queued: {count}. Waiting for the chat model: {for_model}."
        queued = Message(template, count=status.queued, for_model=status.for_model)
    last = Message("The last success was at {time}.", time=time) if time else Message("No success yet.")
    detail = Message("{queued} {last}", queued=queued, last=last)
    if status.failing:
        yield Check(
            "Capture", "yellow", detail, Message("{error} `vmem maintain` tries again.", error=status.error)
        )
    else:
        yield Check("Capture", "green", detail)
    archive.excluded()  # Raises if the file is damaged.


def _located(transcript: str | Path | None, session: str | None) -> Path:
    if transcript:
        return Path(transcript)
    # Imported here, since a prompt has no use for the readers.
    from vmem.learning.transcripts.reader import session_store

    if path := session_store(session):
        return path
    raise NotFoundError("opencode's session store was not found. Give the path of a transcript.")
