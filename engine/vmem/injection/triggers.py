"""The memories that a file calls up: those that cite it, or whose folder or glob covers it."""

import os
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from vmem.model.file_patterns import matches, path_anchors
from vmem.model.query import Evidence, Hit, Selection
from vmem.ports.storage import VectorBackend
from vmem.text.cleaning import clean

MAX_PATHS = 200
_LONGEST_PATH = 4096


def inside(root: PurePath, paths: Iterable[str]) -> Iterator[str]:
    """As memories cite them. A relative path starts at the project's root, and one outside is left out."""
    for given in paths:
        if not (tidy := clean(given)) or len(tidy) > _LONGEST_PATH:
            continue
        path = os.path.normpath(root / tidy.replace("\\", "/"))
        # The root has its links resolved, and a host's paths may not have.
        for spelling in map(type(root), (path, os.path.realpath(path))):
            if spelling.is_relative_to(root) and spelling != root:
                yield spelling.relative_to(root).as_posix()
                break


def triggered(backend: VectorBackend, paths: Iterable[str], scope_ids: tuple[str, ...]) -> list[Hit]:
    """Those that name the very file first, then by importance, newer first."""
    hits: dict[str, Hit] = {}
    for path in paths:
        for memory in backend.memories.anchored_at(path_anchors(path), Selection(scope_ids)):
            if not memory.demoted and any(matches(pattern, path) for pattern in memory.files):
                hit = Hit(memory, float(path in memory.files), Evidence(cause=f"about {path}"), "strong")
                hits[memory.id] = max(hits.get(memory.id, hit), hit, key=lambda each: each.score)
    return sorted(
        hits.values(), key=lambda hit: (hit.score, hit.memory.importance, hit.memory.updated_at), reverse=True
    )
