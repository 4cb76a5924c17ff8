"""The SQLite backend: opening the file, upgrading it, checking it and erasing its free space."""

import os
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cached_property, partial
from pathlib import Path

from vmem.backends.sql.tables import SqlTables
from vmem.backends.sqlite import backups
from vmem.backends.sqlite.database import (
    LOCK_WAIT_SECONDS,
    SqliteDatabase,
    busy_timeout,
    damaged,
    primary_code,
)
from vmem.errors import InvalidInputError, Message, StoreBusyError, StoreError
from vmem.files import make_private_folder, replacing
from vmem.locks import locked
from vmem.model.health import Check
from vmem.ports.storage import VectorBackend, VectorIndex

_NETWORK_TYPES = ("nfs", "cifs", "smb", "afp", "webdav", "9p", "fuse.sshfs", "fuse.rclone", "ceph", "lustre")
_DISKS = Path("/sys/dev/block")


def network_filesystem(path: Path) -> str | None:
    """Return the type of the network filesystem that holds `path`, if any. WAL is unsafe there."""
    real = path.resolve()
    if real.drive.startswith("\\\\"):
        return "smb"
    if _is_on_a_disk(real):
        return None

    import psutil  # Only here, since loading it takes half as long as Python's own start.

    mounts = [mount for mount in psutil.disk_partitions(all=True) if real.is_relative_to(mount.mountpoint)]
    if not mounts:
        return None
    # Of several mounts on one folder, the last is the one in force.
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint))
    return mount.fstype if mount.fstype.startswith(_NETWORK_TYPES) else None


def _is_on_a_disk(path: Path) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            device = path.stat().st_dev
            return (_DISKS / f"{os.major(device)}:{os.minor(device)}").exists()
    return False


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


_FILE = "vmem.db"
_KEY_FILE = "purge.key"
_CHECKPOINT_WAIT_SECONDS = 5


class SqliteBackend(SqlTables):
    team = None

    def __init__(self, data_folder: Path) -> None:
        self._network = network_filesystem(data_folder)
        self._use(_open(data_folder / _FILE, "delete" if self._network else "wal"), data_folder)

    def _use(self, database: SqliteDatabase, data_folder: Path) -> None:
        self._path, self._database = database.path, database
        self._schema = "PRAGMA user_version", len(MIGRATIONS)
        super().__init__(database, partial(_key_in, data_folder / _KEY_FILE))

    @cached_property
    def vectors(self) -> VectorIndex:
        from vmem.backends.sqlite.vectors import SqliteVectorIndex

        return SqliteVectorIndex(self._database)

    def back_up(self) -> None:
        with self._database.connection() as connection:
            backups.make_daily(connection, self._path)

    @staticmethod
    def backups(data_folder: Path) -> list[Path]:
        return backups.listed(data_folder / _FILE)

    @staticmethod
    def restore(data_folder: Path, backup: Path) -> Path | None:
        """Put a backup in the store's place, and keep the state that belongs to this machine.

        It needs no open store, since the usual reason is that the store will not open.
        """
        own = backups.machine_state(data_folder / _FILE)
        replaced = backups.restore(data_folder / _FILE, backup)
        with closing(SqliteBackend(data_folder)) as restored, restored.transaction():
            if own is not None:
                restored._query(f"DELETE FROM local_state WHERE {backups.MACHINE_STATE}")
                insert = "INSERT INTO local_state (area, name, value, expires, about) VALUES (?, ?, ?, ?, '')"
                restored._database.execute_many(insert, own)
        return replaced

    def revise_backups(self, revise: Callable[[VectorBackend], None]) -> list[str]:
        with backups.locked(self._path):
            discarded = backups.discard_unsound(self._path)
            for path in backups.listed(self._path):
                with closing(_Backup(path)) as backup:
                    backup.upgrade()
                    with backup.transaction():
                        revise(backup)
                    backup.scrub()
        return list(map(str, discarded))

    def scrub(self) -> list[str]:
        # secure_delete clears what is deleted, but page splits leave stray copies that only VACUUM drops.
        with self._database.connection() as connection:
            connection.execute("VACUUM")
            with busy_timeout(connection, _CHECKPOINT_WAIT_SECONDS):
                [(blocked, _, _)] = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if blocked:
            raise StoreBusyError("another process is in the middle of reading {path}", path=self._path)
        return []

    def size_in_bytes(self) -> int:
        [(size,)] = self._query("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        return int(size)

    def checks(self) -> list[Check]:
        checks = [self._check_integrity(), self._check_writing()]
        if self._network:
            detail = Message(
                "The database is on a network filesystem ({type}), so it runs without WAL.",
                type=self._network,
            )
            checks.append(Check("Filesystem", "yellow", detail, "Point VMEM_HOME at a local disk."))
        if os.name == "posix" and self._path.stat().st_mode & 0o077:
            detail = Message("Other users of this machine may be able to read the database.")
            checks.append(
                Check("Permissions", "yellow", detail, Message("Run: chmod 600 '{path}'", path=self._path))
            )
        return checks

    def close(self) -> None:
        self._database.close()

    def _check_integrity(self) -> Check:
        [(verdict,), *_] = self._database.query("PRAGMA integrity_check(1)")
        if verdict != "ok":
            raise damaged(self._path, " ".join(verdict.split()))
        return Check(
            "Database",
            "green",
            Message("{path} reads cleanly (schema {version}).", path=self._path, version=len(MIGRATIONS)),
        )

    def _check_writing(self) -> Check:
        try:
            with self._database.connection() as connection, busy_timeout(connection, 3):
                try:
                    connection.execute("BEGIN IMMEDIATE")
                    connection.execute("UPDATE change_sequence SET value = value")
                finally:
                    connection.rollback()
        except StoreBusyError as error:
            return Check(
                "Writing", "yellow", error.message, "If it stays busy, close the program that holds it."
            )
        except StoreError as error:
            return Check("Writing", "red", "Nothing can be saved.", error.message)
        return Check("Writing", "green", "The database accepts writes.")


class _Backup(SqliteBackend):
    def __init__(self, path: Path) -> None:
        self._use(SqliteDatabase(path), path.parent.parent)

    def upgrade(self) -> None:
        with self._database.connection() as connection:
            migrate(connection, self._path)


def _key_in(path: Path) -> bytes:
    """Return the key of the purge index. It is a file of its own, so that no copy of the database has it."""
    try:
        if not path.exists():
            with suppress(InvalidInputError), replacing(path, overwrite=False) as draft:
                draft.write_bytes(os.urandom(32))  # Of two processes that make it, the first wins.
        return path.read_bytes()[:32]
    except OSError as error:
        raise StoreError("Cannot write {path}: {reason}.", path=path, reason=error.strerror) from error


def _open(path: Path, journal_mode: str) -> SqliteDatabase:
    try:
        if not path.exists():
            make_private_folder(path.parent)
            path.touch(mode=0o600)
        frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
        database = SqliteDatabase(path, frozen=frozen)
        try:
            prepare(database, "delete" if frozen else journal_mode)
        except BaseException:
            database.close()
            raise
    except OSError as error:
        raise StoreError(
            "Cannot set up the database {path}: {reason}. Make its folder writable or set VMEM_HOME.",
            path=path,
            reason=error.strerror,
        ) from error
    return database
