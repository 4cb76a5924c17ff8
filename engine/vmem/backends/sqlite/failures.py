"""SQLite's errors in words that name the cause and the fix."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vmem.errors import StoreBusyError, StoreError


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
