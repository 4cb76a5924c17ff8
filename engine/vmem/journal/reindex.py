"""Derives the indexes afresh when an older vmem made them."""

from bisect import bisect_right

from vmem.journal.projection import Projection
from vmem.model.deadline import Deadline
from vmem.ports.storage import VectorBackend

INDEX_VERSION = 1
"""Raise it whenever the same revisions would now derive other memories, keys, terms, anchors or links."""
_AREA = "index"
_BATCH = 500


def is_current(backend: VectorBackend) -> bool:
    return bool((backend.local.get(_AREA, "version") or 0) >= INDEX_VERSION)


def update_index(backend: VectorBackend, deadline: Deadline, wait: float | None = None) -> None:
    """Derive each record again, a batch to a transaction. Any process can go on where another stopped."""
    if is_current(backend):
        return
    ids, progress = sorted(backend.revisions.record_ids()), f"reached-{INDEX_VERSION}"
    while True:
        with backend.transaction(wait):
            if is_current(backend):
                return
            start = bisect_right(ids, backend.local.get(_AREA, progress) or "")
            Projection(backend).refresh(batch := ids[start : start + _BATCH])
            if start + _BATCH >= len(ids):
                backend.local.remove(_AREA, progress)
                backend.local.put(_AREA, "version", INDEX_VERSION, about=())
                return
            backend.local.put(_AREA, progress, batch[-1], about=())
        if deadline.passed():
            return
