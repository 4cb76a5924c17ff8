"""From a transcript to candidates and a summary. A message is read once, however often it is queued."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from vmem.chat.models import ChatModels
from vmem.curation.indexer import Indexer
from vmem.journal.journal import Change, Journal
from vmem.learning.candidates import Sieve, candidates_in
from vmem.learning.inbox import Inbox
from vmem.learning.resemblance import Resemblance
from vmem.model.candidate import CANDIDATE, Proposal, Quotation, source_key
from vmem.model.revision import SOURCE
from vmem.model.session import Captured
from vmem.model.transcript import Fact, Message, Transcript
from vmem.ports.learning import Summarizer
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.sessions.pauses import Pauses
from vmem.sessions.recaps import Recaps
from vmem.sessions.sent import Sessions
from vmem.text.cleaning import clean
from vmem.text.secrets import redact
from vmem.validation.fields import MAX_TEXT_LENGTH

_READ_UP_TO = "captured"
# Progress is saved after each slice, so a long session outlasts a crash or a day's chat budget.
_SLICE = 40
_QUOTE_LENGTH = 600


class Capture:
    def __init__(
        self,
        backend: VectorBackend,
        journal: Journal,
        pauses: Pauses,
        recaps: Recaps,
        inbox: Inbox,
        resemblance: Resemblance,
        indexer: Indexer,
        models: ChatModels,
        *,
        auto_approve: bool,
    ) -> None:
        self._backend = backend
        self._journal = journal.as_system()
        self._pauses = pauses
        self._recaps = recaps
        self._inbox = inbox
        self._resemblance = resemblance
        self._indexer = indexer
        self._models = models
        self._auto_approve = auto_approve

    def learn(
        self,
        transcript: Transcript,
        scopes: Scopes,
        scope: str | None,
        summarizer: Summarizer,
        *,
        from_start: bool = False,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> Captured | None:
        """`scopes` is as seen from the session's folder. None means that it was stopped part of the way."""
        from vmem.learning.outline import outline

        session, scope_id = clean(transcript.session_id), scopes.find(scope).id
        if any(pause.activity == "capture" for pause in self._pauses.in_force(scope_id, session)):
            return Captured(paused=1)
        result = Captured(sessions=1, skipped=transcript.skipped)
        was_paused = self._pauses.capture_gaps(scope_id, session)
        messages = [
            replace(m, id=clean(m.id)) for m in transcript.messages if not (m.at and was_paused(m.at))
        ]
        last_read = self._backend.local.get(_READ_UP_TO, session)
        first_new = next((n for n, message in enumerate(messages, 1) if message.id == last_read), 0)
        if (start := 0 if from_start else first_new) == len(messages):
            return result

        scope_id = scopes.find_or_create(scope).id
        messages = self._without_purged(session, messages)
        safe = _redacted(replace(transcript, session_id=session), messages, scopes.project_root())
        while start < len(messages):
            if should_stop():
                return None
            end = min(start + _SLICE, len(messages))
            so_far = replace(safe, messages=safe.messages[:end])
            proposals = list(self._proposals(summarizer.summarize(so_far, start), so_far, scope_id))
            changes = (
                Sieve(self._backend, self._resemblance, scope_id).changes(proposals) if proposals else []
            )
            summary = outline(safe) if end == len(messages) else None
            with self._backend.transaction():
                overtaken = self._backend.local.get(_READ_UP_TO, session) != last_read
                if overtaken and not from_start:
                    return result  # Another process is reading this session.
                self._journal.write(None, changes)
                approved = self._approve_safe_ones(changes) if self._auto_approve else []
                if end > first_new and not overtaken:
                    self._backend.local.put(_READ_UP_TO, session, last_read := messages[end - 1].id)
                self._models.note_use(transcript.host, scope_id)
                if summary:
                    self._recaps.update(safe, scope_id, summary)
            self._indexer.run(approved)
            result += Captured(messages=end - start, candidates=tuple(change.record_id for change in changes))
            start = end
        return result

    def _without_purged(self, session: str, messages: Sequence[Message]) -> list[Message]:
        """A tombstone keeps the messages that its text came from, so that they cannot bring it back."""
        keys = {message.id: f"{SOURCE}:{source_key(session, message.id)}" for message in messages}
        linked = self._backend.entries.linked(keys.values())
        ids = {record_id for own in linked.values() for record_id in own}
        purged = ids - self._backend.entries.get(ids).keys() - self._backend.memories.get(ids).keys()
        return [
            replace(m, text="") if purged.intersection(linked.get(keys[m.id], ())) else m for m in messages
        ]

    def _proposals(self, facts: Sequence[Fact], transcript: Transcript, scope_id: str) -> Iterator[Proposal]:
        if not facts:
            return
        sent = self._backend.memories.get(Sessions(self._backend).sent(transcript.session_id))
        notes = list(dict.fromkeys([*transcript.from_memory, *(memory.text for memory in sent.values())]))
        times = {message.id: message.at for message in transcript.messages}
        for fact in facts:
            text = redact(clean(fact.text))
            if not text or len(text) > MAX_TEXT_LENGTH or not fact.quotes or self._is_echo(fact, notes):
                continue
            evidence = tuple(
                Quotation(
                    redact(clean(q.text))[:_QUOTE_LENGTH],
                    q.role,
                    transcript.session_id,
                    q.message_id,
                    times.get(q.message_id),
                )
                for q in fact.quotes
            )
            importance = min(max(fact.importance, 1), 5)
            files = tuple(path for path in fact.files if not PurePath(path).is_absolute())[:20]
            yield Proposal(
                text,
                scope_id,
                "summarizer",
                "add",
                fact.kind,
                importance,
                "",
                evidence,
                (),
                files,
                transcript.host,
                cues=tuple(redact(cue) for cue in fact.cues),
            )

    def _is_echo(self, fact: Fact, notes: Sequence[str]) -> bool:
        """The agent repeating what vmem told it is no evidence. What the person says always is."""
        if all(quote.role == "user" for quote in fact.quotes):
            return False
        return any(found.echoes for found in self._resemblance.among(fact.text, notes, min_overlap=0))

    def _approve_safe_ones(self, changes: Sequence[Change]) -> list[str]:
        """What rests on a tool's output or a web page always waits for a person."""
        entries = self._backend.entries.get([change.record_id for change in changes])
        approved = []
        for candidate in candidates_in(self._backend, entries.values()):
            if candidate.status == "waiting" and candidate.effect == "add" and not candidate.untrusted:
                action = self._journal.new_action("auto-approved", "candidate", 1)
                fields = self._inbox.carry_out(candidate, action)
                self._journal.write(action, [Change(candidate.id, CANDIDATE, fields)])
                approved.append(fields["became"])
        return approved


def _redacted(transcript: Transcript, messages: Sequence[Message], root: PurePath) -> Transcript:
    def safe(text: str) -> str:
        return redact(clean(text)) if text else text

    def cited(path: str) -> str:
        known = PurePath(safe(path))
        bases = [base for base in (root, transcript.folder) if base and known.is_relative_to(base)]
        return (known.relative_to(bases[0]) if bases else known).as_posix()

    return replace(
        transcript,
        title=safe(transcript.title),
        messages=tuple(
            replace(m, text=safe(m.text), call=safe(m.call), files=tuple(map(cited, m.files)))
            for m in messages
        ),
        from_memory=tuple(map(safe, transcript.from_memory)),
    )
