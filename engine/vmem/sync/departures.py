"""Tells other machines that a memory has left the scopes that they share, without saying where it went.

They cannot be given the move, so each forgets the memory with a revision that stands in for it. If the move
reaches them after all, by a wider sync or because the memory came back, the stand-in is emptied.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from vmem.model.edit_conflict import FORGOTTEN
from vmem.model.ids import digest
from vmem.model.memory import MEMORY
from vmem.model.revision import Record, Revision
from vmem.sync.selection import homes_of

DEPARTURE = "departure"
_LEFT = "left"


def departure_notice(record: Record, scope_ids: Collection[str]) -> Revision | None:
    """Return the notice for a memory that is now outside these scopes, if it ever was in one."""
    if record.type != MEMORY or len(record.revisions) == 1:
        return None
    homes = homes_of(record)
    for move in reversed(record.revisions):
        if homes[move.id] not in scope_ids and any(homes[parent] in scope_ids for parent in move.parents):
            notice_id, fields = digest(DEPARTURE, move.id), {MEMORY: record.id, _LEFT: move.id}
            return replace(
                move, id=notice_id, record_id=notice_id, record_type=DEPARTURE, parents=(), fields=fields
            )
    return None


def stand_in(record: Record, notice: Revision) -> Revision | None:
    """Return the revision that forgets the memory here, unless this store has heard of the move."""
    move = notice.fields[_LEFT]
    if record.type != MEMORY or record.purged:
        return None
    if any(move in (revision.id, revision.fields.get(_LEFT)) for revision in record.revisions):
        return None
    return replace(
        notice,
        id=digest(_LEFT, move, *record.heads),
        record_id=record.id,
        record_type=MEMORY,
        parents=record.heads,
        fields={FORGOTTEN: True, _LEFT: move},
        resolves=(),
        undoes=None,
    )


def outdated_stand_ins(log: Sequence[Revision]) -> set[str]:
    """Return the ids of the stand-ins whose move is in the log."""
    ids = {revision.id for revision in log}
    return {revision.id for revision in log if revision.fields.get(_LEFT) in ids}


def emptied(log: Iterable[Revision], ids: Collection[str]) -> list[Revision]:
    return [replace(revision, fields={}) if revision.id in ids else revision for revision in log]
