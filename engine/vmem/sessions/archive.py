"""Keeps what was said in sessions in a SQLite file of its own, which no backup, export or sync includes."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from vmem.errors import StoreBusyError, StoreError
from vmem.files import make_private_folder, open_private
from vmem.model.clock import from_millis, now, to_millis
from vmem.model.session import KeptSession, Said
from vmem.text.terms import index_terms

_VERSION = 2
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS said (
    id INTEGER PRIMARY KEY, session TEXT NOT NULL, message TEXT NOT NULL, role TEXT NOT NULL,
    text TEXT NOT NULL, at INTEGER NOT NULL, host TEXT NOT NULL, scope TEXT NOT NULL,
    captured INTEGER NOT NULL, UNIQUE (session, message)
);
CREATE INDEX IF NOT EXISTS said_in_order ON said (session, id);
CREATE INDEX IF NOT EXISTS said_by_age ON said (captured);
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(words, tokenize = "ascii tokenchars '-./:_+#'");
CREATE TRIGGER IF NOT EXISTS drop_terms AFTER DELETE ON said
BEGIN DELETE FROM terms WHERE rowid = old.id; END;
CREATE TABLE IF NOT EXISTS erased (digest TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS sessions (
    session TEXT PRIMARY KEY, scope TEXT NOT NULL, length INTEGER NOT NULL, typed INTEGER NOT NULL
) WITHOUT ROWID;
PRAGMA user_version = {_VERSION};
COMMIT;
"""
_COLUMNS = "session, message, role, text, at, host, scope"
_KEPT = "captured > :oldest AND (:scopes IS NULL OR instr(:scopes, ' ' || scope || ' '))"
_WAIT_SECONDS = 10
_PROMPTS_WAIT_SECONDS = 0.05
_COMMON = 400
"""A term in more messages than this says little of any session, and would be slow to follow."""


class Postings(NamedTuple):
    """Where some terms occur in a project's sessions."""

    sessions: int
    length: int
    """Of all those sessions, in characters."""
    lengths: dict[str, int]
    rows: dict[str, dict[str, set[int]]]
    """For each term and session, the row numbers of the messages that hold it."""


