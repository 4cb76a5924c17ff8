"""Connections and transactions. It connects when first used, and again after the server has been away."""

import re
import selectors
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

import numpy as np
import psycopg
from numpy.typing import NDArray
from psycopg.conninfo import make_conninfo
from psycopg.pq import TransactionStatus

from vmem.backends.postgres.failures import Server
from vmem.backends.sql.database import Row
from vmem.errors import StoreError, StoreUnreachableError

Connection = psycopg.Connection[Row]
_LOCK_WAIT_SECONDS = 30.0
_SLOW_FAILURE_SECONDS = 1
_PATIENCE = {
    "connect_timeout": "3",
    "keepalives_idle": "20",
    "tcp_user_timeout": "15000",
    "application_name": "vmem",
}
_PLAIN_INSERT = re.compile(r"INSERT INTO (postings|vectors|memory_texts) (\([^)]*\)) VALUES \([?, ]*\)")
_WORTH_COPYING = 50


class PostgresDatabase:
    def __init__(self, server: Server, set_up: Callable[[Connection], None]) -> None:
        """`set_up` readies each new connection."""
        self._server = server
        self._set_up = set_up
        self._idle: list[Connection] = []
        self._lock = threading.Lock()
        self._held = threading.local()
        self._closed = False
        self._away: tuple[float, str] = (0, "")

    @property
    def is_writing(self) -> bool:
        return getattr(self._held, "writing", False)

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        with self.connection() as connection:
            cursor = connection.execute(_translated(sql), parameters, binary=True)
            return cursor.fetchall() if cursor.rownumber is not None else []

    def integers(self, sql: str, parameters: Sequence[Any] = ()) -> NDArray[np.int64]:
        [(packed,)] = self.query(f"SELECT string_agg(int8send(n), '') FROM ({sql}) numbers", parameters)
        return np.frombuffer(packed or b"", dtype=">i8").astype(np.int64)

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        if not (rows := list(rows)):
            return
        with self.connection() as connection, connection.cursor() as cursor:
            if len(rows) >= _WORTH_COPYING and (insert := _PLAIN_INSERT.fullmatch(sql)):
                with cursor.copy(f"COPY {insert[1]} {insert[2]} FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)
            else:
                cursor.executemany(_translated(sql), rows)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with self._within("BEGIN ISOLATION LEVEL REPEATABLE READ"):
            yield

    @contextmanager
    def transaction(self, wait: float | None = None) -> Iterator[None]:
        """Writers queue on one row, which also numbers their commits in order. A serial would not."""
        milliseconds = max(round((_LOCK_WAIT_SECONDS if wait is None else wait) * 1000), 1)
        begin = f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {milliseconds}"
        was_writing, self._held.writing = self.is_writing, True
        try:
            with self._within(f"{begin}; UPDATE change_sequence SET value = value + 1"):
                yield
        finally:
            self._held.writing = was_writing

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        held = getattr(self._held, "connection", None)
        try:
            self._held.connection = connection = held or self._borrow()
            try:
                yield connection
            finally:
                if held is None:
                    self._held.connection = None
                    self._give_back(connection)
        except psycopg.Error as error:
            # Not chained: the driver's own message could carry the password into a log.
            raise self._server.explain(error) from None

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().close()

    @contextmanager
    def _within(self, begin: str) -> Iterator[None]:
        with self.connection() as connection:
            if connection.info.transaction_status != TransactionStatus.IDLE:
                yield
                return
            try:
                connection.execute(begin, prepare=False)
                yield
                if connection.pgconn.transaction_status != TransactionStatus.INTRANS:
                    # A failure was swallowed inside it, and COMMIT would roll back without a word.
                    raise StoreUnreachableError(f"{self._server} dropped a transaction. Try again.")
                connection.commit()
            finally:
                with suppress(psycopg.Error):
                    connection.rollback()

    def _borrow(self) -> Connection:
        with self._lock:
            if self._closed:
                raise StoreError("This engine is closed. Open a new one with Engine.open().")
            while self._idle:
                if _is_quiet(connection := self._idle.pop()):
                    return connection
                connection.close()
        if (started := time.monotonic()) < self._away[0]:
            raise StoreUnreachableError(self._away[1])
        try:
            connection = psycopg.connect(
                make_conninfo(**_PATIENCE | self._server.parameters), autocommit=True
            )
        except psycopg.Error as error:
            # One call asks many times, and should not sit through the timeout for each.
            if (took := time.monotonic() - started) > _SLOW_FAILURE_SECONDS:
                self._away = (time.monotonic() + took, str(self._server.explain(error)))
            raise
        try:
            self._set_up(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _give_back(self, connection: Connection) -> None:
        with self._lock:
            if self._closed or connection.info.transaction_status != TransactionStatus.IDLE:
                connection.close()
            else:
                self._idle.append(connection)


def _is_quiet(connection: Connection) -> bool:
    """An idle connection has something to read only when the server has said goodbye."""
    with selectors.DefaultSelector() as selector:
        selector.register(connection.fileno(), selectors.EVENT_READ)
        return not selector.select(0)


@lru_cache(maxsize=512)
def _translated(sql: str) -> str:
    return sql.replace("%", "%%").replace("?", "%s")
