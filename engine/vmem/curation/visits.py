from contextlib import suppress
from datetime import datetime

from vmem.errors import StoreError
from vmem.model.clock import from_millis, now, to_millis
from vmem.ports.storage import VectorBackend

_LAST_VISIT = ("visits", "last")


class Visits:
    """When the person last looked, so that what is new since can be shown."""

    def __init__(self, backend: VectorBackend) -> None:
        self._backend = backend

    def last(self) -> datetime | None:
        millis = self._backend.local.get(*_LAST_VISIT)
        return None if millis is None else from_millis(millis)

    def record(self) -> None:
        """Best effort: browsing must work on a locked or read-only store."""
        with suppress(StoreError), self._backend.transaction(wait=0.2):
            self._backend.local.put(*_LAST_VISIT, to_millis(now()), about=())
