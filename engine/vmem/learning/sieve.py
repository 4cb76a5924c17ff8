"""Turns a summarizer's facts into changes: a new candidate, more evidence for an old one, or nothing."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache, partial
from itertools import chain, zip_longest
from pathlib import PurePath

from msgspec.structs import replace

from vmem.errors import Message as Reason
from vmem.journal.journal import Change
from vmem.learning.candidates import candidates_in, new_candidate
from vmem.learning.index import index_of
from vmem.learning.resemblance import Resemblance
from vmem.model.candidate import (
    CANDIDATE,
    UNANSWERED,
    Candidate,
    Proposal,
    Quotation,
    evidence_fields,
    reason_fields,
)
from vmem.model.memory import LISTS
from vmem.model.query import Selection
from vmem.model.transcript import Fact, KnownNote, Message, Transcript
from vmem.ports.storage import VectorBackend
from vmem.retrieval.searcher import Searcher
from vmem.scopes.directory import visible_from
from vmem.text.cleaning import clean, dedupe_key
from vmem.text.secrets import redact
from vmem.validation.fields import MAX_TEXT_LENGTH

_QUOTE_LENGTH = 600
_MOST_EVIDENCE = 24
_COMPARED = 5
_MOST_KNOWN = 24
_MOST_QUERIES = 30
_QUERY_LENGTH = 600


class Sieve:
    """Serves one run over any number of sessions, and reads each scope's candidates once for all of them."""

    def __init__(self, backend: VectorBackend, resemblance: Resemblance, searcher: Searcher) -> None:
        self._backend = backend
        self._resemblance = resemblance
        self._searcher = searcher
        self._index_of = cache(partial(index_of, backend))

    def known(self, session: str, messages: Sequence[Message], scope_id: str) -> tuple[KnownNote, ...]:
        """Return the memories and candidates nearest to what is said, the session's own guesses first."""
        queries = [message.text[:_QUERY_LENGTH] for message in messages if message.is_speech]
        queries = queries[:: len(queries) // _MOST_QUERIES + 1]
        selection, index = Selection(visible_from(scope_id)), self._index_of(scope_id)
        found = [self._searcher.nearest(query, selection, 3) for query in queries]
        memories = [hit.memory for rank in zip_longest(*found) for hit in rank if hit]
        near = self._candidates(index.nearest("\n".join(queries), _MOST_KNOWN))
        own = [c for c in near if session in c.sessions and c.status in UNANSWERED]
        others = [c for c in near if c.status in ("waiting", "rejected")][: _MOST_KNOWN // 3]
        notes = {item.id: item.text for item in chain(own, memories[: _MOST_KNOWN // 3], others, memories)}
        return tuple(KnownNote(*note) for note in notes.items())[:_MOST_KNOWN]

    def changes(self, facts: Sequence[Fact], transcript: Transcript, scope_id: str) -> list[Change]:
        changes: list[Change] = []
        seen: set[str] = set()
        for fact in facts:
            proposal = _proposal(fact, transcript, scope_id)
            if proposal and not self._is_echo(fact, transcript) and dedupe_key(proposal.text) not in seen:
                seen.add(dedupe_key(proposal.text))
                changes += self._changes(proposal, fact.replaces, {change.record_id for change in changes})
        return changes

    def _changes(self, proposal: Proposal, replaces: str, unwritten: set[str]) -> Iterator[Change]:
        index = self._index_of(proposal.scope_id)
        near = index.nearest(proposal.text, _COMPARED)
        likenesses = self._resemblance.among(proposal.text, [index.texts[id_] for id_ in near])
        same = [near[likeness.place] for likeness in likenesses if likeness.same]
        alike = self._candidates(same)
        # One that was approved and then corrected must not come back in its first wording either.
        if (
            unwritten.intersection(same)
            or any(candidate.status in ("rejected", "approved") for candidate in alike)
            or self._backend.memories.get(same)
            or self._resemblance.same_memories(proposal.text, Selection(visible_from(proposal.scope_id)))
        ):
            return
        if waiting := next(
            (c for c in alike if c.status in UNANSWERED and c.scope_id == proposal.scope_id), None
        ):
            yield from _corroboration(waiting, proposal)
            return
        for earlier in self._candidates([replaces] if replaces else []):
            is_guess = earlier.source == "summarizer" and earlier.status in UNANSWERED
            if is_guess and earlier.scope_id == proposal.scope_id and _is_later(proposal, earlier.said_at):
                yield Change(earlier.id, CANDIDATE, {"status": "withdrawn"})
                replaces = next(iter(earlier.targets), "")
        target = self._backend.memories.get([replaces]).get(replaces) if replaces else None
        # What holds in one project must not rewrite a global note, nor an old session a newer one.
        if target and target.scope_id == proposal.scope_id and _is_later(proposal, target.dated_at):
            reason = "The session corrects or adds to this memory."
            proposal = replace(proposal, effect="update", targets=(target.id,), reason=reason)
        change = new_candidate(proposal)
        index.add(change.record_id, proposal.text)
        yield change

    def _candidates(self, ids: Sequence[str]) -> list[Candidate]:
        entries = self._backend.entries.get(ids) if ids else {}
        return candidates_in(self._backend, [entries[id_] for id_ in ids if id_ in entries])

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
    files, commands, errors, cues = (
        tuple(filter(None, map(_safe, getattr(fact, name))))[:20] for name in LISTS
    )
    return Proposal(
        text,
        scope_id,
        "summarizer",
        kind=fact.kind,
        importance=min(max(fact.importance, 1), 5),
        evidence=evidence,
        files=tuple(path for path in files if not PurePath(path).is_absolute()),
        origin=transcript.host,
        cues=cues,
        commands=commands,
        errors=errors,
        minor=fact.minor,
    )


def _corroboration(candidate: Candidate, proposal: Proposal) -> Iterator[Change]:
    known = {quote.source_key for quote in candidate.evidence}
    more = tuple(
        quote
        for quote in proposal.evidence
        if quote.source_key not in known
        and not any(_is_copy(quote, old, proposal.origin) for old in candidate.evidence)
    )
    if not more or len(known) >= _MOST_EVIDENCE:
        return
    importance = max(candidate.importance, proposal.importance)
    grown = replace(candidate, evidence=candidate.evidence + more, importance=importance)
    fields = {**evidence_fields(more), "importance": importance, "rank": grown.rank}
    if (count := len(grown.sessions)) > 1:
        fields |= {
            "source": "promoter",
            **reason_fields(Reason("It came up in {count} sessions.", count=count)),
        }
    yield Change(
        candidate.id, CANDIDATE, fields | ({"status": "waiting"} if count > 1 or not proposal.minor else {})
    )


def _is_copy(quote: Quotation, other: Quotation, host: str) -> bool:
    """Check whether a fork repeats its source's message. Only Claude Code is known to keep the id."""
    is_same_moment = quote.at is not None and quote.at == other.at
    return is_same_moment and (
        quote.message == other.message or (host != "claude-code" and quote.text == other.text)
    )


def _is_later(proposal: Proposal, moment: datetime | None) -> bool:
    return not (proposal.said_at and moment) or proposal.said_at >= moment


def _safe(text: str) -> str:
    return redact(clean(text))
