"""Reading candidates, and the gate that every proposal passes on its way to the inbox."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from vmem.errors import Message
from vmem.journal.journal import Change
from vmem.learning.resemblance import Resemblance
from vmem.model.candidate import (
    CANDIDATE,
    Candidate,
    Proposal,
    candidate_from,
    evidence_fields,
    proposal_fields,
    reason_fields,
)
from vmem.model.clock import now
from vmem.model.ids import new_id, short_id
from vmem.model.query import Selection
from vmem.model.record import Entry, EntryQuery
from vmem.model.revision import SOURCE
from vmem.model.scope import follow_merges
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import visible_from, with_merged

_MOST_EVIDENCE = 24


def candidates_in(backend: VectorBackend, entries: Collection[Entry]) -> list[Candidate]:
    scopes = backend.scopes.all() if entries else {}
    holders = [follow_merges(entry.scope_id, scopes) for entry in entries]
    return [
        candidate_from(entry, holder, scopes[holder].name if holder in scopes else short_id(holder))
        for entry, holder in zip(entries, holders, strict=True)
    ]


def already_proposed(backend: VectorBackend, key: str) -> bool:
    """Whether it is waiting or was answered. One that was withdrawn may be made again."""
    ids = backend.entries.linked([f"{SOURCE}:{key}"]).get(f"{SOURCE}:{key}", [])
    entries = backend.entries.get(ids)
    return any(id_ not in entries or entries[id_].status != "withdrawn" for id_ in ids)


def new_candidate(proposal: Proposal) -> Change:
    return Change(new_id(), CANDIDATE, proposal_fields(proposal))


class Sieve:
    """Turns one scope's new facts into changes: a new candidate, more evidence for an old one, or nothing."""

    def __init__(self, backend: VectorBackend, resemblance: Resemblance, scope_id: str) -> None:
        self._backend = backend
        self._resemblance = resemblance
        self._visible = visible_from(scope_id)
        entries = backend.entries.select(EntryQuery(CANDIDATE, scope_ids=with_merged(backend, self._visible)))
        self._candidates = [
            c for c in candidates_in(backend, entries) if c.source not in ("invalidator", "file")
        ]
        forgotten = backend.memories.page(Selection(self._visible, state="forgotten"), "newest", 0, None)
        self._forgotten = [memory.text for memory in forgotten]

    def changes(self, proposals: Sequence[Proposal]) -> list[Change]:
        return [change for proposal in proposals if (change := self._change(proposal))]

    def _change(self, proposal: Proposal) -> Change | None:
        texts = [candidate.text for candidate in self._candidates]
        alike = [
            self._candidates[found.place]
            for found in self._resemblance.among(proposal.text, texts)
            if found.same
        ]
        # One that was approved and then corrected must not come back in its first wording either.
        if any(candidate.status in ("rejected", "approved") for candidate in alike):
            return None
        if any(found.same for found in self._resemblance.among(proposal.text, self._forgotten)):
            return None
        if self._resemblance.same_memories(proposal.text, Selection(self._visible)):
            return None
        if waiting := next(
            (c for c in alike if c.status == "waiting" and c.scope_id == proposal.scope_id), None
        ):
            return self._corroborate(waiting, proposal)
        change = new_candidate(proposal)
        entry = Entry(
            change.record_id, CANDIDATE, proposal.scope_id, "waiting", 0, change.fields, now(), now()
        )
        self._candidates.append(candidate_from(entry, proposal.scope_id, ""))
        return change

    def _corroborate(self, candidate: Candidate, proposal: Proposal) -> Change | None:
        known = {quote.source_key for quote in candidate.evidence}
        more = tuple(quote for quote in proposal.evidence if quote.source_key not in known)
        if not more or len(known) >= _MOST_EVIDENCE:
            return None
        grown = replace(
            candidate,
            evidence=candidate.evidence + more,
            importance=max(candidate.importance, proposal.importance),
        )
        self._candidates[self._candidates.index(candidate)] = grown
        fields = {**evidence_fields(more), "importance": grown.importance, "rank": grown.rank}
        if len(grown.sessions) > 1:
            fields |= {
                "source": "promoter",
                **reason_fields(Message("It came up in {count} sessions.", count=len(grown.sessions))),
            }
        return Change(candidate.id, CANDIDATE, fields)
