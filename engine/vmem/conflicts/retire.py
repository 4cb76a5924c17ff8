"""Closes the conflicts that an earlier version's rules raised and today's would not."""

from collections.abc import Mapping

from msgspec.structs import replace

from vmem.conflicts.resolvers import Resolver
from vmem.curation.detection import PAIR_KINDS
from vmem.journal.journal import Journal
from vmem.model.conflict import DECISION, ConflictQuery, StoredConflict
from vmem.model.document import DOCUMENT
from vmem.ports.storage import VectorBackend
from vmem.text.comparison import compare

_DONE = ("conflicts", "retired")
_CLOSE_ENOUGH = 1.0


def retire_old_conflicts(backend: VectorBackend, journal: Journal, resolvers: Mapping[str, Resolver]) -> None:
    """Keep both sides of each, once, in one action that can be undone."""
    if backend.local.get(*_DONE):
        return

    def stands(conflict: StoredConflict) -> bool:
        found = backend.memories.get([party.memory_id for party in conflict.parties])
        a, b = (found[party.memory_id] for party in conflict.parties)
        if conflict.kind == DOCUMENT:
            left, right = resolvers[DOCUMENT].sides(conflict)
            verdict = compare(left.text, right.text, None)
        else:
            verdict = compare(a.text, b.text, _CLOSE_ENOUGH, (a.title, b.title))
        return verdict is not None and (verdict.kind == "same") == (conflict.kind == "same")

    with backend.transaction():
        raised = backend.conflicts.open(ConflictQuery(kinds=(*PAIR_KINDS, DOCUMENT)))
        old = [conflict for conflict in raised if "by" not in conflict.details and not stands(conflict)]
        decisions = [
            replace(change, fields={**change.fields, "retired": True})
            for conflict in old
            for change in resolvers[conflict.kind].resolve(conflict, "both", None)
            if change.record_type == DECISION
        ]
        journal.write(journal.new_action("retired", "conflict", len(old)), decisions)
        backend.local.put(*_DONE, True, about=())
