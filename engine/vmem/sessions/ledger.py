"""Records deliveries and keeps their receipts. Without the write lock, a delivery waits in the spool."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from time import time_ns

from msgspec import Struct

from vmem.errors import StoreError
from vmem.model.clock import after, now
from vmem.model.ids import digest
from vmem.model.injection import Receipt
from vmem.ports.storage import VectorBackend
from vmem.sessions.sent import Conversation, Sessions
from vmem.sessions.trails import Trails
from vmem.spool import Spool

KEPT_FOR = timedelta(days=30)
_PAGE = 200


class Receipts(Struct, frozen=True):
    backend: VectorBackend

    def list(
        self, scope_ids: Collection[str] | None = None, offset: int = 0, limit: int = 50
    ) -> list[Receipt]:
        """Newest first. None selects every scope."""
        return self.backend.receipts.page(scope_ids, offset, limit)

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
        return self.backend.receipts.count(scope_ids)

    def add(self, receipt: Receipt) -> None:
        with self.backend.transaction():
            self.backend.receipts.add(receipt)
            used = [
                line.memory_id for line in receipt.sent if line.tier != "withdrawn" and line.kind == "memory"
            ]
            self.backend.uses.add(used, receipt.at.date())
            self.drop_old()

    def drop_old(self) -> None:
        with self.backend.transaction():
            self.backend.receipts.drop_before(now() - KEPT_FOR)
            self.backend.local.drop_expired()


_LOCK_WAIT_SECONDS = 0.05


class _Delivery(Struct, frozen=True):
    key: str | None
    conversation: Conversation
    receipt: Receipt | None


class Ledger:
    """What each session has been sent."""

    def __init__(self, backend: VectorBackend, receipts: Receipts, store_folder: Path) -> None:
        self._backend = backend
        self._receipts = receipts
        self._sessions = Sessions(backend)
        self.trails = Trails(store_folder)
        self._spool = Spool(store_folder, "deliveries", _Delivery, may_use_temporary=True)

    def conversation(self, key: str | None) -> Conversation:
        if key is None:
            return Conversation()
        for name in reversed(self._spool.names(f"*-{digest(key)}")):
            for _, delivery in self._spool.claim(name):
                return delivery.conversation
        return self._sessions.load(key)

    @contextmanager
    def writing(self) -> Iterator[bool]:
        """Hold the write lock if it is free, and say whether it is. Pass that on to `record`."""
        with ExitStack() as held:
            try:
                held.enter_context(self._backend.transaction(_LOCK_WAIT_SECONDS))
            except StoreError:  # It is busy, or read-only under an agent's sandbox.
                taken, locked = [], False
            else:
                taken, locked = self._take_in(), True
            yield locked
        self._spool.acknowledge(*taken)

    def record(
        self, locked: bool, key: str | None, conversation: Conversation, receipt: Receipt | None
    ) -> None:
        delivery = _Delivery(key, conversation, receipt)
        if locked:
            self._store(delivery)
        else:
            self._spool.put(f"{time_ns()}-{digest(key or '')}", delivery)

    def flush(self) -> None:
        """Move the deliveries that wait in the spool into the store."""
        if self._spool.names():
            with self._backend.transaction():
                taken = self._take_in()
            self._spool.acknowledge(*taken)

    def _take_in(self) -> list[str]:
        waiting = dict(self._spool.claim())
        for name, delivery in waiting.items():
            # A file outlives its commit for a moment, and must not be taken in twice.
            if not self._backend.local.get("deliveries", name):
                self._backend.local.put("deliveries", name, True, after(KEPT_FOR), about=())
                self._store(delivery)
        return list(waiting)

    def _store(self, delivery: _Delivery) -> None:
        if delivery.key is not None:
            self._sessions.save(delivery.key, delivery.conversation)
        if delivery.receipt:
            self._receipts.add(delivery.receipt)
