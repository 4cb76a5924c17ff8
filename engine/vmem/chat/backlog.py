"""Hands the chat model notes in batches, so that each text is paid for once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from vmem.chat.replies import json_items, unusable
from vmem.model.ids import digest, short_id
from vmem.model.memory import Memory
from vmem.model.query import Selection
from vmem.ports.storage import VectorBackend, twin_ids

Item = TypeVar("Item")

_AT_ONCE = 1000


class Backlog:
    """The notes whose present words one background job has not dealt with."""

    def __init__(self, backend: VectorBackend, area: str) -> None:
        self._backend = backend
        self._area = area

    def waiting(self, scope_id: str) -> list[Memory]:
        """Return some of a scope's, the latest changed first."""
        done = self._backend.local.all(self._area)
        ids = self._backend.memories.ids(Selection((scope_id,)), "updated")
        # An edit moves a note to the front, so further back only the unseen ones need reading.
        unsure = [*ids[:_AT_ONCE], *(id_ for id_ in ids[_AT_ONCE:] if id_ not in done)][: 2 * _AT_ONCE]
        marks = set(done.values())

        def is_done(memory: Memory) -> bool:
            if (mark := _mark(memory)) not in marks or done.get(memory.id) == mark:
                return mark in marks
            return mark in map(done.get, twin_ids(self._backend, memory))

        return [memory for memory in self._backend.memories.get(unsure).values() if not is_done(memory)]

    def mark_done(self, memories: Iterable[Memory]) -> None:
        with self._backend.transaction():
            for memory in memories:
                self._backend.local.put(self._area, memory.id, _mark(memory), about=[memory.id])


def batches(
    items: Sequence[Item], tokens: Callable[[Item], int], room: int, most: int
) -> Iterator[list[Item]]:
    batch: list[Item] = []
    left = room
    for item in items:
        if batch and (tokens(item) > left or len(batch) == most):
            yield batch
            batch, left = [], room
        batch.append(item)
        left -= tokens(item)
    if batch:
        yield batch


def numbered_answers(reply: str) -> dict[int, dict[str, Any]]:
    """Read a JSON array of objects that each have the number `n` of what they answer."""
    rows = json_items(reply)
    found = {row["n"]: row for row in rows if isinstance(row, dict) and type(row.get("n")) is int}
    if not found:
        raise unusable(reply)
    return found


def _mark(memory: Memory) -> str:
    return short_id(digest(memory.content))
