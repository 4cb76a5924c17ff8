"""Brings a database file up to date. Migration N takes `user_version` from N - 1 to N."""

import sqlite3
from pathlib import Path

from vmem.backends.sqlite import backups
from vmem.backends.sqlite.database import LOCK_WAIT_SECONDS, SqliteDatabase
from vmem.backends.sqlite.failures import primary_code
from vmem.errors import StoreBusyError, StoreError
from vmem.locks import locked

APPLICATION_ID = int.from_bytes(b"vmem")
MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))


def prepare(database: SqliteDatabase, journal_mode: str) -> None:
    with database.connection() as connection:
        version = _version(connection, database.path)
        if version == len(MIGRATIONS) and _journal(connection) == journal_mode:
            return
        if 0 < version < len(MIGRATIONS) and _is_read_only(connection):
            return  # Reading needs no later schema, and a write will name the cause.
        busy = StoreBusyError("The database {path} is busy with an upgrade. Try again.", path=database.path)
        # SQLite does not wait for other connections when the journal mode changes.
        with locked(database.path.with_suffix(".lock"), LOCK_WAIT_SECONDS, busy):
            if 0 < (version := _version(connection, database.path)) < len(MIGRATIONS):
                backups.make(connection, database.path, f"schema-{version}")
            migrate(connection, database.path)
            _set_journal(connection, journal_mode)


def _version(connection: sqlite3.Connection, path: Path) -> int:
    [(version, application, tables)] = connection.execute(
        "SELECT user_version, application_id, (SELECT COUNT(*) FROM sqlite_master)"
        " FROM pragma_user_version, pragma_application_id"
    )
    if tables and application != APPLICATION_ID:
        raise StoreError(
            "The database {path} belongs to another program, and has not been touched. "
            "Move it aside, or point VMEM_HOME at another folder.",
            path=path,
        )
    if version > len(MIGRATIONS):
        raise StoreError(
            "The database {path} was written by a newer vmem (schema {version}; this one knows {known}) "
            "and has not been touched. Upgrade vmem.",
            path=path,
            version=version,
            known=len(MIGRATIONS),
        )
    return int(version)


def _is_read_only(connection: sqlite3.Connection) -> bool:
    try:
        connection.executescript("BEGIN IMMEDIATE; UPDATE change_sequence SET value = value;")
    except sqlite3.OperationalError as error:
        if primary_code(error) != sqlite3.SQLITE_READONLY:
            raise
        return True
    finally:
        connection.rollback()
    return False


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    if (version := _version(connection, path)) == len(MIGRATIONS):
        return
    steps = "\n".join(migration.read_text(encoding="utf-8") for migration in MIGRATIONS[version:])
    stamps = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {len(MIGRATIONS)};"
    try:
        connection.executescript(f"BEGIN IMMEDIATE;\n{steps}\n{stamps}\nCOMMIT;")
    finally:
        connection.rollback()


def _journal(connection: sqlite3.Connection) -> str:
    return str(connection.execute("PRAGMA journal_mode").fetchone()[0])


def _set_journal(connection: sqlite3.Connection, mode: str) -> None:
    try:
        connection.execute(f"PRAGMA journal_mode = {mode}")
    except sqlite3.OperationalError as error:
        # The store works in either mode, and the next process to open it tries again.
        if primary_code(error) not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY):
            raise
