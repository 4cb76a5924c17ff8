"""Withdraws the candidates that the first release's rules made, and today's rules would not."""

from datetime import timedelta

from vmem.journal.journal import Change, Journal
from vmem.learning.candidates import candidates_in
from vmem.model.candidate import CANDIDATE, Candidate
from vmem.model.clock import after
from vmem.model.record import EntryQuery
from vmem.model.transcript import Message, Transcript
from vmem.ports.storage import VectorBackend
from vmem.text.terms import query_terms

_DONE = ("reflection", "retired")
# Rules copy their quotations, and add a label at most. A model rewords them.
_COPIED_SHARE = 0.75


def retire_old_candidates(backend: VectorBackend, journal: Journal) -> int:
    """Retire those that no person touched, in one action that can be undone. Return how many."""
    if backend.local.get(*_DONE):
        return 0
    # New candidates have a `commands` field, even if it is empty.
    entries = [
        e for e in backend.entries.select(EntryQuery(CANDIDATE, "waiting")) if "commands" not in e.fields
    ]
    doomed = [c.id for c in candidates_in(backend, entries) if _is_by_rules(c) and not _is_still_made(c)]
    with backend.transaction():
        records = journal.records(doomed).values()
        untouched = [r.id for r in records if all(revision.actor == "system" for revision in r.revisions)]
        changes = [Change(record_id, CANDIDATE, {"status": "withdrawn"}) for record_id in untouched]
        journal.write(journal.new_action("retired", "candidate", len(changes)), changes)
        # A machine that is not upgraded yet may send more.
        backend.local.put(*_DONE, True, after(timedelta(days=1)), about=())
    return len(changes)


def _is_by_rules(candidate: Candidate) -> bool:
    if candidate.effect != "add" or candidate.cues or not candidate.sessions:
        return False
    terms = query_terms(candidate.text).keys()
    quoted = query_terms(" ".join(quote.text for quote in candidate.evidence)).keys()
    return len(terms & quoted) >= _COPIED_SHARE * len(terms)


def _is_still_made(candidate: Candidate) -> bool:
    from vmem.learning.summarizers.rules import RuleSummarizer

    said = tuple(
        Message(quote.message, "user", quote.text) for quote in candidate.evidence if quote.role == "user"
    )
    return bool(RuleSummarizer().summarize(Transcript("", "", None, "", said), 0))
