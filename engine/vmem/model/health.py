from collections.abc import Mapping
from datetime import date, datetime
from typing import Literal

from vmem.model.immutable import immutable

Status = Literal["green", "yellow", "red"]


@immutable
class Check:
    name: str
    status: Status
    detail: str
    mend: str = ""


@immutable
class Problem:
    """The latest failure in one area, kept until that area works again."""

    area: str
    message: str
    at: datetime


@immutable
class Stats:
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
