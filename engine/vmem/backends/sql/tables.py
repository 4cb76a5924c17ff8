from functools import cached_property

from vmem.backends.sql.actions import SqlActionLog
from vmem.backends.sql.conflicts import SqlConflictTable
from vmem.backends.sql.database import CURRENT_SEQUENCE, Database
from vmem.backends.sql.entries import SqlEntryTable
from vmem.backends.sql.local import SqlLocalState
from vmem.backends.sql.memories import SqlMemoryTable
from vmem.backends.sql.receipts import SqlReceiptTable, SqlUseCounts
from vmem.backends.sql.revisions import SqlRevisionLog
from vmem.backends.sql.scopes import SqlScopeTable
from vmem.ports.storage import KeywordIndex


class SqlTables:
    """The part of a backend that is the same in every SQL database."""

    def __init__(self, database: Database) -> None:
        self.revisions = SqlRevisionLog(database)
        self.actions = SqlActionLog(database)
        self.scopes = SqlScopeTable(database)
        self.memories = SqlMemoryTable(database)
        self.entries = SqlEntryTable(database)
        self.conflicts = SqlConflictTable(database)
        self._tables = database
        self.receipts = SqlReceiptTable(database)
        self.uses = SqlUseCounts(database)
        self.local = SqlLocalState(database)
        self.snapshot = database.snapshot
        self._query = database.query

    @cached_property
    def keywords(self) -> KeywordIndex:
        """It needs numpy, which browsing does not, and which would hold up the first paint."""
        from vmem.backends.sql.keywords import SqlKeywordIndex

        return SqlKeywordIndex(self._tables)

    def sequence(self) -> int:
        return int(self._query(f"SELECT {CURRENT_SEQUENCE}")[0][0])
