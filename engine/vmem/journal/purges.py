"""Keeps purged text out of the journal, and extends a purge to copies that another store made meanwhile.

What recognises a purged text is this store's alone: a tombstone holds none of it, since a short secret can
be guessed from its digest. Each store makes its own marks from its own copy, under its own key.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from vmem.model.authorship import is_imported
from vmem.model.candidate import CANDIDATE
from vmem.model.document import CONTENT
from vmem.model.ids import digest
from vmem.model.memory import MEMORY
from vmem.model.revision import (
    DIGEST,
    DUPLICATE,
    PURGED,
    REVIVED,
    SOURCE,
    Fields,
    Record,
    Revision,
    fold,
    members,
    set_fields,
)
from vmem.model.scope import GLOBAL, SCOPE, Scope, follow_merges
from vmem.model.session import SNAPSHOT
from vmem.ports.storage import VectorBackend
from vmem.text.cleaning import dedupe_key
from vmem.text.purged import PurgedTexts, whole_digests


def bare_tombstone(fields: Fields) -> Fields:
    """Return a tombstone as it is stored and sent. Other sources than sessions may be digests of the text."""
    sessions = (key for key in members(fields, SOURCE) if key.startswith("session:"))
    return {PURGED: True, **set_fields(SOURCE, sessions)}


def marks_of(record: Record, log: Sequence[Revision]) -> set[str]:
    """Return what recognises a record's whole texts, duplicates and sources, before any key is applied."""
    marks = {f"{SOURCE}:{key}" for revision in log for key in members(revision.fields, SOURCE)}
    marks.update(members(record.fields, DIGEST), (_duplicate_mark(*pair) for pair in _duplicate_keys(log)))
    return marks.union(*map(whole_digests, _texts(log)))


def note_purges(backend: VectorBackend, marks: Mapping[str, Collection[str]]) -> None:
    """Add these records' marks to the store's index, but for texts that were saved again on purpose."""
    if any(marks.values()):
        keyed = {record_id: set(map(backend.purged.keyed, own)) for record_id, own in marks.items()}
        backend.purged.add(keyed, backend.team.unclaimed(marks) if backend.team else ())
        logs = backend.revisions.of_records(backend.entries.linked([REVIVED]).get(REVIVED, ()))
        let_in(backend, [record for log in logs.values() if (record := fold(log)) and record.id not in marks])


def absorb_tombstones(backend: VectorBackend, records: Sequence[Record]) -> None:
    """Make marks from this store's copies of purged records, and take those of vmem 0.2 out of tombstones."""
    logs = backend.revisions.of_records([record.id for record in records])
    note_purges(backend, {r.id: marks_of(r, logs[r.id]) for r in records if r.id in logs})
    tombstones = (revision for log in logs.values() for revision in log if revision.is_tombstone)
    backend.revisions.rewrite(
        {r.id: bare for r in tombstones if (bare := bare_tombstone(r.fields)) != r.fields}
    )


def let_in(backend: VectorBackend, records: Sequence[Record]) -> None:
    """Stop striking the purged texts that these records were given on purpose."""
    if records and (purged := backend.purged.texts()):
        backend.purged.discard(set().union(*(_found_in(purged, record.fields) for record in records)))


def saved_since_purge(backend: VectorBackend, revisions: Sequence[Revision]) -> list[Record]:
    """Return the arriving memories that a store with no copy saved after a purge of their text."""
    if not backend.purged.texts():
        return []
    scopes, logs = backend.scopes.all(), _by_record(revisions)
    memories = [r for log in logs.values() if (r := fold(log)) and r.type == MEMORY and _texts(r.revisions)]
    causes = _our_purges(backend, memories, scopes)
    return [record for record in memories if record.id in causes and _outlives(record, causes[record.id])]


def without_purged(purged: PurgedTexts, record_type: str, fields: Fields) -> Fields | None:
    """Return the fields that an automatic writer may set, or None if its change must be dropped."""
    if not purged or record_type == SCOPE:
        return fields
    if (text := fields.get("text")) and purged.is_all_of(text):
        return None
    if record_type == CANDIDATE:
        return None if purged.quoted_in(dict(fields)) else fields
    if not (purged := purged.in_notes).quoted_in(dict(fields)):
        return fields
    return {**purged.strike(dict(fields)), **({"text": purged.strike(text, "").strip()} if text else {})}


def with_revival(purged: PurgedTexts, fields: Fields) -> Fields:
    """Return the fields of an explicit save, marked if it brings purged text back."""
    return {**fields, **set_fields(REVIVED, ["text"])} if _found_in(purged, fields) else fields


