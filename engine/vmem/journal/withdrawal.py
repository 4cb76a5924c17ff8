"""Undoes an import. Reversing it with revisions would forget the source's memories at the next sync."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from vmem.journal.projection import Projection
from vmem.model.conflict import DECISION
from vmem.model.record import ABOUT
from vmem.model.revision import Revision, fold, members, with_ancestors
from vmem.model.scope import SCOPE
from vmem.ports.storage import VectorBackend

_BATCH = 500
_WITHDRAWN = "withdrawn"


def withdrawn(backend: VectorBackend, record_ids: Collection[str]) -> set[str]:
    """Return the revisions of these records that an undo took back, and no import has brought again."""
    wanted = set(record_ids)
    return {
        id_ for record_id, ids in backend.local.all(_WITHDRAWN).items() if record_id in wanted for id_ in ids
    }


def readmit(backend: VectorBackend, revisions: Sequence[Revision]) -> None:
    """Forget that any of these arriving revisions were withdrawn."""
    arriving = {revision.id for revision in revisions}
    for record_id in {revision.record_id for revision in revisions}:
        if ids := backend.local.get(_WITHDRAWN, record_id):
            _note_withdrawn(backend, record_id, set(ids) - arriving)


def _note_withdrawn(backend: VectorBackend, record_id: str, revision_ids: Collection[str]) -> None:
    if revision_ids:
        backend.local.put(_WITHDRAWN, record_id, sorted(revision_ids), about=())
    else:
        backend.local.remove(_WITHDRAWN, record_id)


def imported_in(backend: VectorBackend, action_id: str) -> dict[str, set[str]]:
    """Return, by record, the revisions that an import brought and the decisions made in its review."""
    brought = defaultdict(set, backend.revisions.imported_by(action_id))
    for revision in backend.revisions.of_action(action_id) if brought else ():
        brought[revision.record_id].add(revision.id)
    return brought


def withdraw(
    backend: VectorBackend, brought: Mapping[str, set[str]], *, remember: bool = False
) -> tuple[list[str], list[str]]:
    """Drop these revisions, a batch to a transaction. With `remember`, sync will not bring them back.

    Return the records that changed, and those that stay because later revisions build on them.
    """
    changed: list[str] = []
    kept: list[str] = []
    scope_ids = set(backend.revisions.record_ids(SCOPE))
    ids = [record_id for record_id in brought if record_id not in scope_ids]
    for start in range(0, len(ids), _BATCH):
        with backend.transaction():
            dropped, staying = _withdraw(backend, ids[start : start + _BATCH], brought)
            for record_id, own in dropped.items() if remember else ():
                _note_withdrawn(backend, record_id, own.union(backend.local.get(_WITHDRAWN, record_id) or ()))
        changed += dropped
        kept += staying
    # Scopes go last, and a new one stays if anything has been saved into it.
    with backend.transaction():
        unused = [
            id_
            for id_, log in backend.revisions.of_records(scope_ids & brought.keys()).items()
            if len(log) > len(brought[id_])
            or not (backend.memories.ids_at_home_in([id_]) or backend.entries.ids_in_scopes([id_]))
        ]
        changed += _withdraw(backend, unused, brought)[0]
    return changed, kept


def _withdraw(
    backend: VectorBackend, record_ids: Sequence[str], brought: Mapping[str, set[str]]
) -> tuple[dict[str, set[str]], list[str]]:
    """Return the revisions that were dropped, by record, and the records that keep some."""
    dropped: dict[str, set[str]] = {}
    parties: list[str] = []
    kept, emptied, shortened = [], [], []
    for record_id, log in backend.revisions.of_records(record_ids).items():
        staying = _staying(log, brought[record_id])
        if staying & brought[record_id] and not any(revision.is_tombstone for revision in log):
            kept.append(record_id)
        if leaving := brought[record_id] - staying:
            dropped[record_id] = leaving
        if leaving and (before := fold(log)):
            parties += members(before.fields, ABOUT) if before.type == DECISION else [record_id]
            if after := fold([revision for revision in log if revision.id in staying]):
                shortened.append(after)
            else:
                emptied.append(before)
    backend.revisions.withdraw([revision_id for own in dropped.values() for revision_id in own])
    gone, touched = {record.id for record in emptied}, {record.id for record in (*emptied, *shortened)}
    backend.conflicts.remove(
        [
            conflict.id
            for conflict in backend.conflicts.involving(parties)
            if conflict.details.get("of") in touched or any(p.memory_id in gone for p in conflict.parties)
        ]
    )
    projection = Projection(backend)
    projection.drop(emptied)
    projection.update(shortened)
    return dropped, kept


def _staying(log: Sequence[Revision], brought: set[str]) -> set[str]:
    if any(revision.is_tombstone for revision in log):
        return {revision.id for revision in log}
    own = [revision.id for revision in log if revision.id not in brought]
    return {revision.id for revision in with_ancestors(log, own)}
