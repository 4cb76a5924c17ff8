"""Derives the current state from revisions. Nothing here is a source of truth, so it can all be redone."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from vmem.errors import message_parts
from vmem.journal.passages import overruled_in, passage_entry, passages_of, sections_in
from vmem.journal.purges import absorb_tombstones, home_of, let_in
from vmem.model.candidate import CANDIDATE, USABLE, unreviewed_note
from vmem.model.conflict import (
    DECISION,
    EDIT,
    Party,
    StoredConflict,
    edit_conflict_reason,
    is_forked,
    open_edit_conflicts,
)
from vmem.model.document import CONTENT, DOCUMENT, OVERRULES
from vmem.model.history import as_shared
from vmem.model.ids import digest, short_id
from vmem.model.memory import MEMORY, Memory, memory_from, merge_duplicates
from vmem.model.record import ABOUT, entry_from, links_of
from vmem.model.revision import PURGED, REVIVED, Record, Revision, fold, members
from vmem.model.scope import GLOBAL, SCOPE, Scope, follow_merges, scope_from
from vmem.ports.storage import MemoryEntry, VectorBackend
from vmem.text.cleaning import dedupe_key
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
        self._backend.entries.set_links(links := {record.id: links_of(record) for record in records})
        if team := self._backend.team:
            team.claim({r.id: _is_private(r) for r in records if not (r.purged and r.revisions)})
            team.withhold({r.id: r.fields for record in records for r in _censored(record)})
        if purged := [record for record in records if record.purged]:
            absorb_tombstones(self._backend, purged)
        let_in(self._backend, [record for record in records if REVIVED in links[record.id]])
        others = [record for record in records if record.type not in (SCOPE, MEMORY)]
        ruled_on = self._documents_ruled_on([record for record in others if record.type == DECISION])
        self._backend.entries.remove([record.id for record in others if record.purged])
        self._backend.entries.put([entry_from(record) for record in others if not record.purged])
        scopes = [record for record in records if record.type == SCOPE]
        memories = [record for record in records if record.type == MEMORY]
        moved = self._update_scopes(scopes) if scopes else []
        for start in range(0, len(memories), _BATCH):
            self._update_memories(memories[start : start + _BATCH])
        for record in others:
            if record.type == DOCUMENT:
                self._update_passages(record)
        self._update_unreviewed([record for record in others if record.type == CANDIDATE])
        self._update_edit_conflicts([record for record in records if is_forked(record)])
        self.refresh([*moved, *ruled_on])

    def drop(self, records: Sequence[Record]) -> None:
        """Take out what derives from records that have no revisions any more."""
        self.update([Record(record.id, record.type, {PURGED: True}, (), ()) for record in records])

    def refresh(self, record_ids: Sequence[str]) -> None:
        for start in range(0, len(record_ids), _BATCH):
            self.update(list(self.records(record_ids[start : start + _BATCH]).values()))

    def _update_scopes(self, records: Sequence[Record]) -> list[str]:
        """Return the memories that a merge, or the end of one, puts in another scope."""
        before = self._backend.scopes.all()
        after = dict(before)
        for record in (record for record in records if record.id != GLOBAL):
            held = [id_ for id_ in before if record.id in (id_, follow_merges(id_, before))]
            if record.purged and not self._backend.memories.ids_at_home_in(held):
                self._backend.scopes.remove(record.id)
                after.pop(record.id, None)
            else:
                # A purged scope lives on without its name, if another machine has saved into it meanwhile.
                after[record.id] = _told_apart(scope_from(record), after)
                self._backend.scopes.put(after[record.id])
        redirected = [id_ for id_ in after if follow_merges(id_, before) != follow_merges(id_, after)]
        return self._backend.memories.ids_at_home_in(redirected) if redirected else []

    def _update_unreviewed(self, candidates: Sequence[Record]) -> None:
        """Index the usable ones, so that they are found, sent and withdrawn as memories are."""
        usable = {r.id: r for r in candidates if r.fields.get(USABLE) is True and not r.purged}
        if gone := list(self._backend.memories.places([r.id for r in candidates if r.id not in usable])):
            self._backend.conflicts.remove([c.id for c in self._backend.conflicts.involving(gone)])
            self._backend.memories.remove(gone)
        scopes = self._backend.scopes.all() if usable else {}
        for record in usable.values():
            note = unreviewed_note(record, self._holder(record, scopes))
            self._backend.memories.put(list(_entries([note], dedupe_key(note.text), usable)))
            # A change that waits is sent beside the memory that it would change.
            targets = self._backend.memories.get(() if note.forgotten else members(record.fields, ABOUT))
            self._backend.conflicts.add([_pending_change(note, target) for target in targets.values()])

    def _update_passages(self, record: Record) -> None:
        memories = self._backend.memories
        passages = []
        if sections := sections_in(record.fields):
            scope, source = self._holder(record, self._backend.scopes.all()), record.fields.get("path") or ""
            at = next(revision.at for revision in reversed(record.revisions) if CONTENT in revision.fields)
            passages = [passage for passage, _ in passages_of(record.id, source, sections, scope, at)]
        others = memories.get(set(memories.passage_ids([record.id])) - {passage.id for passage in passages})
        gone = [p.id for p in others.values() if record.purged or not (p.citation and p.citation.staged)]
        self._backend.conflicts.remove([conflict.id for conflict in self._backend.conflicts.involving(gone)])
        memories.remove(gone)
        overruled = overruled_in(self._backend, record.id) if passages else ()
        memories.put([passage_entry(passage, home_of(record), overruled) for passage in passages])

    def _documents_ruled_on(self, decisions: Sequence[Record]) -> set[str]:
        earlier = self._backend.entries.get([record.id for record in decisions]).values()
        versions = (*(entry.fields for entry in earlier), *(record.fields for record in decisions))
        return {document_id for fields in versions for document_id, _ in fields.get(OVERRULES) or ()}

    def _update_edit_conflicts(self, records: Sequence[Record]) -> None:
        for record in records:
            ids = [record.id] if record.type == MEMORY else members(record.fields, ABOUT)
            parties = tuple(map(Party, sorted(self._backend.memories.get(ids))))
            decision = {"decision": record.id} if record.type == DECISION else {}
            wanted = [
                StoredConflict(
                    edit_conflict.id,
                    EDIT,
                    str(reason := edit_conflict_reason(edit_conflict)),
                    parties,
                    details={"of": record.id, "parts": message_parts(reason), **decision},
                )
                for edit_conflict in (open_edit_conflicts(record) if len(parties) == len(ids) else ())
            ]
            known = [d for d in self._backend.conflicts.involving(ids) if d.details.get("of") == record.id]
            self._backend.conflicts.remove([conflict.id for conflict in known if conflict not in wanted])
            self._backend.conflicts.add(wanted)

    def _update_memories(self, records: Sequence[Record]) -> None:
        scopes = self._backend.scopes.all()
        visited: dict[str, Record] = {}
        groups: dict[tuple[str, str, bool], list[Memory]] = defaultdict(list)
        # A change can make or break duplicates, so visit whatever shares a text with it, before or after.
        while records:
            visited |= {record.id: record for record in records}
            keys: dict[str, set[str]] = defaultdict(set)
            for earlier in self._backend.memories.get([record.id for record in records]).values():
                keys[earlier.scope_id].add(dedupe_key(earlier.text))
            for memory in (self._memory(record, scopes) for record in records if not record.purged):
                key = dedupe_key(memory.text)
                keys[memory.scope_id].add(key)
                groups[memory.scope_id, key, memory.forgotten].append(memory)
            records = list(self.records(set(self._ids_with(keys)) - visited.keys()).values())

        self._backend.memories.remove([record.id for record in visited.values() if record.purged])
        for ids in (sorted(memory.id for memory in group) for group in groups.values() if len(group) > 1):
            self._backend.uses.move(ids[1:], ids[0])  # They show under the lowest id.
        self._backend.memories.put(
            [
                entry
                for (_, key, _), duplicates in groups.items()
                for entry in _entries(duplicates, key, visited)
            ]
        )

    def _ids_with(self, keys: Mapping[str, set[str]]) -> Iterator[str]:
        for scope_id, dedupe_keys in keys.items():
            for ids in self._backend.memories.ids_with_text(scope_id, dedupe_keys).values():
                yield from ids

    def _memory(self, record: Record, scopes: dict[str, Scope]) -> Memory:
        scope = self._holder(record, scopes)
        return memory_from(record, scope.id, scope.name)

    def _holder(self, record: Record, scopes: dict[str, Scope]) -> Scope:
        scope_id = follow_merges(home_of(record), scopes)
        if scope_id not in scopes:
            # Its scope was purged or has not arrived. The memory must stay within reach all the same.
            scopes[scope_id] = Scope(scope_id, short_id(scope_id))
            self._backend.scopes.put(scopes[scope_id])
        return scopes[scope_id]


def _pending_change(note: Memory, target: Memory) -> StoredConflict:
    parties = tuple(Party(memory.id, memory.content_digest) for memory in (note, target))
    return StoredConflict(
        digest("change", note.id, target.id), "disagree", "", parties, details={"by": "model"}
    )


def _told_apart(scope: Scope, scopes: Mapping[str, Scope]) -> Scope:
    """Return the scope under a free name. Two machines can give one name to different projects."""
    others = (other for other in scopes.values() if other.id != scope.id and not other.merged_into)
    if not scope.merged_into and any(other.name == scope.name for other in others):
        return replace(scope, name=f"{scope.name}-{scope.id[:4]}")
    return scope


def _is_private(record: Record) -> bool:
    placed = record.type == MEMORY or "scope" in record.fields
    return not record.purged and (record.type == CANDIDATE or (placed and home_of(record) == GLOBAL))


def _censored(record: Record) -> Iterator[Revision]:
    """Yield, as others may see them, a shared memory's revisions that hold what it said in private."""
    if record.type == MEMORY and not _is_private(record):
        public = as_shared(record.revisions, lambda scope_id: scope_id != GLOBAL)
        yield from (shown for shown, whole in zip(public, record.revisions, strict=True) if shown != whole)


def _entries(duplicates: Sequence[Memory], key: str, records: Mapping[str, Record]) -> Iterator[MemoryEntry]:
    shown = merge_duplicates(duplicates)
    searched = "\n".join((shown.content, shown.topic, *shown.tags, *shown.cues))
    terms = {} if shown.forgotten else index_terms(searched)
    yield MemoryEntry(shown, home_of(records[shown.id]), key, True, terms)
    for duplicate in duplicates:
        if duplicate.id != shown.id:
            yield MemoryEntry(duplicate, home_of(records[duplicate.id]), key, False, {})
