"""Extends a purge to the copies of its text that another store made before it heard of the purge."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from vmem.model.candidate import CANDIDATE
from vmem.model.ids import digest
from vmem.model.memory import MEMORY
from vmem.model.revision import DIGEST, DUPLICATE, REVIVED, Record, Revision, fold, members, tombstone
from vmem.model.scope import GLOBAL, Scope, follow_merges
from vmem.model.session import SNAPSHOT
from vmem.ports.storage import VectorBackend
from vmem.text.cleaning import dedupe_key

_Purges = Mapping[tuple[str, str], Revision]
"""The latest tombstone of each scope and dedupe key."""


def duplicate_marks(record: Record) -> set[str]:
    """Return the marks by which a memory's tombstone names the duplicates of each of its wordings."""
    texts = {revision.fields.get("text") for revision in record.revisions}
    return {f"{dedupe_key(text)}:{record.fields.get('scope') or GLOBAL}" for text in texts if text}


def tombstones_for_copies(backend: VectorBackend, incoming: Sequence[Revision]) -> list[Revision]:
    """Return tombstones for the copies, here or incoming, of what either side has purged.

    Each derives from the tombstone that calls for it, so every machine makes the same one.
    """
    scopes, purged = backend.scopes.all(), backend.purged.texts()
    theirs = _purges([revision for revision in incoming if revision.is_tombstone], scopes)
    if not (theirs or purged):
        return []
    logs: dict[str, list[Revision]] = defaultdict(list)
    known = backend.revisions.owners([revision.id for revision in incoming])
    for revision in incoming:
        if revision.id not in known:
            logs[revision.record_id].append(revision)
    for scope_id in {scope_id for scope_id, _ in theirs}:
        keys = [key for own, key in theirs if own == scope_id]
        for ids in backend.memories.ids_with_text(scope_id, keys).values():
            logs |= {memory_id: logs[memory_id] for memory_id in ids}
    stored = backend.revisions.of_records(logs)
    records = [r for id_, log in logs.items() if (r := fold([*stored.get(id_, ()), *log])) and not r.purged]

    quoting = {r.id: purged.found_in(dict(r.fields)) for r in records if r.type in (CANDIDATE, SNAPSHOT)}
    memories = [r for r in records if r.type == MEMORY and isinstance(r.fields.get("text"), str)]
    links = [f"{DIGEST}:{found}" for own in quoting.values() for found in own]
    links += [f"{DUPLICATE}:{dedupe_key(record.fields['text'])}" for record in memories]
    causes = backend.revisions.of_records({i for ids in backend.entries.linked(links).values() for i in ids})
    ours = [revision for log in causes.values() for revision in log if revision.is_tombstone]
    by_digest = {found: revision for revision in ours for found in members(revision.fields, DIGEST)}
    return [
        *_duplicates(memories, _purges([*ours, *theirs.values()], scopes), scopes),
        *(
            _tombstone(record, by_digest[min(found)])
            for record in records
            if (found := quoting.get(record.id, set()) & by_digest.keys())
        ),
    ]


def _duplicates(
    memories: Sequence[Record], purges: _Purges, scopes: Mapping[str, Scope]
) -> Iterator[Revision]:
    for record in memories:
        key, home = dedupe_key(record.fields["text"]), record.fields.get("scope") or GLOBAL
        if purge := purges.get((follow_merges(home, scopes), key)):
            saved = max(revision.clock for revision in record.revisions if "text" in revision.fields)
            # One that was saved after the purge was saved on purpose.
            if saved < purge.clock and not members(record.fields, REVIVED):
                yield _tombstone(record, purge)


def _purges(tombstones: Sequence[Revision], scopes: Mapping[str, Scope]) -> _Purges:
    return {
        (follow_merges(home, scopes), key): revision
        for revision in sorted(tombstones, key=lambda revision: (revision.clock, revision.id))
        for key, _, home in (mark.partition(":") for mark in members(revision.fields, DUPLICATE))
    }


def _tombstone(record: Record, cause: Revision) -> Revision:
    fields = tombstone(record.fields)
    revision_id = digest("copy", record.id, cause.id, *fields)
    return replace(
        cause, id=revision_id, record_id=record.id, record_type=record.type, parents=(), fields=fields
    )
