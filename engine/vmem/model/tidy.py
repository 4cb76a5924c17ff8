"""A memory that deserves a look, and what would fix it."""

from dataclasses import dataclass
from typing import Literal

from vmem.model.memory import Memory

Reason = Literal["overflow", "no_file", "unhelpful", "unused"]
Fix = Literal["forget", "drop_files", "unpin", ""]


@dataclass(frozen=True, slots=True)
class Finding:
    memory: Memory
    reason: Reason
    why: str
    fix: Fix
    """Empty if only a person can choose, by editing it."""
    patterns: tuple[str, ...] = ()
    """The files and globs that match nothing."""
