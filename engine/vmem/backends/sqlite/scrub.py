"""Zeroes the unused gap of each page of a database in WAL mode: python scrub.py FILE

With secure_delete, SQLite clears what is deleted, but a page that it rearranged keeps stray copies of rows
between its cell pointers and its cells (sqlite.org/fileformat2.html, "B-tree Pages"). VACUUM drops those too,
but holds the write lock while it copies the whole file. This takes the lock only for the pages that have any.

It runs in a process of its own, since closing a file drops every POSIX lock that its process has on it.
"""

import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

BUSY = 75
"""The exit status if other processes never left the file alone."""
_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
"""By a B-tree page's first byte. Any other page starts with a page number, whose first byte is 0 or 1."""
MOST_PAGES = 2**25
"""Beyond this, that no longer holds."""
_LOCK_BYTE = 2**30
_PAGES_AT_ONCE = 2000
_PATIENCE_SECONDS = 5


def scrub(path: Path) -> None:
    with (
        path.open("rb+", buffering=0) as file,
        closing(sqlite3.connect(path, timeout=0.2, isolation_level=None)) as connection,
    ):
        with _file_to_itself(connection, path):
            [(size, count)] = connection.execute("SELECT * FROM pragma_page_size, pragma_page_count")
        # The first page holds the schema, and Windows lets nobody read the page of the lock bytes.
        offsets = (offset for offset in range(size, size * count, size) if offset != _LOCK_BYTE)
        stained = [offset for offset in offsets if _gap(file, offset, size)[1].strip(b"\0")]
        for start in range(0, len(stained), _PAGES_AT_ONCE):
            with _file_to_itself(connection, path):
                for offset in stained[start : start + _PAGES_AT_ONCE]:
                    place, gap = _gap(file, offset, size)  # The page may have changed since.
                    file.seek(place)
                    file.write(bytes(len(gap)))
                os.fsync(file.fileno())


def _gap(file: BinaryIO, offset: int, size: int) -> tuple[int, bytes]:
    """Return where a page's unused bytes start in the file, and those bytes."""
    file.seek(offset)
    if len(page := file.read(size)) < size or page[0] not in _HEADER_BYTES:
        return offset, b""
    start = _HEADER_BYTES[page[0]] + 2 * int.from_bytes(page[3:5])
    return offset + start, page[start : int.from_bytes(page[5:7]) or size]


@contextmanager
def _file_to_itself(connection: sqlite3.Connection, path: Path) -> Iterator[None]:
    """Hold the write lock while the log is empty, so that the file is the whole database and stays still."""
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while not _locked_with_empty_log(connection, path):
        if time.monotonic() > give_up:
            sys.exit(BUSY)
        time.sleep(0.05)
    yield
    # After a commit, other connections drop the pages that they have cached, and cannot write them back.
    connection.execute("UPDATE change_sequence SET value = value + 1")
    connection.commit()


def _locked_with_empty_log(connection: sqlite3.Connection, path: Path) -> bool:
    with suppress(sqlite3.OperationalError):
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        connection.execute("BEGIN IMMEDIATE")
        if not Path(f"{path}-wal").stat().st_size:
            return True
        connection.rollback()
    return False


if __name__ == "__main__":
    scrub(Path(sys.argv[1]).resolve())
