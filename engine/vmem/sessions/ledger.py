"""Records deliveries without ever waiting for the write lock. While it is held, they wait in files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from time import time_ns

import msgspec
from msgspec import Struct

from vmem.errors import StoreBusyError, StoreError
from vmem.files import write_private
from vmem.model.clock import after
from vmem.model.ids import digest
from vmem.model.injection import Receipt
from vmem.ports.storage import VectorBackend
from vmem.sessions.receipts import KEPT_FOR, Receipts
from vmem.sessions.sent import Conversation, Sessions

_LOCK_WAIT_SECONDS = 0.05


class _Delivery(Struct, frozen=True):
    key: str | None
    conversation: Conversation
    receipt: Receipt | None


class Ledger:
    def __init__(self, backend: VectorBackend, receipts: Receipts, folder: Path) -> None:
        self._backend = backend
        self._receipts = receipts
        self._sessions = Sessions(backend)
        self._folder = folder

    def conversation(self, key: str | None) -> Conversation:
        if key is None:
            return Conversation()
        for path in reversed(self._waiting(f"*-{digest(key)}.json")):
            if delivery := _read(path):
                return delivery.conversation
        return self._sessions.load(key)

    @contextmanager
    def writing(self) -> Iterator[bool]:
        """Hold the write lock if it is free, and say whether it is. Pass that on to `record`."""
        with ExitStack() as held:
            try:
                held.enter_context(self._backend.transaction(_LOCK_WAIT_SECONDS))
            except StoreBusyError:
                flushed, locked = [], False
            else:
                flushed, locked = self._take_in(), True
            yield locked
        for path in flushed:
            path.unlink(missing_ok=True)

    def record(
        self, locked: bool, key: str | None, conversation: Conversation, receipt: Receipt | None
    ) -> None:
        delivery = _Delivery(key, conversation, receipt)
        if locked:
            self._store(delivery)
            return
        try:
            write_private(
                self._folder / f"{time_ns()}-{digest(key or '')}.json", msgspec.json.encode(delivery)
            )
        except OSError as error:
            raise StoreError(
                "Cannot write in {folder}: {reason}.", folder=self._folder, reason=error.strerror
            ) from error

    def flush(self) -> None:
        """Move the deliveries that wait in files into the store."""
        if self._waiting("*.json"):
            with self._backend.transaction(), self.writing():
                pass

    def _take_in(self) -> list[Path]:
        paths = self._waiting("*.json")
        for path in paths:
            # A file outlives its commit for a moment, and must not be taken in twice.
            if not self._backend.local.get("deliveries", path.stem) and (delivery := _read(path)):
                self._backend.local.put("deliveries", path.stem, True, after(KEPT_FOR), about=())
                self._store(delivery)
        return paths

    def _store(self, delivery: _Delivery) -> None:
        if delivery.key is not None:
            self._sessions.save(delivery.key, delivery.conversation)
        if delivery.receipt:
            self._receipts.add(delivery.receipt)

    def _waiting(self, pattern: str) -> list[Path]:
        return sorted(self._folder.glob(pattern)) if self._folder.is_dir() else []


def _read(path: Path) -> _Delivery | None:
    with suppress(OSError, msgspec.DecodeError):  # Another process has taken it in, or a crash cut it short.
        return msgspec.json.decode(path.read_bytes(), type=_Delivery)
    return None
