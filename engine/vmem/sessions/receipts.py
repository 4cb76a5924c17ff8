from collections.abc import Collection
from datetime import timedelta

from vmem.model.clock import now
from vmem.model.injection import Receipt
from vmem.ports.storage import VectorBackend

KEPT_FOR = timedelta(days=30)


class Receipts:
    def __init__(self, backend: VectorBackend) -> None:
        self._backend = backend

    def list(
        self, scope_ids: Collection[str] | None = None, offset: int = 0, limit: int = 50
    ) -> list[Receipt]:
        """Newest first. None selects every scope."""
        return self._backend.receipts.page(scope_ids, offset, limit)

    def count(self, scope_ids: Collection[str] | None = None) -> int:
        return self._backend.receipts.count(scope_ids)

    def add(self, receipt: Receipt) -> None:
        with self._backend.transaction():
            self._backend.receipts.add(receipt)
            used = [
                line.memory_id for line in receipt.sent if line.tier != "withdrawn" and line.kind == "memory"
            ]
            self._backend.uses.add(used, receipt.at.date())
            self.drop_old()

    def drop_old(self) -> None:
        with self._backend.transaction():
            self._backend.receipts.drop_before(now() - KEPT_FOR)
            self._backend.local.drop_expired()
