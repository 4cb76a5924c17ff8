"""What the doctor, Tidy and the statistics report."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Literal

from msgspec import Struct

from vmem.model.memory import Memory

Status = Literal["green", "yellow", "red"]


class Check(Struct, frozen=True):
    name: str
    status: Status
    detail: str
    mend: str = ""


class Problem(Struct, frozen=True):
    """The latest failure in one area, kept until that area works again."""

    area: str
    message: str
    at: datetime


class Stats(Struct, frozen=True):
    memories: int
    pinned: int
    forgotten: int
    expired: int
    never_used: int
    without_vectors: int
    by_scope: Mapping[str, int]
    by_kind: Mapping[str, int]
    by_origin: Mapping[str, int]
    store_bytes: int
    added_by_day: Mapping[date, int]
    """This and the rest cover the last 30 days (UTC), oldest first, with a figure for every day."""
    prompts_by_day: Mapping[date, int]
    injections_by_day: Mapping[date, int]
    tokens_by_day: Mapping[date, int]


Reason = Literal["overflow", "no_file", "unhelpful", "unused"]
Fix = Literal["forget", "drop_files", "unpin", ""]


class Finding(Struct, frozen=True):
    memory: Memory
    reason: Reason
    why: str
    fix: Fix
    """Empty if only a person can choose, by editing it."""
    patterns: tuple[str, ...] = ()
    """The files and globs that match nothing."""
