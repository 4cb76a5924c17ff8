"""Finds the notes that disagree with a search's results, so that they are shown together."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from vmem.model.conflict import CONTRADICTIONS, ConflictQuery
from vmem.model.memory import Memory
from vmem.model.query import Hit
from vmem.ports.storage import VectorBackend

_LARGEST_GROUP = 8
_BATCH = 200


class Contradictions:
    """The open disagreements around some memories. An agent never gets one side without the other."""

    def __init__(
        self, backend: VectorBackend, memory_ids: Collection[str], scope_ids: tuple[str, ...] | None
    ) -> None:
        opponents: dict[str, set[str]] = defaultdict(set)
        seen, frontier = set(memory_ids), list(memory_ids)
        for _ in range(_LARGEST_GROUP):
            for start in range(0, len(frontier), _BATCH):
                query = ConflictQuery(scope_ids, CONTRADICTIONS, tuple(frontier[start : start + _BATCH]))
                for left, right in (conflict.parties for conflict in backend.conflicts.open(query)):
                    opponents[left.memory_id].add(right.memory_id)
                    opponents[right.memory_id].add(left.memory_id)
            frontier = list(opponents.keys() - seen)
            seen.update(frontier)
        found = backend.memories.get(opponents)
        self._memories: Mapping[str, Memory] = {
            id_: memory for id_, memory in found.items() if not (memory.citation and memory.citation.staged)
        }
        self._opponents: Mapping[str, set[str]] = {
            id_: others & self._memories.keys() for id_, others in opponents.items()
        }

    def mark(self, hit: Hit) -> Hit:
        opponents = self._opponents.get(hit.memory.id)
        return replace(hit, disputed_by=tuple(sorted(opponents))) if opponents else hit

    def group(self, hit: Hit) -> list[Hit]:
        """The hit with all that disagree with it or with those, newer first."""
        if hit.memory.id not in self._opponents:
            return [hit]
        ids = [hit.memory.id]
        for memory_id in ids:
            ids += sorted(self._opponents.get(memory_id, set()) - set(ids))[: _LARGEST_GROUP - len(ids)]
        others = (Hit(self._memories[id_], hit.score) for id_ in ids[1:] if id_ in self._memories)
        return sorted(
            map(self.mark, (hit, *others)),
            key=lambda member: (member.memory.dated_at, member.memory.updated_at),
            reverse=True,
        )

    def together(self, hits: Sequence[Hit]) -> list[Hit]:
        """The same hits, each followed or preceded by those that disagree with it."""
        own = {hit.memory.id: self.mark(hit) for hit in hits}
        grouped = {m.memory.id: own.get(m.memory.id, m) for hit in hits for m in self.group(hit)}
        return list(grouped.values())
