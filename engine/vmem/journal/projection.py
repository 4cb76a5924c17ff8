"""Deriving the current state from revisions. Nothing here is a source of truth, so it can all be redone."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from vmem.model.ids import short_id
from vmem.model.memory import MEMORY, Memory, as_one, memory_from
from vmem.model.record import entry_from, links_of
from vmem.model.revision import Record, fold
from vmem.model.scope import GLOBAL, SCOPE, Scope, follow_merges, scope_from
from vmem.ports.storage import MemoryEntry, VectorBackend
from vmem.text.cleaning import sameness_key
from vmem.text.terms import index_terms

_BATCH = 1000


class Projection:
    def __init__(self, backend: VectorBackend) -> None:
        self._backend = backend

    def records(self, record_ids: Collection[str]) -> dict[str, Record]:
        logs = self._backend.revisions.of_records(record_ids)
        return {record_id: record for record_id, log in logs.items() if (record := fold(log))}

    def update(self, records: Sequence[Record]) -> None:
        """Bring the tables in line with these records."""
        self._backend.entries.set_links({record.id: links_of(record) for record in records})
        others = [record for record in records if record.type not in (SCOPE, MEMORY)]
        self._backend.entries.remove([record.id for record in others if record.purged])
        self._backend.entries.put([entry_from(record) for record in others if not record.purged])
        scopes = [record for record in records if record.type == SCOPE]
        memories = [record for record in records if record.type == MEMORY]
        moved = self._update_scopes(scopes) if scopes else []
        for start in range(0, len(memories), _BATCH):
            self._update_memories(memories[start : start + _BATCH])
        self.refresh(moved)

    def rebuild(self) -> None:
        with self._backend.transaction():
            self.refresh(self._backend.revisions.record_ids(SCOPE))
            self.refresh(self._backend.revisions.record_ids())

    def refresh(self, record_ids: Sequence[str]) -> None:
        for start in range(0, len(record_ids), _BATCH):
            self.update(list(self.records(record_ids[start : start + _BATCH]).values()))

    def _update_scopes(self, records: Sequence[Record]) -> list[str]:
        """Returns the memories that a merge, or the end of one, puts in another scope."""
        before = self._backend.scopes.all()
        for record in records:
            if record.purged:
                self._backend.scopes.remove(record.id)
            else:
                self._backend.scopes.put(scope_from(record))
        after = self._backend.scopes.all()
        redirected = [id_ for id_ in after if follow_merges(id_, before) != follow_merges(id_, after)]
        return self._backend.memories.ids_at_home_in(redirected) if redirected else []

    def _update_memories(self, records: Sequence[Record]) -> None:
        scopes = self._backend.scopes.all()
        visited: dict[str, Record] = {}
        groups: dict[tuple[str, str, bool], list[Memory]] = defaultdict(list)
        # A change can make or break twins, so visit whatever shares a text with it, before or after.
        while records:
            visited |= {record.id: record for record in records}
            keys: dict[str, set[str]] = defaultdict(set)
            for earlier in self._backend.memories.get([record.id for record in records]).values():
                keys[earlier.scope_id].add(sameness_key(earlier.text))
            for memory in (self._memory(record, scopes) for record in records if not record.purged):
                key = sameness_key(memory.text)
                keys[memory.scope_id].add(key)
                groups[memory.scope_id, key, memory.forgotten].append(memory)
            records = list(self.records(set(self._ids_with(keys)) - visited.keys()).values())

        self._backend.memories.remove([record.id for record in visited.values() if record.purged])
        self._backend.memories.put(
            [entry for (_, key, _), twins in groups.items() for entry in _entries(twins, key, visited)]
        )

    def _ids_with(self, keys: Mapping[str, set[str]]) -> Iterator[str]:
        for scope_id, sameness_keys in keys.items():
            for ids in self._backend.memories.ids_with_text(scope_id, sameness_keys).values():
                yield from ids

    def _memory(self, record: Record, scopes: dict[str, Scope]) -> Memory:
        scope_id = follow_merges(_home(record), scopes)
        if scope_id not in scopes:
            # Its scope was purged or has not arrived. The memory must stay within reach all the same.
            scopes[scope_id] = Scope(scope_id, short_id(scope_id))
            self._backend.scopes.put(scopes[scope_id])
        return memory_from(record, scope_id, scopes[scope_id].name)


def _home(record: Record) -> str:
    return record.fields.get("scope") or GLOBAL


def _entries(twins: Sequence[Memory], key: str, records: Mapping[str, Record]) -> Iterator[MemoryEntry]:
    shown = as_one(twins)
    searched = "\n".join((shown.content, shown.topic, *shown.tags, *shown.cues))
    terms = {} if shown.forgotten else index_terms(searched)
    yield MemoryEntry(shown, _home(records[shown.id]), key, True, terms)
    for twin in twins:
        if twin.id != shown.id:
            yield MemoryEntry(twin, _home(records[twin.id]), key, False, {})