def tombstones_for_copies(backend: VectorBackend, incoming: Sequence[Revision]) -> list[Revision]:
    """Return tombstones for the copies, here or incoming, of what either side has purged.

    Each derives from the tombstone that calls for it, so two machines that both make one make the same.
    """
    scopes, purged = backend.scopes.all(), backend.purged.texts()
    theirs = _their_purges(backend, [revision for revision in incoming if revision.is_tombstone], scopes)
    if not (theirs or purged):
        return []
    known = backend.revisions.owners([revision.id for revision in incoming])
    logs = _by_record([revision for revision in incoming if revision.id not in known])
    for scope_id in {scope_id for scope_id, _ in theirs}:
        keys = [key for own, key in theirs if own == scope_id]
        for ids in backend.memories.ids_with_text(scope_id, keys).values():
            logs |= {memory_id: logs[memory_id] for memory_id in ids}
    stored = backend.revisions.of_records(logs)
    records = [r for id_, log in logs.items() if (r := fold([*stored.get(id_, ()), *log])) and not r.purged]

    memories = [r for r in records if r.type == MEMORY and isinstance(r.fields.get("text"), str)]
    ours, made = _our_purges(backend, memories, scopes), []
    for record in memories:
        place = follow_merges(home_of(record), scopes), dedupe_key(record.fields["text"])
        cause = _latest([ours.get(record.id), theirs.get(place)])
        if cause and not _outlives(record, cause):
            made.append(_tombstone(record, cause))
    quoting = {r.id: purged.found_in(dict(r.fields)) for r in records if r.type in (CANDIDATE, SNAPSHOT)}
    causes = _causes(backend, quoting)
    return [*made, *(_tombstone(record, causes[record.id]) for record in records if record.id in causes)]


def _their_purges(
    backend: VectorBackend, tombstones: Sequence[Revision], scopes: Mapping[str, Scope]
) -> dict[tuple[str, str], Revision]:
    """Return the latest tombstone of each scope and dedupe key, as far as this store's copies tell them."""
    copies = backend.revisions.of_records({revision.record_id for revision in tombstones})
    return {
        (follow_merges(home, scopes), key): revision
        for revision in sorted(tombstones, key=lambda revision: (revision.clock, revision.id))
        for home, key in _duplicate_keys([*copies.get(revision.record_id, ()), revision])
    }


def _our_purges(
    backend: VectorBackend, memories: Sequence[Record], scopes: Mapping[str, Scope]
) -> dict[str, Revision]:
    """Return, for each memory that has one, the tombstone of a duplicate that was purged here."""
    merged = defaultdict(set)
    for scope_id in scopes:
        merged[follow_merges(scope_id, scopes)].add(scope_id)

    def marks(record: Record) -> Iterator[str]:
        key = dedupe_key(record.fields.get("text") or "")
        for home in {home_of(record), *merged[follow_merges(home_of(record), scopes)]}:
            yield backend.purged.keyed(_duplicate_mark(home, key))

    return _causes(backend, {r.id: set(marks(r)) for r in memories}) if backend.purged.texts() else {}


def _causes(backend: VectorBackend, marks: Mapping[str, set[str]]) -> dict[str, Revision]:
    """Return, for each record with a mark that the index has, the latest tombstone that put it there."""
    holders = backend.purged.records_with(set().union(*marks.values()))
    logs = backend.revisions.of_records({id_ for ids in holders.values() for id_ in ids})
    return {
        record_id: cause
        for record_id, own in marks.items()
        if (cause := _latest([r for mark in own for id_ in holders.get(mark, ()) for r in logs.get(id_, ())]))
    }


def _latest(revisions: Sequence[Revision | None]) -> Revision | None:
    tombstones = (revision for revision in revisions if revision and revision.is_tombstone)
    return max(tombstones, key=lambda revision: (revision.clock, revision.id), default=None)


def _outlives(record: Record, purge: Revision) -> bool:
    """Check whether a duplicate was saved on purpose after the purge, and not by an import or by vmem."""
    saves = (r for r in record.revisions if "text" in r.fields and r.actor != "system" and not is_imported(r))
    return bool(members(record.fields, REVIVED)) or any(save.clock >= purge.clock for save in saves)


def _tombstone(record: Record, cause: Revision) -> Revision:
    # It holds its marks only until `absorb_tombstones` has them, since the copy's text is never stored.
    sources = set_fields(SOURCE, members(record.fields, SOURCE))
    return replace(
        cause,
        id=digest("copy", record.id, cause.id),
        record_id=record.id,
        record_type=record.type,
        parents=(),
        fields={PURGED: True, **sources},
    )


def _found_in(purged: PurgedTexts, fields: Fields) -> set[str]:
    found = purged.found_in([fields.get(name) for name in ("title", "text", CONTENT)])
    return found | purged.among(whole_digests(text)) if (text := fields.get("text")) else found


def _duplicate_keys(log: Sequence[Revision]) -> set[tuple[str, str]]:
    """Return a memory's scope with the dedupe key of each of its wordings."""
    older = (mark.partition(":") for revision in log for mark in members(revision.fields, DUPLICATE))
    copy = fold([revision for revision in log if not revision.is_tombstone])
    keys = {(home, key) for key, _, home in older}
    return keys | {(home_of(copy), dedupe_key(text)) for text in _texts(log)} if copy else keys


def _duplicate_mark(home: str, key: str) -> str:
    return f"{DUPLICATE}:{home}:{key}"


def _texts(log: Sequence[Revision]) -> set[str]:
    return {text for r in log if r.record_type == MEMORY and isinstance(text := r.fields.get("text"), str)}


def home_of(record: Record) -> str:
    """Return the scope that a record names, before any merge is followed."""
    return record.fields.get("scope") or GLOBAL


def _by_record(revisions: Sequence[Revision]) -> dict[str, list[Revision]]:
    logs = defaultdict(list)
    for revision in revisions:
        logs[revision.record_id].append(revision)
    return logs
