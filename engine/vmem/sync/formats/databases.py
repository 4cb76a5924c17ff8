"""Reads SQLite files that anyone may have made, without changing them or their folder."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from vmem.errors import InvalidInputError
from vmem.files import MEGABYTE, checked_size, database_uri, failures_named, head

MAX_DATABASE_BYTES = 8192 * MEGABYTE
_MAGIC = b"SQLite format 3\0"
_LOGS = ("-wal", "-journal")
_COPY_ATTEMPTS = 5


def is_database(path: Path) -> bool:
    return head(path, len(_MAGIC)) == _MAGIC


class ForeignDatabase:
    """Only the stored columns of ordinary tables are read, so no SQL that the file holds ever runs."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self._query = connection.execute
        self._tables = {
            name for (name,) in self._query("SELECT name FROM sqlite_master WHERE type='table' AND rootpage")
        }

    def has(self, table: str, *columns: str) -> bool:
        return table in self._tables and set(columns) <= set(self._columns(table))

    def rows(self, table: str) -> Iterator[dict[str, Any]]:
        """Yield the rows in order. Text that is not UTF-8 comes as bytes, and an absent table has none."""
        if table not in self._tables:
            return
        columns = self._columns(table)
        listed = ", ".join(map(_quoted, columns))
        last = None
        # Stock SQLite takes libSQL's vector index, which is empty, for a copy of the table.
        for rowid, *values in self._query(f"SELECT _rowid_, {listed} FROM {_quoted(table)} NOT INDEXED"):
            # Pages that point at each other would give the same rows without end.
            if not isinstance(rowid, int) or (last is not None and rowid <= last):
                raise sqlite3.DatabaseError("its rows are out of order")
            last = rowid
            yield dict(zip(columns, values, strict=True))

    def _columns(self, table: str) -> list[str]:
        described = self._query(f"PRAGMA table_xinfo({_quoted(table)})")
        return [name for _, name, *_, generated in described if isinstance(name, str) and not generated]


@contextmanager
def opened(path: Path) -> Iterator[ForeignDatabase]:
    _check_length(path)
    try:
        with failures_named(path, "read"), ExitStack() as stack:
            real = path.resolve()
            before = _state(real)
            # Even read-only, SQLite makes files beside a WAL database unless told that it is immutable,
            # and then it ignores the log. So a database with a log is read from a private copy.
            if logged := len(before) > 1:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="vmem-")))
                uri = database_uri(_steady_copy(real, folder))
            else:
                uri = f"{database_uri(real)}?mode=ro&immutable=1"
            connection = stack.enter_context(closing(sqlite3.connect(uri, uri=True)))
            connection.text_factory = _text
            # The last has SQLite pass over indexes and views that use functions which it distrusts or lacks.
            for setting in (
                "trusted_schema = OFF",
                "cell_size_check = ON",
                "query_only = ON",
                "writable_schema = ON",
            ):
                connection.execute(f"PRAGMA {setting}")
            yield ForeignDatabase(path, connection)
            if not logged and _state(real).get("") != before[""]:
                raise _busy(path)
    except (sqlite3.Error, UnicodeDecodeError, MemoryError) as error:
        # SQLite's own words can quote the file, escapes and all.
        reason = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        raise InvalidInputError(
            "{path} is a damaged SQLite file ({reason}). Copy it again.", path=path, reason=reason
        ) from None


def _check_length(path: Path) -> None:
    size = checked_size(path, MAX_DATABASE_BYTES)
    header = head(path, 100)
    page_size = int.from_bytes(header[16:18])
    pages = int.from_bytes(header[28:32]) if header[24:28] == header[92:96] else 0
    has_log = len(_state(path.resolve())) > 1
    if len(header) < 100 or (size < pages * (65536 if page_size == 1 else page_size) and not has_log):
        raise InvalidInputError(
            "{path} is cut short. If it is still being copied, try again later.", path=path
        )


def _state(path: Path) -> dict[str, tuple[int, int]]:
    """Return the size and time of the database and of each log that holds anything, by suffix."""
    state = {}
    for suffix in ("", *_LOGS):
        try:
            status = Path(f"{path}{suffix}").stat()
        except OSError:
            continue
        if status.st_size:
            state[suffix] = status.st_size, status.st_mtime_ns
    return state


def _steady_copy(path: Path, folder: Path) -> Path:
    for attempt in range(_COPY_ATTEMPTS):
        copy = folder / f"{attempt}.db"
        before = _state(path)
        try:
            for suffix in before:
                shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
        except FileNotFoundError:
            continue  # Its owner has just folded the log into the database.
        if _state(path) == before:
            return copy
    raise _busy(path)


def _busy(path: Path) -> InvalidInputError:
    return InvalidInputError(
        "{path} changed while it was read. Close the program that uses it, and retry.", path=path
    )


def _text(data: bytes) -> str | bytes:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
