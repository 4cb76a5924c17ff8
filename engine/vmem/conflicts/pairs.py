"""Shows and resolves a conflict between two memories."""

from collections.abc import Sequence
from typing import Protocol

from vmem.curation.editor import Editor
from vmem.journal.journal import Change
from vmem.model.conflict import DECISION, Choice, Side, StoredConflict
from vmem.model.memory import Memory
from vmem.model.record import ABOUT
from vmem.model.revision import set_fields
from vmem.ports.storage import VectorBackend


class Resolver(Protocol):
    def sides(self, conflict: StoredConflict) -> tuple[Side, Side]: ...

    def resolve(self, conflict: StoredConflict, keep: Choice | None, text: str | None) -> list[Change]:
        """The changes that keep one side or both, or put `text` in their place, and close the conflict."""


class PairResolver:
    def __init__(self, backend: VectorBackend, editor: Editor) -> None:
        self._backend = backend
        self._editor = editor

    def sides(self, conflict: StoredConflict) -> tuple[Side, Side]:
        left, right = map(side_of, self._memories(conflict))
        return left, right

    def resolve(self, conflict: StoredConflict, keep: Choice | None, text: str | None) -> list[Change]:
        memories = self._memories(conflict)
        if keep == "both":
            changes = [change for m in memories for change in self._editor.changes(m, {"forgotten": False})]
            return [*changes, decision(conflict, sorted(memory.id for memory in memories))]
        kept, changes = self._editor.merging(memories[::-1] if keep == "right" else memories, text)
        return [*changes, decision(conflict, [kept.id])]

    def _memories(self, conflict: StoredConflict) -> list[Memory]:
        ids = [party.memory_id for party in conflict.parties]
        found = self._backend.memories.get(ids)
        return [found[memory_id] for memory_id in ids]


def side_of(memory: Memory) -> Side:
    note = "forgotten" if memory.forgotten else "saved by an agent" if memory.created_by == "agent" else ""
    return Side(memory.content, memory.dated_at, memory.origin, memory.scope, memory.id, note)


def decision(conflict: StoredConflict, kept: Sequence[str]) -> Change:
    """The record that keeps a conflict closed, here and on every machine that it reaches."""
    about = set_fields(ABOUT, (party.memory_id for party in conflict.parties))
    fields = {"status": "decided", "forgotten": False, "kept": list(kept), **about}
    return Change(conflict.details.get("decision", conflict.id), DECISION, fields, (conflict.id,))
