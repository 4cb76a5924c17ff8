"""Puts the tables together, as the part of a backend that is the same in every SQL database."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from vmem.backends.sql.database import CURRENT_SEQUENCE
from vmem.backends.sql.local import SqlLocalState, SqlPurgeIndex
from vmem.backends.sql.memories import SqlMemoryTable
from vmem.backends.sql.revisions import SqlRevisionLog
from vmem.backends.sql.selection import SqlScopeTable
from vmem.errors import StoreError

if TYPE_CHECKING:
    from vmem.backends.sql.conflicts import SqlConflictTable
    from vmem.backends.sql.database import Database
    from vmem.backends.sql.entries import SqlEntryTable
    from vmem.backends.sql.receipts import SqlReceiptTable, SqlUseCounts
    from vmem.backends.sql.revisions import SqlActionLog
    from vmem.ports.storage import KeywordIndex, VectorBackend


class SqlTables:
    """Most tables load on first use."""

    address = ""
    _schema: tuple[str, int]
    """The statement that selects the store's schema version, and the version that this vmem knows."""

    def __init__(self, database: Database, load_key: Callable[[], bytes]) -> None:
        self.revisions = SqlRevisionLog(database)
        self.scopes = SqlScopeTable(database)
        self.memories = SqlMemoryTable(database)
        self._tables = database
        self.purged = SqlPurgeIndex(database, load_key)
        self.local = SqlLocalState(database, self.purged)
        self.snapshot = database.snapshot
        self._query = database.query

    @cached_property
    def actions(self) -> SqlActionLog:
        from vmem.backends.sql.revisions import SqlActionLog

        return SqlActionLog(self._tables)

    @cached_property
    def entries(self) -> SqlEntryTable:
        from vmem.backends.sql.entries import SqlEntryTable

        return SqlEntryTable(self._tables, self.purged)

    @cached_property
    def conflicts(self) -> SqlConflictTable:
        from vmem.backends.sql.conflicts import SqlConflictTable

        return SqlConflictTable(self._tables)

    @cached_property
    def receipts(self) -> SqlReceiptTable:
        from vmem.backends.sql.receipts import SqlReceiptTable

        return SqlReceiptTable(self._tables, self.purged)

    @cached_property
    def uses(self) -> SqlUseCounts:
        from vmem.backends.sql.receipts import SqlUseCounts

        return SqlUseCounts(self._tables)

    @cached_property
    def keywords(self) -> KeywordIndex:
        from vmem.backends.sql.keywords import SqlKeywordIndex

        return SqlKeywordIndex(self._tables)

    @contextmanager
    def transaction(self, wait: float | None = None) -> Iterator[None]:
        is_nested = self._tables.is_writing
        with self._tables.transaction(wait):
            if not is_nested:
                self._refuse_if_upgraded()
            yield

    def sequence(self) -> int:
        self._refuse_if_upgraded()
        return int(self._query(f"SELECT {CURRENT_SEQUENCE}")[0][0])

    def revise_backups(self, revise: Callable[[VectorBackend], None]) -> list[str]:
        return []

    def _refuse_if_upgraded(self) -> None:
        select, known = self._schema
        if self._query(select)[0][0] > known:
            raise StoreError("A newer vmem has upgraded the store. Restart this agent or program to use it.")
