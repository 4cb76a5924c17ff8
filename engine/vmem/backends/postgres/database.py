"""Connections, transactions and their failures. It connects when first used, and again after an outage."""

import os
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
from msgspec import Struct, json
from numpy.typing import NDArray
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.pq import TransactionStatus

from vmem.backends.sql.database import Row
from vmem.errors import ConfigError, Message, StoreBusyError, StoreError, StoreUnreachableError
from vmem.ports.storage import LOCK_WAIT
from vmem.text.secrets import without_password

_ADDRESS_VARIABLES = {
    "user": "PGUSER",
    "host": "PGHOST",
    "port": "PGPORT",
    "dbname": "PGDATABASE",
    "service": "PGSERVICE",
}

# By a pattern of the error's SQLSTATE and text. The first that matches is given.
_FIXES = {
    "authentication failed|no password supplied": (
        "Give the right password in the URL, in PGPASSWORD or in ~/.pgpass."
    ),
    'database ".*" does not exist': 'As an administrator, run: CREATE DATABASE "{database}" OWNER "{user}";',
    'role ".*" does not exist': "As an administrator, run: CREATE ROLE \"{user}\" LOGIN PASSWORD '…';",
    "pg_hba.conf": (
        "Allow this user and machine in the server's pg_hba.conf, or add sslmode=require to the URL."
    ),
    'extension "vector" is not available|vector.control': (
        "Install pgvector 0.8 or later on the server (https://github.com/pgvector/pgvector)."
    ),
    "to create extension": 'As a superuser, in "{database}", run: CREATE EXTENSION vector;',
    "permission denied for database": (
        'As an administrator, run: GRANT CONNECT, CREATE ON DATABASE "{database}" TO "{user}";'
    ),
    "^42501.*(to create role|to grant role|to revoke role|must be owner|must be able to SET ROLE)": (
        "Run `vmem team` as a superuser, or as a role that owns the tables and may create roles."
    ),
    "violates row-level security": "The record is private to another role, and has been left as it is.",
    "^42501": "An administrator admits you with `vmem team setup`, then `vmem team add {user}`.",
    "^25006": "Point vmem at the primary server, not at a replica.",
    "^53100": "Free some space on the server's disk.",
}


class Server(Struct, frozen=True):
    parameters: dict[str, str]
    schema: str

    def __repr__(self) -> str:
        return f"Server(schema={self.schema!r})"  # The parameters may hold a password.

    @classmethod
    def at(cls, url: str, schema: str, **given: object) -> "Server":
        try:
            parameters = {name: str(value) for name, value in conninfo_to_dict(url, **given).items()}  # type: ignore[arg-type]
        except psycopg.Error:
            parameters = {"host": "@"}
        # A bare @ or / in a password spills the rest of it into the other parts, and so into messages.
        spilled = any("@" in parameters.get(part, "") for part in ("host", "port", "dbname"))
        if spilled or not re.fullmatch(r"[\d,]*", parameters.get("port", "")):
            raise ConfigError(
                "The database URL cannot be read. Write it as postgresql://USER:PASSWORD@HOST:5432/DATABASE, "
                "with any @ : / ? # % or space in the password percent-encoded."
            )
        return cls(parameters, schema)

    def __str__(self) -> str:
        given = self.parameters
        return f"PostgreSQL at {given.get('host', 'localhost')}:{given.get('port', 5432)}/{self.database}"

    @property
    def address(self) -> str:
        """Return what tells this store and role from any other, without the password."""
        parts = [
            self.parameters.get(name) or os.environ.get(variable, "")
            for name, variable in _ADDRESS_VARIABLES.items()
        ]
        user, host, port, database, service = parts
        return f"{user}@{host or service}:{port or 5432}/{database or user}/{self.schema}"

    @property
    def user(self) -> str:
        return self.parameters.get("user", "USER")

    @property
    def database(self) -> str:
        return self.parameters.get("dbname") or self.parameters.get("user", "DATABASE")

    def explain(self, error: psycopg.Error) -> StoreError:
        said = without_password(
            " ".join(str(error).split()), f"password='{self.parameters.get('password', '')}'"
        )
        said, state = (
            said.partition(" Is the server")[0].partition(" Multiple connection")[0],
            error.sqlstate or "",
        )
        server = str(self)
        if state == "55P03":
            return StoreBusyError(
                "{server} is busy: another process is writing to it. Try again.", server=server
            )
        if fix := self._fix(state, str(error)):
            reason = said.rpartition("FATAL: ")[2].rstrip(".")
            return StoreError("{server} refused: {reason}. {fix}", server=server, reason=reason, fix=fix)
        if (
            state[:3] == "57P"
            or state[:2] == "08"
            or (not state and isinstance(error, psycopg.OperationalError))
        ):
            template = (
                "{server} cannot be reached ({reason}). Start it, or check the address. Saves wait on disk."
            )
            return StoreUnreachableError(template, server=server, reason=said)
        reason = error.diag.message_primary or said
        return StoreError("{server} failed: {reason}. Run `vmem doctor`.", server=server, reason=reason)

    def _fix(self, state: str, message: str) -> Message | None:
        names = {"user": self.user, "database": self.database}
        for pattern, fix in _FIXES.items():
            if re.search(pattern, f"{state} {message}"):
                return Message(fix, **names)
        return None


