"""Things that a person has to decide between."""

from collections.abc import Mapping
from dataclasses import field
from datetime import datetime
from typing import Any, Literal

from vmem.model.ids import short_id
from vmem.model.immutable import immutable

DECISION = "decision"
EDIT = "edit"
"""The kind of conflict between two changes to one record."""
CONTRADICTIONS = ("disagree", "document")
"""The kinds of which an agent never gets one side without the other."""
Choice = Literal["left", "right", "both"]


@immutable
class Party:
    """A memory in a conflict. With a digest, the conflict lasts only while it is live and says that."""

    memory_id: str
    content_digest: str | None = None


@immutable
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


@immutable
class ConflictQuery:
    scope_ids: tuple[str, ...] | None = None
    kinds: tuple[str, ...] = ()
    involving: tuple[str, ...] | None = None
    id_prefix: str = ""
    unadvised: bool = False


@immutable
class Side:
    text: str
    at: datetime
    origin: str
    scope: str
    memory_id: str | None = None
    note: str = ""
    """What else a person should know of this side, such as that it was forgotten."""


@immutable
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
