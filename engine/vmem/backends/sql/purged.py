from vmem.backends.sql.database import Database, prefix_range
from vmem.model.revision import DIGEST, REVIVED
from vmem.ports.storage import PURGE_EPOCH
from vmem.text.purged import PurgedTexts


class SqlPurgeIndex:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._cached: tuple[object, PurgedTexts] = ([], PurgedTexts())

    def texts(self) -> PurgedTexts:
        epoch = self._database.query("SELECT value FROM local_state WHERE area = ? AND name = ?", PURGE_EPOCH)
        if (cached := self._cached)[0] != epoch:
            self._cached = cached = epoch, PurgedTexts(self._members(DIGEST) - self._members(REVIVED))
        return cached[1]

    def _members(self, family: str) -> set[str]:
        rows = self._database.query(
            "SELECT link FROM links WHERE link BETWEEN ? AND ?", prefix_range(f"{family}:")
        )
        return {link.partition(":")[2] for (link,) in rows}
