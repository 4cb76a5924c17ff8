"""The receipts of the last 30 days: what each prompt and action was sent, and why."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from itertools import count

from vmem.model.clock import now
from vmem.model.injection import Receipt
from vmem.ports.storage import VectorBackend

KEPT_FOR = timedelta(days=30)
_PAGE = 200


class Receipts:
    def __init__(self, backend: VectorBackend) -> None:
        self._backend = backend

    def list(
        self, scope_ids: Collection[str] | None = None, offset: int = 0, limit: int = 50
    ) -> list[Receipt]:
        """Newest first. None selects every scope."""
        return self._backend.receipts.page(scope_ids, offset, limit)

    def since(self, moment: datetime, scope_ids: Collection[str] | None) -> Iterator[Receipt]:
        """Yield those from this moment on, newest first."""
        seen: set[str] = set()  # One that arrives meanwhile shifts the pages.
        for offset in count(0, _PAGE):
            page = self.list(scope_ids, offset, _PAGE)
            yield from (receipt for receipt in page if receipt.at >= moment and receipt.id not in seen)
            if len(page) < _PAGE or page[-1].at < moment:
                return
            seen = {receipt.id for receipt in page}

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
