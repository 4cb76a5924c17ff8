"""Which memories are wanted, and what a search says of each."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from vmem.model.memory import Memory

Order = Literal["newest", "oldest", "updated", "importance", "used", "text"]
Strength = Literal["strong", "possible"]
State = Literal["live", "expired", "forgotten"]
STATES: tuple[State, ...] = get_args(State)
Corpus = Literal["memories", "passages", "both"]
"""Passages are the pieces of the knowledge base's documents."""


class Filters(Struct, frozen=True):
    topic: str | None = None
    """This topic and those below it."""
    tags: tuple[str, ...] = ()
    """All of them."""
    kinds: tuple[str, ...] = ()
    """Any of them."""
    since: datetime | None = None
    until: datetime | None = None
    origin: str | None = None
    created_by: str | None = None
    pinned: bool = False
    never_used: bool = False
    containing: str | None = None
    """A literal piece of the text, in any case."""
    among: tuple[str, ...] | None = None
    """Full ids."""
    source: str | None = None
    """The file that it came from, or a folder above that."""


class Selection(Struct, frozen=True):
    scope_ids: tuple[str, ...] | None = None
    """None selects every scope."""
    filters: Filters = Filters()
    state: State = "live"
    corpus: Corpus = "memories"


class KeywordMatch(Struct, frozen=True):
    bm25: float
    terms: tuple[str, ...]
    coverage: float
    """The share of the query's term weight that the memory holds, from 0 to 1."""


class Evidence(Struct, frozen=True):
    """The raw reasons for a match. Ranks count from 1."""

    cosine: float | None = None
    meaning_rank: int | None = None
    bm25: float = 0.0
    keyword_rank: int | None = None
    words: tuple[str, ...] = ()
    coverage: float = 0.0
    cause: str = ""
    """What called it up, if not a search: a file, or a collection."""

    def __str__(self) -> str:
        reasons = [self.cause] if self.cause else []
        if self.words:
            rank = f" {_ordinal(self.keyword_rank)}" if self.keyword_rank else ""
            reasons.append(f"keyword{rank} ({', '.join(self.words[:6])})")
        if self.cosine is not None:
            rank = f" {_ordinal(self.meaning_rank)}" if self.meaning_rank else ""
            reasons.append(f"meaning{rank} (cosine {self.cosine:.2f})")
        return ", ".join(reasons)


class Hit(Struct, frozen=True):
    memory: Memory
    score: float
    """Orders the hits of one search. It means nothing across searches."""
    why: Evidence = Evidence()
    strength: Strength | None = None
    """What the relevance gate makes of the evidence. None is below the gate."""
    disputed_by: tuple[str, ...] = ()
    """The memories that disagree with this one, until a person decides."""


def _ordinal(number: int) -> str:
    suffix = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


_STEP = 1e-4
"""Keeps the new order between hits whose scores tie."""


def reordered(ranked: Sequence[Hit], first: Iterable[int]) -> list[Hit]:
    """The hits at these places come first. The scores stay put, so decay and demotion work as usual."""
    order = dict.fromkeys([*first, *range(len(ranked))])
    return [
        replace(ranked[place], score=ranked[rank].score + _STEP * (len(ranked) - rank))
        for rank, place in enumerate(order)
    ]
