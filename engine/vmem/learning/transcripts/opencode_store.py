"""opencode's SQLite store. It also holds the user's credentials, so only session tables can be read."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from vmem.errors import InvalidInputError
from vmem.learning.transcripts import opencode
from vmem.learning.transcripts.collector import Collector
from vmem.learning.transcripts.records import parse, shaped
from vmem.learning.transcripts.windows import Enough, widening
from vmem.model.transcript import Transcript

_FIRST_WINDOW_MESSAGES = 32
_SESSION_TABLES = ("session", "session_v2")
_READABLE = frozenset((*_SESSION_TABLES, "message", "part", "session_message", "sqlite_master"))


class Session(NamedTuple):
    id: str
    parent_id: str | None
    folder: str | None
    title: str | None
    updated: int | None
    table: str


@contextmanager
def opened(path: Path) -> Iterator["Store"]:
    try:
        uri = f"{path.absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.set_authorizer(_authorize)
            connection.execute("BEGIN")  # One view of all the tables, while opencode goes on writing.
            yield Store(connection)
    except sqlite3.Error as error:
        raise InvalidInputError(
            "{path} cannot be read as an opencode store: {reason}.", path=path, reason=error
        ) from None


def _authorize(action: int, table: str | None, *_: str | None) -> int:
    return (
        sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in _READABLE else sqlite3.SQLITE_OK
    )


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._query = connection.execute
        self._tables = {
            name for (name,) in self._query("SELECT name FROM sqlite_master WHERE type = 'table'")
        }
        if self._tables.isdisjoint(_SESSION_TABLES):
            raise sqlite3.DatabaseError("it has no table of sessions")

    def sessions(self, session_id: str | None = None) -> list[Session]:
        """Return them oldest first. 2.x copies the sessions of 1.x, and the newer copy counts."""
        where, values = ("", ()) if session_id is None else ("WHERE id = ?", (session_id,))
        found = [
            Session._make((*row, table))
            for table in _SESSION_TABLES
            if table in self._tables
            for row in self._query(
                f"SELECT id, parent_id, directory, title, CAST(time_updated AS INTEGER) FROM {table} {where}",
                values,
            )
        ]
        newest = {session.id: session for session in sorted(found, key=_age)}
        return sorted(newest.values(), key=_age)

    def read(self, session: Session, enough: Enough | None) -> Transcript:
        read_entries = self._entries_v1 if session.table == "session" else self._entries_v2

        def read_last(count: int | None) -> Transcript:
            collector = Collector()
            entries, rows = read_entries(session.id, count or -1, collector)
            opencode.collect(entries, collector)
            transcript = collector.transcript(session.id, opencode.HOST, session.folder, session.title)
            return replace(transcript, partial=rows == count)

        return widening(read_last, _FIRST_WINDOW_MESSAGES, enough)

    def _entries_v1(
        self, session_id: str, limit: int, collector: Collector
    ) -> tuple[list[opencode.Entry], int]:
        parts, entries = defaultdict(list), []
        latest = "FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT ?"
        for part_id, message_id, data in self._query(
            f"SELECT id, message_id, data FROM part WHERE message_id IN (SELECT id {latest}) ORDER BY id",
            (session_id, limit),
        ):
            with collector.reading(f"part {part_id}"):
                parts[message_id].append(shaped(parse(data), opencode.Part))
        rows = self._query(f"SELECT id, data {latest}", (session_id, limit)).fetchall()
        for message_id, data in reversed(rows):
            with collector.reading(f"message {message_id}"):
                entries.append(opencode.entry_v1(_record(data, id=message_id), parts[message_id]))
        return entries, len(rows)

    def _entries_v2(
        self, session_id: str, limit: int, collector: Collector
    ) -> tuple[list[opencode.Entry], int]:
        entries = []
        rows = self._query(
            "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq DESC LIMIT ?",
            (session_id, limit),
        ).fetchall()
        for message_id, kind, data in reversed(rows):
            with collector.reading(f"message {message_id}"):
                entries.append(opencode.entry_v2(_record(data, id=message_id, type=kind)))
        return entries, len(rows)


def _record(data: str, **columns: str) -> dict[str, Any]:
    return shaped(parse(data), dict[str, Any]) | columns


def _age(session: Session) -> int:
    return session.updated or 0
