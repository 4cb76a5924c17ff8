"""Things that a person has to decide between."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from vmem.model.ids import short_id

DECISION = "decision"
EDIT = "edit"
"""The kind of conflict between two changes to one record."""
CONTRADICTIONS = ("disagree", "document")
"""The kinds of which an agent never gets one side without the other."""
Choice = Literal["left", "right", "both"]


@dataclass(frozen=True, slots=True)
class Party:
    """A memory in a conflict. With a digest, the conflict lasts only while it is live and says that."""

    memory_id: str
    content_digest: str | None = None


@dataclass(frozen=True, slots=True)
class StoredConflict:
    """A conflict as it is stored. It is derived, and holds none of a memory's text beyond its reason."""

    id: str
    """Derived from its sides, so that a decision resolves it on every machine."""
    kind: str
    reason: str
    parties: tuple[Party, ...]
    scope_id: str = ""
    """Where it is listed, if no memory is a party."""
    details: Mapping[str, Any] = field(default_factory=dict)
    advice: str | None = None


@dataclass(frozen=True, slots=True)
class ConflictQuery:
    scope_ids: tuple[str, ...] | None = None
    kinds: tuple[str, ...] = ()
    involving: tuple[str, ...] | None = None
    id_prefix: str = ""
    unadvised: bool = False


@dataclass(frozen=True, slots=True)
class Side:
    text: str
    at: datetime
    origin: str
    scope: str
    memory_id: str | None = None
    note: str = ""
    """What else a person should know of this side, such as that it was forgotten."""


@dataclass(frozen=True, slots=True)
class Conflict:
    id: str
    kind: str
    """`same` and `disagree` are pairs of close memories."""
    reason: str
    sides: tuple[Side, Side]
    """Left is the newer, or the one in force."""
    advice: str = ""

    @property
    def short_id(self) -> str:
        return short_id(self.id)
