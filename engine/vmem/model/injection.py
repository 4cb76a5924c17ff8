"""What an agent is told, and the receipt for it."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from vmem.model.query import Hit, Strength

Tier = Literal["pinned", "relevant", "pointer", "corrected"]
HeldBack = Literal[
    "below the gate",
    "already sent",
    "over the budget",
    "over the limit",
    "over the documents' share",
    "demoted",
]


@dataclass(frozen=True, slots=True)
class InjectedHit(Hit):
    tier: Tier = "relevant"
    excerpt: str = ""
    """Of a document's passage, the part that was sent, if not all of it."""


@dataclass(frozen=True, slots=True)
class ReceiptLine:
    """One memory's part in one call. It names the memory and holds none of its text."""

    memory_id: str
    version: str
    why: str
    strength: Strength | None
    tokens: int
    tier: Tier | Literal["withdrawn"] | None = None
    held_back: HeldBack | None = None
    kind: str = "memory"
    """For any other kind, `memory_id` is the id of a Reference."""


@dataclass(frozen=True, slots=True)
class Receipt:
    id: str
    at: datetime
    scope_id: str
    scope: str
    session: str | None
    origin: str
    prompt: str
    tokens: int
    budget: int
    lines: tuple[ReceiptLine, ...] = ()
    unlisted: int = 0
    """How many more were held back than `lines` names."""
    paused: bool = False
    keyword_only: bool = False
    """The model was missing, slow or failing, so meaning was not searched."""

    @property
    def sent(self) -> tuple[ReceiptLine, ...]:
        return tuple(line for line in self.lines if line.tier)

    @property
    def held(self) -> tuple[ReceiptLine, ...]:
        return tuple(line for line in self.lines if line.held_back)


@dataclass(frozen=True, slots=True)
class Block:
    text: str
    """Empty when nothing fits."""
    hits: tuple[InjectedHit, ...]
    receipt: Receipt
    first: bool = False
    """The session's first turn, or its first since it was compacted."""


@dataclass(frozen=True, slots=True)
class Usage:
    total: int
    by_day: dict[date, int]
