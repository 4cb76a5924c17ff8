"""Tells other machines that a record is forgotten, or has left the scopes that they share, by its id alone.

A machine that cannot be given the revision itself forgets the record with one that stands in for it. If the
revision reaches it after all, by a wider sync or because the record came back, the stand-in is emptied.
"""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from vmem.model.conflict import FORGOTTEN, open_edit_conflicts
from vmem.model.ids import digest
from vmem.model.memory import MEMORY
from vmem.model.revision import Record, Revision
from vmem.model.scope import SCOPE
from vmem.sync.selection import homes_of

DEPARTURE = "departure"
_LEFT = "left"
_AFTER = "after"
_FORGETTING = {FORGOTTEN: True}


def departure_notice(record: Record, scope_ids: Collection[str]) -> Revision | None:
    """Return the notice for a memory that is now outside these scopes, if it ever was in one."""
    if record.type != MEMORY or len(record.revisions) == 1:
        return None
    homes = homes_of(record)
    for move in reversed(record.revisions):
        if homes[move.id] not in scope_ids and any(homes[parent] in scope_ids for parent in move.parents):
            return _notice(move)
    return None


def forgetting_notice(record: Record) -> Revision | None:
    """Return the notice that travels in place of a forgotten record, unless others need its words."""
    if not record.fields.get(FORGOTTEN) or open_edit_conflicts(record):
        return None
    last = next(revision for revision in reversed(record.revisions) if revision.fields.get(FORGOTTEN))
    # A resolution must reach both sides, and so must an edit that a stand-in has covered.
    if _LEFT in last.fields or any(revision.resolves for revision in record.revisions):
        return None
    return _notice(last, after=last.parents if last.fields == _FORGETTING else ())


def stand_in(record: Record, notice: Revision) -> Revision | None:
    """Return the revision that forgets the record here, unless this store has heard of its going."""
    cause, after = notice.fields[_LEFT], tuple(notice.fields.get(_AFTER, ()))
    if record.type == SCOPE or record.purged:
        return None
    if any(cause in (revision.id, revision.fields.get(_LEFT)) for revision in record.revisions):
        return None
    revision = replace(notice, record_id=record.id, record_type=record.type)
    if after and {known.id for known in record.revisions}.issuperset(after):
        # With all that it builds on at hand, the forgetting itself can be made again.
        return replace(revision, id=cause, parents=after, fields=dict(_FORGETTING))
    return replace(
        revision,
        id=digest(_LEFT, cause, *record.heads),
        parents=record.heads,
        fields={**_FORGETTING, _LEFT: cause},
        resolves=(),
        undoes=None,
    )


def outdated_stand_ins(log: Sequence[Revision]) -> set[str]:
    """Return the ids of the stand-ins whose own revision is in the log."""
    ids = {revision.id for revision in log}
    return {revision.id for revision in log if revision.fields.get(_LEFT) in ids}


def emptied(log: Iterable[Revision], ids: Collection[str]) -> list[Revision]:
    return [replace(revision, fields={}) if revision.id in ids else revision for revision in log]


def _notice(cause: Revision, after: Sequence[str] = ()) -> Revision:
    notice_id = digest(DEPARTURE, cause.id)
    fields = {MEMORY: cause.record_id, _LEFT: cause.id} | ({_AFTER: list(after)} if after else {})
    return replace(cause, id=notice_id, record_id=notice_id, record_type=DEPARTURE, parents=(), fields=fields)
