"""Finds close pairs of memories that are the same or disagree. Both stay until a person decides."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from vmem.curation.detection.documents import DocumentScanner
from vmem.curation.detection.record import record_conflicts
from vmem.model.conflict import Party, StoredConflict
from vmem.model.file_patterns import may_overlap
from vmem.model.ids import digest
from vmem.model.memory import Memory
from vmem.model.query import Selection
from vmem.model.scope import GLOBAL
from vmem.ports.storage import VectorBackend
from vmem.retrieval.embeddings import Embeddings
from vmem.scopes.directory import visible_from
from vmem.text.comparison import MIN_COSINE, compare
from vmem.text.terms import query_terms

PAIR_KINDS = ("disagree", "same")
_NEIGHBOURS = 3
_BATCH = 256
_MIN_COVERAGE = 0.3


class PairFinder:
    def __init__(self, backend: VectorBackend, embeddings: Embeddings) -> None:
        self._documents = DocumentScanner(backend, embeddings)
        self._backend = backend
        self._embeddings = embeddings

    def examine(self, memory_ids: Sequence[str]) -> None:
        """Compare those of these that are new or changed with their neighbours."""
        self._examine(self._backend.memories.unexamined(len(memory_ids), memory_ids))

    def catch_up(self, should_stop: Callable[[], bool]) -> None:
        """Compare what arrived by other ways: an import, a merge of scopes, or a save without the model."""
        if self._embeddings.model and not self._embeddings.is_installed():
            return
        while not should_stop() and self._examine(self._backend.memories.unexamined(_BATCH)):
            pass
        if not should_stop():
            self._documents.catch_up()

    def close(
        self, memories: Sequence[Memory], floor: float = MIN_COSINE
    ) -> Iterator[tuple[Memory, Memory, float | None]]:
        """Yield each pair of one of these and a neighbour once: the newer, the older, and their cosine."""
        near = self._neighbours(memories, floor)
        others = self._backend.memories.get({other for own in near.values() for other in own})
        seen: set[frozenset[str]] = set()
        for memory in memories:
            for other_id, cosine in near.get(memory.id, {}).items():
                if (
                    other_id in others
                    and other_id != memory.id
                    and not _are_for_other_files(memory, others[other_id])
                    and (pair := frozenset((memory.id, other_id))) not in seen
                ):
                    seen.add(pair)
                    older, newer = sorted(
                        (others[other_id], memory), key=lambda each: (each.dated_at, each.updated_at)
                    )
                    yield newer, older, cosine

    def comparable(self, memories: Sequence[Memory]) -> list[Memory]:
        """Leave out those whose vectors are still to be made."""
        model, ids = self._embeddings.model, [memory.id for memory in memories]
        lacking = (
            {m.id for m in self._backend.vectors.missing(model, len(ids), ids)} if model and ids else set()
        )
        return [memory for memory in memories if memory.id not in lacking]

    def _examine(self, memories: Sequence[Memory]) -> int:
        """Return how many are done with. One compared without its vectors is compared again with them."""
        conflicts = self._documents.against_memories(memories)
        for newer, older, cosine in self.close(memories):
            if verdict := compare(older.text, newer.text, cosine, (older.title, newer.title)):
                conflicts.append(pair_conflict(verdict.kind, verdict.reason, newer, older))
        if (done := self.comparable(memories)) or conflicts:
            with self._backend.transaction():
                record_conflicts(self._backend, conflicts)
                self._backend.memories.mark_examined(done)
        return len(done)

    def _neighbours(self, memories: Sequence[Memory], floor: float) -> dict[str, dict[str, float | None]]:
        by_scope: dict[str, list[Memory]] = defaultdict(list)
        for memory in memories:
            by_scope[memory.scope_id].append(memory)
        near: dict[str, dict[str, float | None]] = {}
        embeddings = self._embeddings
        for scope_id, own in by_scope.items():
            selection = Selection(None if scope_id == GLOBAL else visible_from(scope_id, unreviewed=True))
            if embeddings.model:
                least = embeddings.from_default_scale(floor)
                ids = [memory.id for memory in own]
                found = self._backend.vectors.neighbours(embeddings.model, ids, selection, _NEIGHBOURS, least)
                scaled = embeddings.default_scale()
                for memory_id, cosines in found.items():
                    near[memory_id] = {other: scaled(cosine) for other, cosine in cosines.items()}
            for memory in (memory for memory in own if memory.id not in near):
                matches = self._backend.keywords.search(
                    query_terms(memory.text[:2000]), selection, _NEIGHBOURS + 1
                )
                near[memory.id] = {other: None for other, m in matches.items() if m.coverage >= _MIN_COVERAGE}
        return near


def _are_for_other_files(one: Memory, other: Memory) -> bool:
    """Check whether rule files gave them different folders or globs, so that both can hold."""
    if not all(memory.triggers_by == "file" and memory.files for memory in (one, other)):
        return False
    return not any(may_overlap(a, b) for a in one.files for b in other.files)


def pair_conflict(kind: str, reason: str, newer: Memory, older: Memory) -> StoredConflict:
    # Versions would change with a pin, and the pair would be asked about again.
    parties = tuple(Party(memory.id, memory.content_digest) for memory in (newer, older))
    sides = sorted(f"{party.memory_id}:{party.content_digest}" for party in parties)
    return StoredConflict(digest("pair", *sides), kind, reason, parties)
