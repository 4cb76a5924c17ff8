"""Takes a session through two steps: keeping what was said, and learning from it. Each sees a turn once."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from vmem.chat.models import ChatModels
from vmem.curation.detection import Indexer
from vmem.journal.journal import Change, Journal
from vmem.learning.candidates import candidates_by_id
from vmem.learning.inbox import Inbox
from vmem.learning.intake import Intake
from vmem.learning.proposer import Proposer
from vmem.model.candidate import CANDIDATE
from vmem.model.clock import now
from vmem.model.session import Captured, Said
from vmem.model.transcript import Transcript
from vmem.ports.learning import BatchSummarizer, Summarizer
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.sessions.archive import Archive
from vmem.sessions.recaps import Recaps
from vmem.text.cleaning import clean

_RECORDED = "recorded"
_LEARNT = "captured"
"""Areas of local state, which hold the id of the last message of each session that a step has seen."""
_READ_BY_MODEL = "read-by-model"
_CONTEXT_MESSAGES = 6
_SLICE = 200
_LONGEST_KEPT_MESSAGE = 50_000


class Session(Struct, frozen=True):
    """A transcript that is safe to keep and to send, and the scope that it belongs to."""

    transcript: Transcript
    scope_id: str


class Capture(Struct, frozen=True):
    """It writes in vmem's own name, so it is given the system's journal."""

    backend: VectorBackend
    journal: Journal
    intake: Intake
    archive: Archive
    recaps: Recaps
    inbox: Inbox
    indexer: Indexer
    models: ChatModels
    auto_approve: bool

    def reaches_back(self, end: Transcript, *, to_learn: bool) -> bool:
        """Check whether the end of a session holds all that is new, and some context."""
        steps = (_RECORDED, _LEARNT) if to_learn else (_RECORDED,)
        return all(self._first_new(step, end) > _CONTEXT_MESSAGES for step in steps)

    def has_recorded(self, session: str) -> bool:
        return self.backend.local.get(_RECORDED, session) is not None

    def admit(
        self, transcript: Transcript, scopes: Scopes, scope: str | None, *, from_start: bool = False
    ) -> Session | Captured:
        """Return the session, or else why there is nothing to do. `scopes` is as seen from its folder."""
        if refusal := self.intake.refuses(transcript, scopes.find(scope).id):
            return refusal
        start = 0 if from_start else min(self._first_new(step, transcript) for step in (_RECORDED, _LEARNT))
        if start == len(transcript.messages):
            return Captured(sessions=1, skipped=transcript.skipped)
        scope_id = scopes.find_or_create(scope).id
        return Session(self.intake.safe(transcript, scopes, scope_id), scope_id)

    def record(self, session: Session, *, by_agent: bool, from_start: bool = False) -> Captured:
        """Keep the new messages, and bring the session's summary up to date."""
        from vmem.learning.outline import continued, outline

        transcript, scope_id, name = session.transcript, session.scope_id, session.transcript.session_id
        new = transcript.messages[self._first_new(_RECORDED, transcript) :]
        if new or from_start:
            self.archive.add(
                [
                    Said(
                        name,
                        m.id,
                        m.role,
                        m.text[:_LONGEST_KEPT_MESSAGE],
                        m.at or now(),
                        transcript.host,
                        scope_id,
                    )
                    for m in new
                    if m.is_speech
                ],
                typed=not (by_agent or transcript.scripted),
            )
            summary = outline(transcript)
            if transcript.partial and (earlier := self.recaps.summary_of(name)):
                summary = continued(earlier.outline, summary)
            with self.backend.transaction():
                self.models.note_use(transcript.account, scope_id)
                self.recaps.update(transcript, scope_id, summary, with_words=self.archive.keeps_words)
                self.backend.local.put(_RECORDED, name, transcript.messages[-1].id, about=())
        count = len(transcript.messages if from_start else new)
        return Captured(sessions=1, messages=count, skipped=transcript.skipped)

    def learn(
        self,
        session: Session,
        summarizer: Summarizer,
        proposer: Proposer,
        *,
        by_agent: bool,
        from_start: bool = False,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> Captured:
        """Propose the facts in the new messages. Progress is saved at each slice, and outlasts a failure.

        An agent can write a transcript, so nothing from one that is captured `by_agent` is used unreviewed.
        """
        transcript, local, result = session.transcript, self.backend.local, Captured()
        name, messages = transcript.session_id, transcript.messages
        last_read, first_new = local.get(_LEARNT, name), self._first_new(_LEARNT, transcript)
        start = 0 if from_start else first_new
        while start < len(messages):
            if should_stop():
                return result + Captured(waiting=1)
            if isinstance(summarizer, BatchSummarizer):
                end = summarizer.batch_end(messages, start)
                guesses = proposer.guesses(name, messages[start:end])
                known = proposer.known(name, messages[start:end], session.scope_id, guesses)
            else:
                end, guesses, known = min(start + _SLICE, len(messages)), [], ()
            so_far = replace(transcript, messages=messages[:end], known=known)
            facts = summarizer.summarize(so_far, start)
            changes = proposer.changes(facts, so_far, session.scope_id, guesses, by_agent=by_agent)
            changed = list(dict.fromkeys(change.record_id for change in changes))
            with self.backend.transaction():
                overtaken = local.get(_LEARNT, name) != last_read  # Another process is reading it too.
                if (overtaken and not from_start) or self.intake.exclusions.is_purged(name):
                    return result
                self.journal.write(None, changes)
                approved = self._approve_safe_ones(changed) if self.auto_approve else []
                if end > first_new and not overtaken:
                    local.put(_LEARNT, name, last_read := messages[end - 1].id, about=())
                if start == 0 and isinstance(summarizer, BatchSummarizer):
                    local.put(_READ_BY_MODEL, name, True, about=())
            written = candidates_by_id(self.backend, changed)
            self.indexer.run([*approved, *(candidate.id for candidate in written if candidate.in_use)])
            result += Captured(candidates=tuple(c.id for c in written if c.status in ("waiting", "approved")))
            start = end
        return result

    def read_by_rules(self) -> set[str]:
        """Return the sessions that were learnt from, but not by a model from their start."""
        return self.backend.local.all(_LEARNT).keys() - self.backend.local.all(_READ_BY_MODEL).keys()

    def rewind(self, session: str) -> None:
        """Have a session learnt from again, from its start."""
        with self.backend.transaction():
            self.backend.local.remove(_LEARNT, session)

    def _first_new(self, step: str, transcript: Transcript) -> int:
        last = self.backend.local.get(step, transcript.session_id)
        return next((n for n, message in enumerate(transcript.messages, 1) if clean(message.id) == last), 0)

    def _approve_safe_ones(self, candidate_ids: Sequence[str]) -> list[str]:
        """Approve new facts, except what rests on a tool's output or a web page, which waits for a person."""
        approved = []
        for candidate in candidates_by_id(self.backend, candidate_ids):
            if candidate.status == "waiting" and candidate.effect == "add" and not candidate.untrusted:
                action = self.journal.new_action("auto-approved", "candidate", 1)
                fields = self.inbox.carry_out(candidate, action)
                self.journal.write(action, [Change(candidate.id, CANDIDATE, fields)])
                approved.append(fields["became"])
        return approved
