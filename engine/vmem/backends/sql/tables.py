from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from vmem.backends.sql.local import SqlLocalState
from vmem.backends.sql.memories import SqlMemoryTable
from vmem.backends.sql.purged import SqlPurgeIndex
from vmem.backends.sql.revisions import SqlRevisionLog
from vmem.backends.sql.scopes import SqlScopeTable

if TYPE_CHECKING:
    from vmem.backends.sql.actions import SqlActionLog
    from vmem.backends.sql.conflicts import SqlConflictTable
    from vmem.backends.sql.database import Database
    from vmem.backends.sql.entries import SqlEntryTable
    from vmem.backends.sql.receipts import SqlReceiptTable, SqlUseCounts
    from vmem.ports.storage import KeywordIndex, VectorBackend


class SqlTables:
    """The part of a backend that is the same in every SQL database. Most tables load on first use."""

    address = ""

    def __init__(self, database: Database) -> None:
        self.revisions = SqlRevisionLog(database)
        self.scopes = SqlScopeTable(database)
        self.memories = SqlMemoryTable(database)
        self._tables = database
        self.purged = SqlPurgeIndex(database)
        self.local = SqlLocalState(database, self.purged)
        self.snapshot = database.snapshot
        self._query = database.query

    @cached_property
    def actions(self) -> SqlActionLog:
        from vmem.backends.sql.actions import SqlActionLog

        return SqlActionLog(self._tables)

    @cached_property
    def entries(self) -> SqlEntryTable:
        from vmem.backends.sql.entries import SqlEntryTable

        return SqlEntryTable(self._tables)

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

    def sequence(self) -> int:
        from vmem.backends.sql.database import CURRENT_SEQUENCE

        return int(self._query(f"SELECT {CURRENT_SEQUENCE}")[0][0])

    def revise_backups(self, revise: Callable[[VectorBackend], None]) -> list[str]:
        return []
