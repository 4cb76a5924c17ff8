"""Reads and makes candidates."""

from collections.abc import Collection

from vmem.journal.journal import Change
from vmem.model.candidate import (
    CANDIDATE,
    Candidate,
    Proposal,
    candidate_from,
    proposal_fields,
)
from vmem.model.ids import new_id, short_id
from vmem.model.record import Entry
from vmem.model.revision import SOURCE
from vmem.model.scope import follow_merges
from vmem.ports.storage import VectorBackend


def candidates_in(backend: VectorBackend, entries: Collection[Entry]) -> list[Candidate]:
    scopes = backend.scopes.all() if entries else {}
    holders = [follow_merges(entry.scope_id, scopes) for entry in entries]
    return [
        candidate_from(entry, holder, scopes[holder].name if holder in scopes else short_id(holder))
        for entry, holder in zip(entries, holders, strict=True)
    ]


def already_proposed(backend: VectorBackend, key: str) -> bool:
    """Check whether it is waiting or was answered. One that was withdrawn may be made again."""
    ids = backend.entries.linked([f"{SOURCE}:{key}"]).get(f"{SOURCE}:{key}", [])
    entries = backend.entries.get(ids)
    return any(id_ not in entries or entries[id_].status != "withdrawn" for id_ in ids)


def new_candidate(proposal: Proposal) -> Change:
    return Change(new_id(), CANDIDATE, proposal_fields(proposal))
