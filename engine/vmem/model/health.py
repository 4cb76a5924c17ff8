"""What the doctor, Tidy and the statistics report."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, Literal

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
    parts: tuple[Any, Any] = (None, None)
    """The templates and values of the area and the message, so that both can be translated."""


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


class NoteCost(Struct, frozen=True):
    memory: Memory
    tokens: int
    times: int

    @property
    def id(self) -> str:
        return self.memory.id


class Worth(Struct, frozen=True):
    """What one project's receipts of the last seven days show, and what learning cost in that time."""

    scope: str
    sessions: int
    tokens_a_session: int
    most_tokens: int
    costliest: tuple[NoteCost, ...]
    stopped: Mapping[str, int]
    """How often a guard refused each command."""
    learning_tokens: int
    """For all projects, since they share one budget."""
    learning_calls: int


Reason = Literal["overflow", "no_file", "unhelpful", "unused"]
Fix = Literal["forget", "drop_files", "follow_files", "unpin", ""]


class Finding(Struct, frozen=True):
    memory: Memory
    reason: Reason
    why: str
    fix: Fix
    """Empty if only a person can choose, by editing it."""
    patterns: tuple[str, ...] = ()
    """The files and globs that match nothing."""
    moved_to: str = ""
    """What takes their place, if they were renamed."""

    @property
    def id(self) -> str:
        return self.memory.id
