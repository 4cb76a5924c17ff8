"""Undoes an import. Reversing it with revisions would forget the source's memories at the next sync."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from vmem.journal.projection import Projection
from vmem.model.conflict import DECISION
from vmem.model.record import ABOUT
from vmem.model.revision import Revision, fold, members, with_ancestors
from vmem.model.scope import SCOPE
from vmem.ports.storage import VectorBackend

_BATCH = 1000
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


def withdraw(backend: VectorBackend, brought: Mapping[str, set[str]]) -> tuple[list[str], list[str]]:
    """Return the records that changed, and those that stay because later revisions build on them."""
    changed: list[str] = []
    kept: list[str] = []
    scope_ids = set(backend.revisions.record_ids(SCOPE))
    ids = [record_id for record_id in brought if record_id not in scope_ids]
    for start in range(0, len(ids), _BATCH):
        _withdraw(backend, ids[start : start + _BATCH], brought, changed, kept)
    # Scopes go last, and a new one stays if anything has been saved into it.
    scopes = backend.revisions.of_records(scope_ids & brought.keys())
    unused = [
        id_
        for id_, log in scopes.items()
        if len(log) > len(brought[id_])
        or not (backend.memories.ids_at_home_in([id_]) or backend.entries.ids_in_scopes([id_]))
    ]
    _withdraw(backend, unused, brought, changed, [])
    return changed, kept


def _withdraw(
    backend: VectorBackend,
    record_ids: Sequence[str],
    brought: Mapping[str, set[str]],
    changed: list[str],
    kept: list[str],
) -> None:
    leaving: list[str] = []
    parties: list[str] = []
    emptied, shortened = [], []
    for record_id, log in backend.revisions.of_records(record_ids).items():
        staying = _staying(log, brought[record_id])
        if staying & brought[record_id] and not any(revision.is_tombstone for revision in log):
            kept.append(record_id)
        leaving += brought[record_id] - staying
        if brought[record_id] - staying and (before := fold(log)):
            changed.append(record_id)
            # A scope must be free to come again, with whatever is saved into it elsewhere.
            if before.type != SCOPE:
                earlier = backend.local.get(_WITHDRAWN, record_id) or ()
                _note_withdrawn(backend, record_id, {*earlier, *(brought[record_id] - staying)})
            parties += members(before.fields, ABOUT) if before.type == DECISION else [record_id]
            if after := fold([revision for revision in log if revision.id in staying]):
                shortened.append(after)
            else:
                emptied.append(before)
    backend.revisions.withdraw(leaving)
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


def _staying(log: Sequence[Revision], brought: set[str]) -> set[str]:
    if any(revision.is_tombstone for revision in log):
        return {revision.id for revision in log}
    own = [revision.id for revision in log if revision.id not in brought]
    return {revision.id for revision in with_ancestors(log, own)}