class Archive:
    def __init__(self, data_folder: Path, days: int) -> None:
        self.path = data_folder / "sessions.db"
        self.keeps_words = days > 0
        self._kept_for = timedelta(days=days)

    def add(self, messages: Sequence[Said], *, typed: bool) -> None:
        """Keep one session's messages. It is pointed to only while all of it is `typed` by a person."""
        if not (self.keeps_words and messages):
            return
        with self._opened(create=True) as database:
            for said in messages:
                added = database.execute(
                    f"INSERT OR IGNORE INTO said ({_COLUMNS}, captured) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    (*_row(said), to_millis(now())),
                )
                if added.rowcount:
                    _index(database, added.lastrowid, said.text)
            database.execute(
                "INSERT INTO sessions SELECT session, :scope, sum(length(text)), :typed FROM said"
                " WHERE session = :session ON CONFLICT DO UPDATE"
                " SET scope = :scope, length = excluded.length, typed = min(typed, :typed)",
                {"session": said.session, "scope": said.scope_id, "typed": typed},
            )

    def postings(self, terms: Collection[str], scope_ids: Collection[str], but: str | None) -> Postings:
        """Look terms up in these scopes' typed sessions, but one. It does not wait long for a writer."""
        if not self.path.exists():
            return Postings(0, 0, {}, {})
        wanted = "typed AND instr(:scopes, ' ' || sessions.scope || ' ') AND session IS NOT :but"
        given = {**self._kept(scope_ids), "but": but}
        # A damaged file must not fail a prompt, and the doctor reports it.
        with suppress(StoreError), self._opened(wait=_PROMPTS_WAIT_SECONDS) as database:
            totals = database.execute(f"SELECT count(*), total(length) FROM sessions WHERE {wanted}", given)
            count, total = totals.fetchone()
            found = Postings(count, total, {}, {})
            for term in terms if count else ():
                for session, length, row in database.execute(
                    f"WITH held AS (SELECT rowid AS id FROM terms WHERE terms MATCH :term LIMIT {_COMMON})"
                    " SELECT session, length, id FROM held JOIN said USING (id) JOIN sessions USING (session)"
                    f" WHERE (SELECT count(*) FROM held) < {_COMMON} AND {wanted}",
                    given | {"term": _quoted(term)},
                ):
                    found.lengths[session] = length
                    found.rows.setdefault(term, {}).setdefault(session, set()).add(row)
            return found
        return Postings(0, 0, {}, {})

    def message_ids(self, rows: Collection[int]) -> tuple[str, ...]:
        with self._opened() as database:
            found = database.execute(f"SELECT message FROM said WHERE id IN ({','.join(map(str, rows))})")
            return tuple(message for (message,) in found)

    def matching(self, terms: Collection[str], scope_ids: Collection[str] | None, limit: int) -> list[Said]:
        """Return the messages that hold any of the terms, best first."""
        query = " OR ".join(map(_quoted, terms))
        return self._select(
            f"SELECT {_COLUMNS} FROM terms JOIN said ON id = terms.rowid"
            f" WHERE terms MATCH :query AND {_KEPT} ORDER BY rank, at DESC LIMIT :limit",
            scope_ids,
            query=query,
            limit=limit,
        )

    def around(self, session: str, message: str | None, before: int, after: int) -> list[Said]:
        """Return a message among its neighbours, or with no message the session's first ones."""
        place = (
            "0"
            if message is None
            else "(SELECT id FROM said WHERE session = :session AND message = :message)"
        )
        rows = f"SELECT id FROM said WHERE session = :session AND {_KEPT}"
        return self._select(
            f"SELECT {_COLUMNS} FROM said WHERE"
            f" id IN ({rows} AND id < {place} ORDER BY id DESC LIMIT :before)"
            f" OR id IN ({rows} AND id >= {place} ORDER BY id LIMIT :after) ORDER BY id",
            None,
            session=session,
            message=message,
            before=before,
            after=after + 1,
        )

    def read(self, session: str, limit: int = 2**31) -> list[Said]:
        """Return a session's messages from its start."""
        return self.around(session, None, 0, limit - 1)

    def sessions(self, scope_ids: Collection[str] | None, limit: int = -1) -> list[KeptSession]:
        """Return the latest sessions, newest first."""
        with self._opened() as database:
            rows = database.execute(
                "SELECT session, host, scope, ended, substr(text, 1, 500), messages FROM said JOIN ("
                f" SELECT min(id) AS id, max(at) AS ended, count(*) AS messages FROM said WHERE {_KEPT}"
                " GROUP BY session ORDER BY ended DESC LIMIT :limit) USING (id) ORDER BY ended DESC",
                {**self._kept(scope_ids), "limit": limit},
            )
            return [KeptSession(s, host, scope, from_millis(at), *rest) for s, host, scope, at, *rest in rows]

    def excluded(self) -> set[str]:
        """Return this file's copy of the digests of what may not be captured."""
        with self._opened() as database:
            return {digest for (digest,) in database.execute("SELECT digest FROM erased")}

    def exclude(self, digests: Collection[str]) -> None:
        with self._opened(create=bool(digests)) as database:
            database.executemany("INSERT OR IGNORE INTO erased VALUES (?)", [(each,) for each in digests])

    def erase(self, doomed: Callable[[Sequence[Said]], Collection[str]]) -> None:
        """Erase the messages whose ids `doomed` returns, given each session's messages in order."""
        with self._erasing() as database:
            rows = map(_said, database.execute(f"SELECT {_COLUMNS} FROM said ORDER BY session, id"))
            sessions = groupby(rows, lambda said: said.session)
            gone = [(session, message) for session, said in sessions for message in doomed(list(said))]
            database.executemany("DELETE FROM said WHERE session = ? AND message = ?", gone)

    def revise(self, revised: Callable[[Said], str], *, once: str = "", session: str | None = None) -> None:
        """Give each message the text that `revised` returns, and erase it if that is empty.

        `once` names the revision, so that it is not made again. `session` confines it to one.
        """
        with self._erasing() as database:
            if once and not database.execute("INSERT OR IGNORE INTO erased VALUES (?)", (once,)).rowcount:
                return
            where = "" if session is None else "WHERE session = :session"
            rows = database.execute(f"SELECT id, {_COLUMNS} FROM said {where}", {"session": session})
            changes = [(id_, new) for id_, *row in rows if (new := revised(said := _said(row))) != said.text]
            for id_, text in changes:
                if text:
                    database.execute("UPDATE said SET text = ? WHERE id = ?", (text, id_))
                    _index(database, id_, text)
                else:
                    database.execute("DELETE FROM said WHERE id = ?", (id_,))

    def drop_old(self) -> None:
        with self._erasing() as database:
            database.execute("DELETE FROM said WHERE captured <= :oldest", self._kept(None))

    def _select(self, sql: str, scope_ids: Collection[str] | None, **values: object) -> list[Said]:
        with self._opened() as database:
            return list(map(_said, database.execute(sql, self._kept(scope_ids) | values)))

    def _kept(self, scope_ids: Collection[str] | None) -> dict[str, object]:
        scopes = None if scope_ids is None else f" {' '.join(scope_ids)} "
        return {"oldest": to_millis(now() - self._kept_for), "scopes": scopes}

    @contextmanager
    def _erasing(self, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        with self._opened(create=create) as database:
            before = database.total_changes
            yield database
            if database.total_changes > before:  # The index keeps deleted terms until it is merged.
                database.execute("INSERT INTO terms (terms) VALUES ('optimize')")
                database.execute("DELETE FROM sessions WHERE session NOT IN (SELECT session FROM said)")

    @contextmanager
    def _opened(self, *, create: bool = False, wait: float = _WAIT_SECONDS) -> Iterator[sqlite3.Connection]:
        """Give a connection, and commit. Until something is kept, it is to an empty database in memory."""
        try:
            if create and not self.path.exists():
                make_private_folder(self.path.parent)
                os.close(open_private(self.path, os.O_CREAT | os.O_WRONLY))
            place = self.path if self.path.exists() else ":memory:"
            with closing(sqlite3.connect(place, timeout=wait)) as database, database:
                database.execute("PRAGMA secure_delete = ON")
                if database.execute("PRAGMA user_version").fetchone()[0] < _VERSION:
                    database.executescript(_SCHEMA)
                yield database
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise StoreBusyError("Another process is writing {file}.", file=self.path) from None
            template = "The past sessions in {file} cannot be used: {error}. If it is damaged, delete it."
            raise StoreError(template, file=self.path, error=str(error)) from None


def _quoted(term: str) -> str:
    return '"{}"'.format(term.replace('"', '""'))


def _index(database: sqlite3.Connection, row_id: int | None, text: str) -> None:
    terms = " ".join(index_terms(text).elements())
    database.execute("INSERT OR REPLACE INTO terms (rowid, words) VALUES (?, ?)", (row_id, terms))


def _row(said: Said) -> tuple[object, ...]:
    return said.session, said.message, said.role, said.text, to_millis(said.at), said.host, said.scope_id


def _said(row: Sequence[Any]) -> Said:
    session, message, role, text, at, host, scope_id = row
    return Said(session, message, role, text, from_millis(at), host, scope_id)
