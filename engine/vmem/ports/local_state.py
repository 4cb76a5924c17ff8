"""The parts of a backend that hold local state, which never syncs."""

from __future__ import annotations

from collections.abc import Collection
from datetime import date, datetime
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from vmem.model.injection import Receipt
    from vmem.text.purged import PurgedTexts

FRAGMENTS = "fragments"
"""In `about`, it marks a row of cut-off text, which could hide a quotation. Any purge removes it."""


class ReceiptTable(Protocol):
    def add(self, receipt: Receipt) -> None:
        """Store it, with any purged text struck."""

    def page(self, scope_ids: Collection[str] | None, offset: int, limit: int) -> list[Receipt]:
        """Newest first."""

    def count(self, scope_ids: Collection[str] | None) -> int: ...

    def totals_by_day(self, scope_ids: Collection[str] | None) -> dict[date, tuple[int, int, int]]:
        """Calls, calls that injected something, and tokens."""

    def drop_before(self, moment: datetime) -> None: ...

    def drop_sessions(self, sessions: Collection[str]) -> None: ...

    def erase(
        self,
        memory_ids: Collection[str],
        scope_ids: Collection[str],
        texts: PurgedTexts,
        topics: Collection[str],
    ) -> None:
        """Drop these memories' lines and these scopes' receipts, and strike these texts from the rest.

        A line of topics is dropped if it names one of `topics`.
        """


class UseCounts(Protocol):
    def add(self, memory_ids: Collection[str], day: date) -> None: ...

    def by_day(self, memory_id: str) -> dict[date, int]: ...

    def totals(self, since: date) -> dict[str, int]:
        """Return how often each memory was sent since that day, if it was."""


class LocalState(Protocol):
    """Small JSON values that belong to this person on this machine, and never sync."""

    def get(self, area: str, key: str) -> Any: ...

    def all(self, area: str, key_prefix: str = "") -> dict[str, Any]: ...

    def put(
        self,
        area: str,
        key: str,
        value: Any,
        expires: datetime | None = None,
        *,
        about: Collection[str] | None = None,
        explicit: bool = False,
    ) -> None:
        """Store a value, with any purged text struck unless it is an `explicit` save.

        `about` names the records, scopes and sessions (`session:ID`) that it quotes. Only a value that is
        said to quote nothing, with `about=()`, is safe from being struck, and from `erase`.
        """

    def erase(self, names: Collection[str], texts: PurgedTexts) -> list[str]:
        """Remove the rows that are about any of these names or quote these texts. Return their keys."""

    def remove(self, area: str, key: str) -> None: ...

    def drop_expired(self) -> None: ...


class PurgeIndex(Protocol):
    def texts(self) -> PurgedTexts:
        """Return the texts that were purged, and have not been saved again on purpose."""
