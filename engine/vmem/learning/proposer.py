"""Turns a summarizer's facts into changes: new candidates, more evidence, and an end to what they replace."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from pathlib import PurePath
from typing import Any

from msgspec.structs import replace

from vmem.errors import Message as Reason
from vmem.journal.journal import Change
from vmem.learning.candidates import candidates_by_id, is_by_rules, new_candidate
from vmem.learning.resemblance import Resemblance
from vmem.learning.unreviewed import RULES_USED_FOR, Speech
from vmem.model.candidate import (
    CANDIDATE,
    UNANSWERED,
    Candidate,
    Proposal,
    Quotation,
    candidate_from,
    evidence_fields,
    reason_fields,
    source_key,
    use_end_fields,
)
from vmem.model.clock import now
from vmem.model.memory import LISTS, Memory
from vmem.model.query import Selection
from vmem.model.record import Entry, EntryQuery
from vmem.model.revision import SOURCE
from vmem.model.scope import GLOBAL
from vmem.model.transcript import Fact, KnownNote, Message, Transcript
from vmem.ports.storage import VectorBackend
from vmem.retrieval.searcher import Searcher
from vmem.scopes.directory import visible_from, with_merged
from vmem.text.cleaning import clean
from vmem.text.overlap import TermIndex, terms_of
from vmem.text.secrets import redact
from vmem.validation import MAX_TEXT_LENGTH

_QUOTE_LENGTH = 600
_MOST_EVIDENCE = 24
_COMPARED = 5
_MOST_KNOWN = 24
_MOST_QUERIES = 30
_QUERY_LENGTH = 1000


class Proposer:
    """Serves one run over any number of sessions, and reads each scope's candidates once for all of them."""

    def __init__(self, backend: VectorBackend, resemblance: Resemblance, searcher: Searcher) -> None:
        self._backend = backend
        self._resemblance = resemblance
        self._searcher = searcher
        self._texts: dict[str, str] = {}
        self._index_of = cache(self._index)
        self._unwritten: dict[str, Candidate] = {}
        self._changes: list[Change] = []

    def guesses(self, session: str, messages: Sequence[Message]) -> list[Candidate]:
        """Return what the rules proposed from these messages alone, and nobody has answered."""
        keys = {source_key(session, message.id) for message in messages if message.role == "user"}
        linked = self._backend.entries.linked([f"{SOURCE}:{key}" for key in keys])
        found = candidates_by_id(self._backend, sorted({id_ for ids in linked.values() for id_ in ids}))
        return [
            c
            for c in found
            if c.status in UNANSWERED and is_by_rules(c) and all(q.source_key in keys for q in c.evidence)
        ]

    def known(
        self, session: str, messages: Sequence[Message], scope_id: str, guesses: Sequence[Candidate]
    ) -> tuple[KnownNote, ...]:
        """Return the notes nearest to what is said, the session's own first, but not the rules' `guesses`."""
        speech = [message for message in messages if message.is_speech]
        asked = _spread([message for message in speech if message.role == "user"], _MOST_QUERIES)
        asked += _spread([message for message in speech if message.role != "user"], _MOST_QUERIES // 3)
        selection = Selection(visible_from(scope_id, unreviewed=True))
        found = [
            ((not hit.strength, rank, message.role != "user", -round(hit.score, 3)), hit.memory)
            for message in asked
            for rank, hit in enumerate(self._searcher.nearest(message.text[:_QUERY_LENGTH], selection, 3))
        ]
        notes = [memory for _, memory in sorted(found, key=lambda pair: (pair[0], pair[1].text))]
        terms = frozenset[str]().union(*(terms_of(message.text) for message in asked))
        near = candidates_by_id(self._backend, self._index_of(scope_id).nearest(terms, _MOST_KNOWN))
        own = [c for c in near if session in c.sessions and c.status in UNANSWERED]
        ended, left_out = max((m.at for m in speech if m.at), default=None), {guess.id for guess in guesses}
        standing = (c for c in near if c.status in ("waiting", "rejected") and not self._may_return(c, ended))
        others = list(standing)[: _MOST_KNOWN // 4]
        best = list({note.id: note for note in notes}.values())
        ordered: list[Memory | Candidate] = [*own, *best[: _MOST_KNOWN // 2], *others, *best]
        return tuple(
            KnownNote(note.id, note.text, later=not _is_later(ended, _dated(note)))
            for note in {note.id: note for note in ordered if note.id not in left_out}.values()
        )[:_MOST_KNOWN]

    def changes(
        self,
        facts: Sequence[Fact],
        transcript: Transcript,
        scope_id: str,
        guesses: Sequence[Candidate],
        *,
        by_agent: bool,
    ) -> list[Change]:
        """Return what these facts change. They take the place of the rules' `guesses`."""
        self._changes, self._unwritten = [], {}
        quoted = {quote.message_id for fact in facts for quote in fact.quotes}
        for guess in guesses:
            # A model that passes over "from now on" has not shown that it is wrong.
            if not guess.usable or (not by_agent and quoted & {quote.message for quote in guess.evidence}):
                self._withdraw(guess)
        speech = Speech(transcript)
        for fact in facts:
            if (proposal := _proposal(fact, transcript, scope_id)) and not self._is_echo(fact, transcript):
                self._propose(proposal, fact, None if by_agent else speech)
        return self._changes

    def _propose(self, proposal: Proposal, fact: Fact, speech: Speech | None) -> None:
        index = self._index_of(proposal.scope_id)
        near = index.nearest(terms_of(proposal.text), _COMPARED)
        likenesses = self._resemblance.among(proposal.text, [self._texts[id_] for id_ in near])
        same = [near[likeness.place] for likeness in likenesses if likeness.same]
        opposed = self._notes(near[each.place] for each in likenesses if each.verdict == "disagree")
        named = self._notes(fact.replaces)
        rivals = {
            note.id: note
            for note in (*named, *(c for c in opposed if isinstance(c, Candidate) and c.in_use))
            if note.id not in same and _is_standing(note) and note.scope_id == proposal.scope_id
        }.values()
        older = [note for note in rivals if _is_later(proposal.said_at, _dated(note))]
        inherited = [note.text for note in named if isinstance(note, Memory) or note.in_use]
        is_own = speech is not None and speech.states(fact, inherited)
        # An old session that is read late must not undo a newer one.
        if is_own and fact.lasting and len(older) == len(rivals) and proposal.scope_id != GLOBAL:
            ends_at = (proposal.said_at or now()) + RULES_USED_FOR if fact.lasting == "marked" else None
            proposal = replace(proposal, usable=True, use_ends_at=ends_at)
        proposal = self._in_place_of(older, proposal, is_own=is_own)

        alike = [
            note for note in self._notes(same) if not (is_own and self._may_return(note, proposal.said_at))
        ]
        # One that was approved and then corrected must not come back in its first wording either.
        if any(
            isinstance(note, Memory) or note.status in ("rejected", "approved") for note in alike
        ) or self._resemblance.same_memories(proposal.text, Selection(visible_from(proposal.scope_id))):
            return
        waiting = (c for c in alike if isinstance(c, Candidate) and c.status in UNANSWERED)
        if earlier := next((c for c in waiting if c.scope_id == proposal.scope_id), None):
            if not _outranks(proposal, earlier):
                # Nobody else's words may join, or date, a note that is sent as the person's.
                self._changes += _corroboration(earlier, proposal) if is_own or not earlier.usable else []
                return
            self._withdraw(earlier)
            proposal = replace(proposal, evidence=(*_new_quotes(earlier, proposal), *proposal.evidence))
        self._changes.append(change := new_candidate(proposal))
        status = change.fields["status"]
        entry = Entry(change.record_id, CANDIDATE, proposal.scope_id, status, 0, change.fields, now(), now())
        self._unwritten[entry.id] = candidate_from(entry, proposal.scope_id, "")
        self._add(index, entry.id, proposal.text)

    def _in_place_of(
        self, notes: Sequence[Memory | Candidate], proposal: Proposal, *, is_own: bool
    ) -> Proposal:
        """Withdraw the candidates that it replaces. What only the person can change becomes its target."""
        targets: list[str] = []
        for note in notes:
            if isinstance(note, Memory) or (note.in_use and not is_own):
                targets.append(note.id)
            elif note.usable or note.source == "summarizer":
                self._withdraw(note)
                targets += note.targets
                if note.usable and not proposal.has_triggers:
                    proposal = replace(proposal, **note.trigger_lists)
        if not (live := [m for m in self._backend.memories.get(targets).values() if not m.forgotten]):
            return proposal
        return replace(
            proposal,
            effect="update" if len(live) == 1 and not live[0].unreviewed else "replace",
            targets=tuple(memory.id for memory in live),
            reason="The session corrects or adds to this memory.",
        )

    def _may_return(self, note: Memory | Candidate, said_at: datetime | None) -> bool:
        """Check whether an agent forgot this note before that moment. Only a person's no is final."""
        if isinstance(note, Memory) or note.status != "rejected" or _is_later(note.updated_at, said_at):
            return False
        answers = (r for r in self._backend.revisions.of_records([note.id])[note.id] if "status" in r.fields)
        return max(answers, key=lambda revision: revision.at).actor == "agent"

    def _withdraw(self, candidate: Candidate) -> None:
        self._changes.append(Change(candidate.id, CANDIDATE, {"status": "withdrawn"}))
        self._unwritten[candidate.id] = replace(candidate, status="withdrawn")

    def _notes(self, wanted: Iterable[str]) -> list[Memory | Candidate]:
        """Return these candidates and memories, as they will be once the changes so far are written."""
        if not (ids := list(wanted)):
            return []
        stored = {candidate.id: candidate for candidate in candidates_by_id(self._backend, ids)}
        found: dict[str, Memory | Candidate] = {
            **self._backend.memories.get(ids),
            **stored,
            **self._unwritten,
        }
        return [found[id_] for id_ in ids if id_ in found]

    def _index(self, scope_id: str) -> TermIndex[str]:
        """Index what was proposed from sessions, whatever the answer, and what was forgotten."""
        index, visible = TermIndex[str](), visible_from(scope_id)
        entries = self._backend.entries.select(
            EntryQuery(CANDIDATE, scope_ids=with_merged(self._backend, visible))
        )
        # Ids are random, and what a model is shown must not depend on them.
        for entry in sorted(entries, key=lambda entry: entry.fields.get("text") or ""):
            if entry.fields.get("source") not in ("invalidator", "file") and entry.status != "withdrawn":
                self._add(index, entry.id, entry.fields.get("text") or "")
        for memory in self._backend.memories.page(Selection(visible, state="forgotten"), "newest", 0, None):
            self._add(index, memory.id, memory.text)
        return index

    def _add(self, index: TermIndex[str], record_id: str, text: str) -> None:
        self._texts[record_id] = text
        index.add(record_id, terms_of(text))

    def _is_echo(self, fact: Fact, transcript: Transcript) -> bool:
        """Check whether the agent only repeats what vmem told it. What the person says is never an echo."""
        if fact.replaces or all(quote.role == "user" for quote in fact.quotes):
            return False
        return any(
            found.echoes
            for found in self._resemblance.among(fact.text, transcript.from_memory, min_overlap=0)
        )


def _proposal(fact: Fact, transcript: Transcript, scope_id: str) -> Proposal | None:
    text = _safe(fact.text)
    if not text or len(text) > MAX_TEXT_LENGTH or not fact.quotes:
        return None
    times = {message.id: message.at for message in transcript.messages}
    evidence = tuple(
        Quotation(
            _safe(q.text)[:_QUOTE_LENGTH],
            q.role,
            transcript.session_id,
            q.message_id,
            times.get(q.message_id),
        )
        for q in fact.quotes
    )
    lists: dict[str, Any] = {
        name: tuple(filter(None, map(_safe, getattr(fact, name))))[:20] for name in LISTS
    }
    lists["files"] = tuple(path for path in lists["files"] if not PurePath(path).is_absolute())
    return Proposal(
        text,
        scope_id,
        "summarizer",
        kind=fact.kind,
        importance=min(max(fact.importance, 1), 5),
        evidence=evidence,
        origin=transcript.host,
        minor=fact.minor,
        **lists,
    )


def _outranks(proposal: Proposal, candidate: Candidate) -> bool:
    """Check whether it can be used where a candidate that says the same cannot, or not for as long."""
    if not candidate.usable:  # Reading the same message again is not saying it again.
        return proposal.usable and bool(_new_quotes(proposal, candidate))
    return proposal.usable and candidate.use_ends_at is not None and proposal.use_ends_at is None


def _corroboration(candidate: Candidate, proposal: Proposal) -> list[Change]:
    more = _new_quotes(proposal, candidate)
    fields: dict[str, Any] = {}
    if more and candidate.use_ends_at and proposal.use_ends_at:
        fields |= use_end_fields(max(candidate.use_ends_at, proposal.use_ends_at))
    if more and len({quote.source_key for quote in candidate.evidence}) < _MOST_EVIDENCE:
        importance = max(candidate.importance, proposal.importance)
        grown = replace(candidate, evidence=candidate.evidence + more, importance=importance)
        fields |= {**evidence_fields(more), "importance": importance, "rank": grown.rank}
        if (count := len(grown.sessions)) > 1:
            reason = Reason("It came up in {count} sessions.", count=count)
            fields |= {"source": "promoter", **reason_fields(reason)}
        if count > 1 or not proposal.minor:
            fields["status"] = "waiting"
    return [Change(candidate.id, CANDIDATE, fields)] if fields else []


def _new_quotes(proposal: Proposal, other: Proposal) -> tuple[Quotation, ...]:
    """Return a proposal's quotations that the other lacks."""
    return tuple(
        quote
        for quote in proposal.evidence
        if not any(_is_same_message(quote, known, proposal.origin) for known in other.evidence)
    )


def _is_same_message(quote: Quotation, other: Quotation, host: str) -> bool:
    """Check whether they quote one message, or a fork's copy. Only Claude Code is known to keep the id."""
    is_same_moment = quote.at is not None and quote.at == other.at
    return quote.source_key == other.source_key or (
        is_same_moment
        and (quote.message == other.message or (host != "claude-code" and quote.text == other.text))
    )


def _is_standing(note: Memory | Candidate) -> bool:
    return not note.forgotten if isinstance(note, Memory) else note.status in UNANSWERED


def _dated(note: Memory | Candidate) -> datetime | None:
    return note.dated_at if isinstance(note, Memory) else note.said_at


def _is_later(moment: datetime | None, other: datetime | None) -> bool:
    """Compare to the second, since a transcript's times may be no finer."""
    return not (moment and other) or moment >= other.replace(microsecond=0)


def _spread(messages: list[Message], most: int) -> list[Message]:
    return messages[:: len(messages) // (most + 1) + 1]


def _safe(text: str) -> str:
    return redact(clean(text))
