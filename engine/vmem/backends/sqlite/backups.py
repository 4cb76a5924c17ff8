"""Whole copies of the database: one a day, and one before each migration or restore."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from vmem.backends.sqlite.failures import damaged, explained
from vmem.errors import StoreError
from vmem.model.clock import now

_DAILY = "daily"
_DAYS_KEPT = 7


def listed(database: Path) -> list[Path]:
    """Newest first."""
    return sorted(_folder(database).glob("*.db"), key=lambda path: path.stem.rpartition("-")[2], reverse=True)


def make(connection: sqlite3.Connection, database: Path, reason: str) -> Path:
    target = _named(database, reason)
    partial = _folder(database) / f"{reason}.partial"
    try:
        partial.parent.mkdir(mode=0o700, exist_ok=True)
        for leftover in partial.parent.glob(f"{partial.name}*"):
            leftover.unlink()
        partial.touch(mode=0o600)
        with closing(sqlite3.connect(partial)) as copy:
            connection.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            # A copy of a damaged store must not push a sound one out.
            _must_be_sound(copy, database)
        return partial.replace(target)
    except OSError as error:
        raise StoreError(f"Cannot write the backup {target}: {error.strerror}.") from error
    finally:
        if partial.is_file():
            partial.unlink()


def make_daily(connection: sqlite3.Connection, database: Path) -> None:
    dailies = [path for path in listed(database) if path.name.startswith(_DAILY)]
    is_empty = not connection.execute("SELECT 1 FROM revisions LIMIT 1").fetchall()
    if not is_empty and not any(path.name.startswith(f"{_DAILY}-{now():%Y%m%d}") for path in dailies):
        make(connection, database, _DAILY)
        for old in dailies[_DAYS_KEPT - 1 :]:
            old.unlink(missing_ok=True)


def delete_all(database: Path) -> list[str]:
    """For a purge. Returns those that remain."""
    remaining = []
    for path in _folder(database).glob("*"):
        try:
            path.unlink()
        except OSError as error:
            remaining.append(f"the backup {path} ({error.strerror})")
    return remaining


def restore(database: Path, backup: Path) -> Path | None:
    """Returns where the store that it replaced is kept."""
    with explained(backup), closing(sqlite3.connect(f"{backup.as_uri()}?mode=ro", uri=True)) as source:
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
        aside = _named(database, "damaged").with_suffix(".damaged") if database.exists() else None
        for ending in ("-wal", "-shm", "-journal", ""):
            if (part := Path(f"{database}{ending}")).exists():
                part.replace(f"{aside or _named(database, 'stray')}{ending}")
        Path(shutil.copy(backup, database.with_suffix(".partial"))).replace(database)
    except OSError as error:
        raise StoreError(f"Cannot put the backup in place of {database}: {error.strerror}.") from error
    return aside


def _is_sound(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=rw", uri=True, timeout=30)) as connection:
            _must_be_sound(connection, database)
            connection.execute("SELECT value FROM change_sequence")
    except (sqlite3.Error, StoreError):
        return False
    return True


def _must_be_sound(connection: sqlite3.Connection, path: Path) -> None:
    [(verdict,), *_] = connection.execute("PRAGMA quick_check(1)")
    if verdict != "ok":
        raise damaged(path, " ".join(verdict.split()))


def _named(database: Path, reason: str) -> Path:
    return _folder(database) / f"{reason}-{now():%Y%m%dT%H%M%S}.db"


def _folder(database: Path) -> Path:
    return database.with_name("backups")
