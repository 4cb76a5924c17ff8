"""Adapters of the Promoter port."""

from vmem.errors import Message
from vmem.model.candidate import Candidate, Proposal, Quotation
from vmem.model.ids import digest
from vmem.model.memory import Memory
from vmem.model.scope import GLOBAL
from vmem.ports.learning import Recurrence
from vmem.text.terms import query_terms


class RecurrencePromoter:
    """Proposes what recurs across projects for global, and a cluster in one scope as one memory."""

    def __init__(self, projects: int = 2, cluster: int = 3) -> None:
        # A mere pair in one scope is already in Conflicts.
        self._projects = int(projects)
        self._cluster = int(cluster)

    def promote(self, recurrence: Recurrence) -> Proposal | None:
        memories, candidates = recurrence.memories, recurrence.candidates
        items: list[Memory | Candidate] = [*memories, *candidates]
        scopes = {item.scope_id: item.scope for item in items}
        if len(scopes) >= self._projects and GLOBAL not in scopes:
            scope_id, names = GLOBAL, ", ".join(sorted(scopes.values()))
            reason = Message("It recurs in {count} projects: {names}.", count=len(scopes), names=names)
        elif len(scopes) == 1 and len(memories) >= self._cluster:
            scope_id = next(iter(scopes))
            reason = Message("These {count} memories probably say the same thing.", count=len(memories))
        else:
            return None
        fullest = max(items, key=lambda item: (len(query_terms(item.text)), item.text))
        quoted = [Quotation(memory.text, "memory", at=memory.created_at) for memory in memories]
        return Proposal(
            fullest.text,
            scope_id,
            "promoter",
            "replace" if memories else "add",
            fullest.kind,
            max(item.importance for item in items),
            reason,
            (*quoted, *(quote for candidate in candidates for quote in candidate.evidence)),
            tuple(memory.id for memory in memories),
            cues=fullest.cues,
            commands=fullest.commands,
            errors=fullest.errors,
            key=f"promoter:{digest(*sorted(item.id for item in items))}",
        )


class NoPromoter:
    def promote(self, recurrence: Recurrence) -> Proposal | None:
        return None
