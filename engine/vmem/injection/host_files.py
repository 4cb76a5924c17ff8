"""Knows which rule files each host loads by itself, so that their notes are not sent to it again."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import PurePath

from vmem.model.file_patterns import matches
from vmem.model.memory import Memory

LOADED: dict[str, tuple[str, ...]] = {
    "claude-code": ("**/CLAUDE.md",),
    "opencode": ("**/AGENTS.md",),
}


def loaded_by(host: str, root: PurePath) -> Callable[[Memory], bool]:
    """Return the test for a note that this host reads from its file in this checkout."""

    @cache
    def loads(source: str) -> bool:
        return any(matches(glob, source) for glob in LOADED.get(host, ())) and os.path.isfile(root / source)  # noqa: PTH113

    return lambda memory: bool(memory.source) and loads(memory.source)
