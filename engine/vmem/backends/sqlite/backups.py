"""Whole copies of the database: one a day, and one before each migration or restore."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from itertools import count
from pathlib import Path

from vmem import locks
from vmem.backends.sql.database import Row
from vmem.backends.sqlite.database import damaged, explained, primary_code
from vmem.errors import StoreBusyError, StoreError
from vmem.files import database_uri, make_private_folder, replacing
from vmem.model.clock import now

_DAILY = "daily"
_DAYS_KEPT = 7
_LOCK_WAIT_SECONDS = 60
MACHINE_STATE = "area IN ('node', 'pauses', 'capture-gaps', 'sync')"


def listed(database: Path) -> list[Path]:
    """Return the backups, newest first."""
    return sorted(_folder(database).glob("*.db"), key=lambda path: path.stem.rpartition("-")[2], reverse=True)


def make(connection: sqlite3.Connection, database: Path, reason: str) -> Path:
    target = _named(database, reason)
    with locked(database):
        make_private_folder(target.parent)
        for leftover in target.parent.glob(".vmem-*"):
            leftover.unlink()
        with replacing(target) as draft, closing(sqlite3.connect(draft)) as copy:
            connection.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            # A copy of a damaged store must not push a sound one out.
            _must_be_sound(copy, database)
    return target


def make_daily(connection: sqlite3.Connection, database: Path) -> None:
    dailies = [path for path in listed(database) if path.name.startswith(_DAILY)]
    is_empty = not connection.execute("SELECT 1 FROM revisions LIMIT 1").fetchall()
    if not is_empty and not any(path.name.startswith(f"{_DAILY}-{now():%Y%m%d}") for path in dailies):
        make(connection, database, _DAILY)
        for old in dailies[_DAYS_KEPT - 1 :]:
            old.unlink(missing_ok=True)


@contextmanager
def locked(database: Path) -> Iterator[None]:
    """Keep a backup that began before a purge from being finished after it."""
    busy = StoreBusyError("Another process is making a backup. Try again.")
    try:
        with locks.locked(database.with_name("backups.lock"), _LOCK_WAIT_SECONDS, busy):
            yield
    except OSError as error:
        raise StoreError(
            "Cannot write the backups of {database}: {reason}.", database=database, reason=error.strerror
        ) from error


def discard_unsound(database: Path) -> list[Path]:
    """Delete and return the damaged and half-written copies, from which no text can be erased."""
    sound = set(filter(_is_sound, listed(database)))
    unsound = [path for path in _folder(database).glob("*") if path.is_file() and path not in sound]
    for path in unsound:
        path.unlink()
    return unsound


def machine_state(database: Path) -> list[Row] | None:
    """Return the rows of local state that a restore leaves as they are, or None if they cannot be read."""
    try:
        with closing(
            sqlite3.connect(f"{database_uri(database)}?mode=rw", uri=True, timeout=30)
        ) as connection:
            select = f"SELECT area, name, value, expires FROM local_state WHERE {MACHINE_STATE}"
            return connection.execute(select).fetchall()
    except sqlite3.Error:
        return None


def restore(database: Path, backup: Path) -> Path | None:
    """Put a backup in the database's place, and return where the one that it replaced is kept."""
    with explained(backup), closing(sqlite3.connect(f"{database_uri(backup)}?mode=ro", uri=True)) as source:
        _must_be_sound(source, backup)
        if _is_sound(database):
            with explained(database), closing(sqlite3.connect(database, timeout=30)) as live:
                kept = make(live, database, "replaced")
                [(sequence,)] = live.execute("SELECT value + 1 FROM change_sequence")
                source.backup(live)
                # So that processes that have it open take everything for changed.
                live.execute("UPDATE change_sequence SET value = MAX(value + 1, ?)", (sequence,))
                live.execute("UPDATE memories SET changed = (SELECT value FROM change_sequence)")
                live.commit()
            return kept
    try:
        make_private_folder(_folder(database))
        aside = _named(database, "damaged").with_suffix(".damaged") if database.exists() else None
        for ending in ("-wal", "-shm", "-journal", ""):
            if (part := Path(f"{database}{ending}")).exists():
                part.replace(f"{aside or _named(database, 'stray')}{ending}")
        with replacing(database) as draft:
            shutil.copyfile(backup, draft)
    except OSError as error:
        raise StoreError(
            "Cannot put the backup in place of {database}: {reason}.",
            database=database,
            reason=error.strerror,
        ) from error
    return aside


def _is_sound(database: Path) -> bool:
    """Check for damage. A file that is busy or cannot be opened may be sound, so that is an error."""
    if not database.exists():
        return False
    with explained(database):
        try:
            with closing(
                sqlite3.connect(f"{database_uri(database)}?mode=rw", uri=True, timeout=30)
            ) as opened:
                _must_be_sound(opened, database)
                return bool(
                    opened.execute("SELECT 1 FROM sqlite_master WHERE name = 'change_sequence'").fetchall()
                )
        except StoreError:
            return False
        except sqlite3.Error as error:
            if primary_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                return False
            raise


def _must_be_sound(connection: sqlite3.Connection, path: Path) -> None:
    [(verdict,), *_] = connection.execute("PRAGMA quick_check(1)")
    if verdict != "ok":
        raise damaged(path, " ".join(verdict.split()))


def _named(database: Path, reason: str) -> Path:
    """Return a name that is free. A backup of this same second may be the one that is being restored."""
    stems = (f"{reason}-{now() + timedelta(seconds=later):%Y%m%dT%H%M%S}" for later in count())
    folder = _folder(database)
    return folder / f"{next(stem for stem in stems if not any(folder.glob(f'{stem}.*')))}.db"


def _folder(database: Path) -> Path:
    return database.with_name("backups")
