"""Reads, makes and retires candidates."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from vmem.journal.journal import Change, Journal
from vmem.model.candidate import CANDIDATE, Candidate, Proposal, candidate_from, proposal_fields
from vmem.model.clock import after
from vmem.model.ids import new_id, short_id
from vmem.model.record import Entry, EntryQuery
from vmem.model.revision import SOURCE
from vmem.model.scope import follow_merges
from vmem.model.transcript import Message, Transcript
from vmem.ports.storage import VectorBackend
from vmem.text.overlap import held, terms_of

_RETIRED = ("reflection", "retired")
# Rules copy their quotations, and add a label at most. A model rewords them.
_COPIED_SHARE = 0.75


def candidates_by_id(backend: VectorBackend, ids: Sequence[str]) -> list[Candidate]:
    """Return those of these records that are candidates, in order."""
    found = backend.entries.get(ids) if ids else {}
    return candidates_in(
        backend, [found[id_] for id_ in ids if id_ in found and found[id_].type == CANDIDATE]
    )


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


def is_by_rules(candidate: Candidate) -> bool:
    """Check whether the rules made it, and not a model. Earlier releases did not record that."""
    if candidate.usable:
        return candidate.use_ends_at is not None
    if candidate.effect != "add" or candidate.cues or not candidate.sessions:
        return False
    quoted = terms_of(" ".join(quote.text for quote in candidate.evidence))
    return held(terms_of(candidate.text), quoted) >= _COPIED_SHARE


def retire_old_candidates(backend: VectorBackend, journal: Journal) -> int:
    """Withdraw what the first release's rules made and today's would not, unless a person touched it.

    It is one action, which can be undone. Return how many.
    """
    if backend.local.get(*_RETIRED):
        return 0
    # New candidates have a `commands` field, even if it is empty.
    entries = [
        e for e in backend.entries.select(EntryQuery(CANDIDATE, "waiting")) if "commands" not in e.fields
    ]
    doomed = [c.id for c in candidates_in(backend, entries) if is_by_rules(c) and not _is_still_made(c)]
    with backend.transaction():
        records = journal.records(doomed).values()
        untouched = [r.id for r in records if all(revision.actor == "system" for revision in r.revisions)]
        changes = [Change(record_id, CANDIDATE, {"status": "withdrawn"}) for record_id in untouched]
        journal.write(journal.new_action("retired", "candidate", len(changes)), changes)
        # A machine that is not upgraded yet may send more.
        backend.local.put(*_RETIRED, True, after(timedelta(days=1)), about=())
    return len(changes)


def _is_still_made(candidate: Candidate) -> bool:
    from vmem.learning.summarizers.rules import RuleSummarizer

    said = tuple(
        Message(quote.message, "user", quote.text) for quote in candidate.evidence if quote.role == "user"
    )
    return bool(RuleSummarizer().summarize(Transcript("", "", None, "", said), 0))