Connection = psycopg.Connection[Row]
_SLOW_FAILURE_SECONDS = 1
_PREPARE_AFTER = 5
_MOST_PREPARED_PARAMETERS = 200
_PATIENCE = {
    "connect_timeout": "3",
    "keepalives_idle": "20",
    "tcp_user_timeout": "15000",
    "application_name": "vmem",
}
_PLAIN_INSERT = re.compile(r"INSERT INTO (postings|vectors|memory_texts) \(([^)]*)\) VALUES \([?, ]*\)")
_WORTH_BATCHING = 10
_BATCH = 5000


class PostgresDatabase:
    def __init__(self, server: Server, prepare: Callable[[Connection], bytes]) -> None:
        """`prepare` is given each new connection, and returns the statement that starts each transaction.

        No setting outlasts a transaction, since a pooler may give the next one to someone else.
        """
        self._server = server
        self._prepare = prepare
        self._settings = b""
        self._idle: list[Connection] = []
        self._lock = threading.Lock()
        self._held = threading.local()
        self._closed = False
        self._away: tuple[float, str] = (0, "")

    @property
    def is_writing(self) -> bool:
        return getattr(self._held, "writing", False)

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        # A prepared plan compares each row with every item of a long list, where a fresh one hashes them.
        prepare = None if len(parameters) <= _MOST_PREPARED_PARAMETERS else False
        with self.connection() as connection:
            with self._with_settings(connection):
                cursor = connection.execute(_translated(sql), parameters, prepare=prepare, binary=True)
            return cursor.fetchall() if cursor.rownumber is not None else []

    def integers(self, sql: str, parameters: Sequence[Any] = ()) -> NDArray[np.int64]:
        [(packed,)] = self.query(f"SELECT string_agg(int8send(n), '') FROM ({sql}) numbers", parameters)
        return np.frombuffer(packed or b"", dtype=">i8").astype(np.int64)

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        if not (rows := list(rows)):
            return
        with self._within("BEGIN"), self.connection() as connection, connection.cursor() as cursor:
            if len(rows) >= _WORTH_BATCHING and (insert := _PLAIN_INSERT.fullmatch(sql)):
                # COPY is refused under row-level security. One JSON value is the next quickest.
                table, columns = insert[1], insert[2]
                names, given = columns.split(", "), f"json_populate_recordset(NULL::{table}, %s)"
                for start in range(0, len(rows), _BATCH):
                    batch = [dict(zip(names, row, strict=True)) for row in rows[start : start + _BATCH]]
                    cursor.execute(
                        f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {given}",
                        (json.encode(batch, enc_hook=lambda vector: vector.to_list()).decode(),),
                    )
            else:
                cursor.executemany(_translated(sql), rows)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with self._within("BEGIN ISOLATION LEVEL REPEATABLE READ"):
            yield

    @contextmanager
    def transaction(self, wait: float | None = None) -> Iterator[None]:
        """Wait for the one row that writers queue on, which also numbers their commits in order."""
        milliseconds = max(round((LOCK_WAIT.get() if wait is None else wait) * 1000), 1)
        begin = f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {milliseconds}"
        was_writing, self._held.writing = self.is_writing, True
        try:
            with self._within(begin, "UPDATE change_sequence SET value = value + 1"):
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
    def _with_settings(self, connection: Connection) -> Iterator[None]:
        if connection.info.transaction_status != TransactionStatus.IDLE:
            yield
            return
        # A pipeline is one transaction, and one round trip.
        with connection.pipeline():
            connection.execute(self._settings)
            yield

    @contextmanager
    def _within(self, begin: str, first: str = "") -> Iterator[None]:
        with self.connection() as connection:
            if connection.info.transaction_status != TransactionStatus.IDLE:
                yield
                return
            try:
                connection.execute(
                    b"; ".join((begin.encode(), self._settings, first.encode())), prepare=False
                )
                yield
                if connection.pgconn.transaction_status != TransactionStatus.INTRANS:
                    # A failure was swallowed inside it, and COMMIT would roll back without a word.
                    raise StoreUnreachableError(
                        "{server} dropped a transaction. Try again.", server=str(self._server)
                    )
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
                make_conninfo(**_PATIENCE | self._server.parameters), autocommit=True, prepare_threshold=None
            )
        except psycopg.Error as error:
            # One call asks many times, and should not sit through the timeout for each.
            if (took := time.monotonic() - started) > _SLOW_FAILURE_SECONDS:
                self._away = (time.monotonic() + took, str(self._server.explain(error)))
            raise
        try:
            self._settings = self._prepare(connection)
            # A pooler reports a process of its own, and may lose prepared statements between transactions.
            if connection.execute("SELECT pg_backend_pid()").fetchall() == [(connection.info.backend_pid,)]:
                connection.prepare_threshold = _PREPARE_AFTER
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
    """Check that an idle connection has nothing to read, as it would if the server had closed it."""
    with selectors.DefaultSelector() as selector:
        selector.register(connection.fileno(), selectors.EVENT_READ)
        return not selector.select(0)


@lru_cache(maxsize=512)
def _translated(sql: str) -> str:
    return sql.replace("%", "%%").replace("?", "%s")
