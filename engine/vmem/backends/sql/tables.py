from collections.abc import Callable
from functools import cached_property

from vmem.backends.sql.actions import SqlActionLog
from vmem.backends.sql.conflicts import SqlConflictTable
from vmem.backends.sql.database import CURRENT_SEQUENCE, Database
from vmem.backends.sql.entries import SqlEntryTable
from vmem.backends.sql.local import SqlLocalState
from vmem.backends.sql.memories import SqlMemoryTable
from vmem.backends.sql.purged import SqlPurgeIndex
from vmem.backends.sql.receipts import SqlReceiptTable, SqlUseCounts
from vmem.backends.sql.revisions import SqlRevisionLog
from vmem.backends.sql.scopes import SqlScopeTable
from vmem.ports.storage import KeywordIndex, VectorBackend


class SqlTables:
    """The part of a backend that is the same in every SQL database."""

    address = ""

    def __init__(self, database: Database) -> None:
        self.revisions = SqlRevisionLog(database)
        self.actions = SqlActionLog(database)
        self.scopes = SqlScopeTable(database)
        self.memories = SqlMemoryTable(database)
        self.entries = SqlEntryTable(database)
        self.conflicts = SqlConflictTable(database)
        self._tables = database
        self.purged = SqlPurgeIndex(database)
        self.receipts = SqlReceiptTable(database, self.purged)
        self.uses = SqlUseCounts(database)
        self.local = SqlLocalState(database, self.purged)
        self.snapshot = database.snapshot
        self._query = database.query

    @cached_property
    def keywords(self) -> KeywordIndex:
        """Load the keyword index on first use, since it needs numpy and browsing does not."""
        from vmem.backends.sql.keywords import SqlKeywordIndex

        return SqlKeywordIndex(self._tables)

    def sequence(self) -> int:
        return int(self._query(f"SELECT {CURRENT_SEQUENCE}")[0][0])

    def revise_backups(self, revise: Callable[[VectorBackend], None]) -> list[str]:
        return []
