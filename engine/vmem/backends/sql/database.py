"""What the shared tables need from a database, and small helpers for writing their SQL."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import date, timedelta
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Row = tuple[Any, ...]
CURRENT_SEQUENCE = "(SELECT value FROM change_sequence)"
MILLIS_A_DAY = 86_400_000
_FIRST_DAY = date(1970, 1, 1)
_BATCH = 500


class Database(Protocol):
    """Statements mark their parameters with `?`."""

    @property
    def is_writing(self) -> bool:
        """Whether this thread is inside a write transaction."""

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]: ...

    def integers(self, sql: str, parameters: Sequence[Any] = ()) -> "NDArray[np.int64]":
        """The column named `n`, without making a Python object for each row."""

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...

    def snapshot(self) -> AbstractContextManager[None]: ...

    def transaction(self, wait: float | None = None) -> AbstractContextManager[None]: ...


def marks(values: Sequence[Any]) -> str:
    return ", ".join("?" * len(values)) or "NULL"


def query_in(database: Database, sql: str, values: Iterable[Any], *leading: Any) -> Iterator[Row]:
    """Run `sql`, whose `{}` stands for `values`, in batches that any database accepts."""
    remaining = iter(values)
    while batch := list(islice(remaining, _BATCH)):
        yield from database.query(sql.format(marks(batch)), (*leading, *batch))


def like_literal(text: str) -> str:
    """For a LIKE with `ESCAPE '!'`."""
    return text.replace("!", "!!").replace("%", "!%").replace("_", "!_")


def prefix_range(prefix: str) -> tuple[str, str]:
    return prefix, f"{prefix}\U0010ffff"


def day_number(day: date) -> int:
    return (day - _FIRST_DAY).days


def day_from(number: int) -> date:
    return _FIRST_DAY + timedelta(days=number)
