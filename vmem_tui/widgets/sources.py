"""Where a virtual list gets its rows. A source runs in a thread, and may call the engine."""

from collections.abc import Callable, Sequence
from typing import Generic, Protocol, TypeVar

from msgspec import Struct

REACH = 150
"""How many rows are read on each side of the cursor."""


class Row(Protocol):
    @property
    def id(self) -> str: ...


R = TypeVar("R", bound=Row)


class Window(Struct, Generic[R], frozen=True):
    total: int
    offset: int
    rows: Sequence[R]

    def at(self, index: int) -> R | None:
        return self.rows[index - self.offset] if 0 <= index - self.offset < len(self.rows) else None

    def find(self, ids: Sequence[str]) -> int | None:
        """Return the index of the first of these ids that is here."""
        places = {row.id: index for index, row in enumerate(self.rows, self.offset)}
        return next((places[id_] for id_ in ids if id_ in places), None)


class Source(Protocol[R]):
    def window(self, around: int, total_before: int, seek: Sequence[str]) -> Window[R]:
        """Return the rows near the first of `seek` that still exists, or else near the index `around`."""

    def ids(self) -> Sequence[str]: ...


class Whole(Struct, Generic[R], frozen=True):
    """Rows that are few enough to read at once, such as the hits of a search."""

    read: Callable[[], Sequence[R]]

    def window(self, around: int, total_before: int, seek: Sequence[str]) -> Window[R]:
        rows = self.read()
        return Window(len(rows), 0, rows)

    def ids(self) -> Sequence[str]:
        return [row.id for row in self.read()]


class Paged(Struct, Generic[R], frozen=True):
    count: Callable[[], int]
    page: Callable[[int, int], Sequence[R]]
    """Given an offset and a limit."""
    all_ids: Callable[[], Sequence[str]] = tuple
    """Asked only when a sought row has moved far, or has gone."""

    def window(self, around: int, total_before: int, seek: Sequence[str]) -> Window[R]:
        total = self.count()
        # Most changes add rows at the top, which moves the cursor's row down by as many.
        for guess in dict.fromkeys((around, around + total - total_before)):
            window = self._near(guess, total)
            if not seek or window.find(seek[:1]) is not None:
                return window
        places = {id_: index for index, id_ in enumerate(self.all_ids())}
        return self._near(next((places[id_] for id_ in seek if id_ in places), around), total)

    def ids(self) -> Sequence[str]:
        return self.all_ids()

    def _near(self, index: int, total: int) -> Window[R]:
        offset = max(0, min(index, total) - REACH)
        rows = self.page(offset, 2 * REACH)
        # Another process may have written since the count.
        return Window(
            max(total, offset + len(rows)) if len(rows) == 2 * REACH else offset + len(rows), offset, rows
        )
