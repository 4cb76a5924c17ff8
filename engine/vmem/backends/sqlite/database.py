"""Connections, transactions and their failures. A thread borrows a connection for each use."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vmem.backends.sql.database import Row
from vmem.errors import StoreBusyError, StoreError
from vmem.files import database_uri
from vmem.model.clock import NO_DEADLINE, Deadline
from vmem.ports.storage import LOCK_WAIT


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise _explanation(error, path) from error


def primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def damaged(path: Path, detail: object) -> StoreError:
    template = (
        "The database {path} is damaged or is not a database ({reason}). vmem has not changed it. "
        "Bring a backup back with `vmem backup restore`, or move it aside to start an empty store."
    )
    return StoreError(template, path=path, reason=str(detail))


def _explanation(error: sqlite3.Error, path: Path) -> StoreError:
    match primary_code(error):
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            template = "The database {path} is busy: another process is writing to it. Try again."
            return StoreBusyError(template, path=path)
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return damaged(path, error)
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
            template = (
                "The database {path} is read-only, so nothing was changed. "
                "Make it, its folder and any -wal and -shm files beside it writable."
            )
        case sqlite3.SQLITE_FULL:
            template = "The disk that holds {path} is full, so nothing was changed. Free some space."
        case sqlite3.SQLITE_CANTOPEN:
            template = "Cannot open the database {path}. Check that it is a file that you may read and write."
        case _:
            template = "The database {path} failed: {reason}. Check the disk, then run `vmem doctor`."
    return StoreError(template, path=path, reason=str(error))


if TYPE_CHECKING:
    from vmem.backends.sql.ranking import Numbers

LOCK_WAIT_SECONDS = 30.0
_LONG_WRITE_SECONDS = 0.05
_RETRY_SECONDS = 0.01


class SqliteDatabase:
    def __init__(self, path: Path, *, frozen: bool = False) -> None:
        """`frozen` reads a file in a read-only folder, where SQLite cannot make its lock files."""
        self.path = path
        self._uri = f"{database_uri(path.absolute())}?{'immutable=1' if frozen else 'mode=rw'}"
        self._idle: list[sqlite3.Connection] = []
        self._lock = threading.Lock()
        self._held = threading.local()
        self._closed = False
        self._others_turn = NO_DEADLINE

    @property
    def is_writing(self) -> bool:
        return getattr(self._held, "writing", False)

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        with self.connection() as connection:
            return connection.execute(sql, parameters).fetchall()

    def integers(self, sql: str, parameters: Sequence[Any] = ()) -> "Numbers":
        import numpy as np

        [(joined,)] = self.query(f"SELECT group_concat(n) FROM ({sql})", parameters)
        return np.fromstring(joined or "", dtype=np.int64, sep=",")

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self.connection() as connection:
            connection.executemany(sql, rows)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with self.connection() as connection:
            if connection.in_transaction:
                yield
                return
            connection.execute("BEGIN")
            try:
                yield
            finally:
                connection.rollback()

    @contextmanager
    def transaction(self, wait: float | None = None) -> Iterator[None]:
        with self.connection() as connection:
            if connection.in_transaction:
                yield
                return
            time.sleep(self._others_turn.left() or 0)
            _begin(connection, Deadline.after(LOCK_WAIT.get() if wait is None else wait))
            long_after = Deadline.after(_LONG_WRITE_SECONDS)
            try:
                self._held.writing = True
                connection.execute("UPDATE change_sequence SET value = value + 1")
                yield
                connection.commit()
            finally:
                self._held.writing = False
                connection.rollback()
                if long_after.passed():
                    self._others_turn = Deadline.after(2 * _RETRY_SECONDS)

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        if held := getattr(self._held, "connection", None):
            yield held
            return
        with explained(self.path):
            self._held.connection = connection = self._borrow()
            try:
                yield connection
            finally:
                self._held.connection = None
                self._give_back(connection)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().close()

    def _borrow(self) -> sqlite3.Connection:
        with self._lock:
            if self._closed:
                raise StoreError("This engine is closed. Open a new one with Engine.open().")
            if self._idle:
                return self._idle.pop()
        connection = sqlite3.connect(
            self._uri, uri=True, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            # Sorting in memory keeps texts out of the system's temporary folder.
            for pragma in (
                "foreign_keys = ON",
                "secure_delete = ON",
                "temp_store = MEMORY",
                "synchronous = FULL",
            ):
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _give_back(self, connection: sqlite3.Connection) -> None:
        with self._lock:
            if self._closed:
                connection.close()
            else:
                self._idle.append(connection)


def _begin(connection: sqlite3.Connection, deadline: Deadline) -> None:
    """Take the write lock. SQLite's own retries grow too rare to catch the gap between a job's batches."""
    with busy_timeout(connection, _RETRY_SECONDS):
        while True:
            try:
                connection.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if primary_code(error) != sqlite3.SQLITE_BUSY or deadline.passed():
                    raise
            else:
                return


@contextmanager
def busy_timeout(connection: sqlite3.Connection, seconds: float) -> Iterator[None]:
    connection.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")
    try:
        yield
    finally:
        connection.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000:.0f}")
