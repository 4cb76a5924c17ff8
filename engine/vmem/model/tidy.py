"""A memory that deserves a look, and what would fix it."""

from typing import Literal

from vmem.model.immutable import immutable
from vmem.model.memory import Memory

Reason = Literal["overflow", "no_file", "unhelpful", "unused"]
Fix = Literal["forget", "drop_files", "unpin", ""]


@immutable
class Finding:
    memory: Memory
    reason: Reason
    why: str
    fix: Fix
    """Empty if only a person can choose, by editing it."""
    patterns: tuple[str, ...] = ()
    """The files and globs that match nothing."""
