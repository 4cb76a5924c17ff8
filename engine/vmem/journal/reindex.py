"""Derives the indexes afresh, in batches, so that other writers are not held up."""

from __future__ import annotations

import logging
from bisect import bisect_right

from vmem.model.clock import Deadline
from vmem.model.progress import OnProgress, Progress
from vmem.model.query import Filters, Selection
from vmem.ports.storage import SHARED, VectorBackend

INDEX_VERSION = 2
"""Raise it whenever the same revisions would now derive other memories, keys, terms, anchors or links."""
NOTICE_OWED = ("notices", "unreviewed")
"""Set for a store from before unreviewed notes, whose user was promised that nothing arrives unapproved."""
_UNREVIEWED_SINCE = 2
_AREA = "index"
_TEAM_AREA = f"{SHARED}index"
_BATCH = 500
_WORTH_SAYING = 5000

log = logging.getLogger(__name__)


def rebuild(backend: VectorBackend, on_progress: OnProgress) -> None:
    """Derive every record again, whatever damage the indexes have. Vectors that still fit are kept."""
    from vmem.journal.projection import Projection
    from vmem.model.conflict import DECISION
    from vmem.model.scope import SCOPE

    on_progress(Progress("Checking the indexes"))
    backend.memories.drop_damaged(backend.transaction)
    ids = [
        id_ for record_type in (SCOPE, None, DECISION) for id_ in backend.revisions.record_ids(record_type)
    ]
    for start in range(0, len(ids), _BATCH):
        on_progress(Progress("Rebuilding the indexes", start, len(ids)))
        with backend.transaction():
            Projection(backend).refresh(ids[start : start + _BATCH])
    backend.memories.recount(backend.transaction)


def is_current(backend: VectorBackend) -> bool:
    return bool((backend.local.get(_AREA, "version") or 0) >= INDEX_VERSION)


def update_index(backend: VectorBackend, deadline: Deadline, wait: float | None = None) -> None:
    """Update what an older vmem derived. Any process can go on where another stopped."""
    if is_current(backend):
        return
    from vmem.journal.projection import Projection

    wanted = set(backend.revisions.record_ids())
    was_used = bool(wanted) and (backend.local.get(_AREA, "version") or 0) < _UNREVIEWED_SINCE
    if backend.team and (backend.local.get(_TEAM_AREA, "version") or 0) >= INDEX_VERSION:
        wanted -= backend.team.unclaimed(wanted)  # A teammate has done what is shared.
    if len(wanted) > _WORTH_SAYING and deadline.at is None:
        log.warning(
            "Updating the indexes of %s records for this version of vmem. It happens once.", len(wanted)
        )
    # Rules go first, so that a prompt that cannot wait for a large store has them right.
    filters = (Filters(pinned=True), Filters(kinds=("preference",)))
    rules = {id_ for own in filters for id_ in backend.memories.ids(Selection(filters=own), "oldest")}
    queue, progress = sorted(f"{id_ not in rules:d}{id_}" for id_ in wanted), f"reached-{INDEX_VERSION}"
    while True:
        with backend.transaction(wait):
            if is_current(backend):
                return
            start = bisect_right(queue, backend.local.get(_AREA, progress) or "")
            if was_used and not start:
                backend.local.put(*NOTICE_OWED, True, about=())
            batch = queue[start : start + _BATCH]
            Projection(backend).refresh([entry[1:] for entry in batch])
            if start + _BATCH >= len(queue):
                backend.local.remove(_AREA, progress)
                for area in (_AREA, _TEAM_AREA) if backend.team else (_AREA,):
                    backend.local.put(area, "version", INDEX_VERSION, about=())
                return
            backend.local.put(_AREA, progress, batch[-1], about=())
        if deadline.passed():
            return
