"""Remembers what was worked out from a store's memories, for as long as none of them changes."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from vmem.ports.storage import VectorBackend

Value = TypeVar("Value")

_MOST_ENTRIES = 300
# A server builds new services for each request, so the entries stay with the backend that they share.
_entries: WeakKeyDictionary[VectorBackend, tuple[int, dict[Hashable, Any]]] = WeakKeyDictionary()


def cached(backend: VectorBackend, key: Hashable, work: Callable[[], Value]) -> Value:
    change = backend.memories.last_change()
    known, entries = _entries.get(backend, (None, {}))
    if known != change or len(entries) > _MOST_ENTRIES:
        _, entries = _entries[backend] = change, {}
    if key not in entries:
        entries[key] = work()
    value: Value = entries[key]
    return value
