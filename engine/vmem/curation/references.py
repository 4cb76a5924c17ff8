"""Finds what a block can point to besides memories."""

from collections.abc import Callable, Sequence

from vmem.model.session import Reference
from vmem.validation.lookup import one_by_prefix

Finder = Callable[[str], Sequence[Reference]]
"""The references of one kind whose ids start with a prefix."""


class References:
    """Summaries, snapshots and documents' sections, by id."""

    def __init__(self, finders: Sequence[Finder]) -> None:
        self._finders = finders

    def find(self, prefix: str) -> list[Reference]:
        return [reference for finder in self._finders for reference in finder(prefix)]

    def get(self, reference_id: str) -> Reference:
        return one_by_prefix(reference_id, self.find, "memory", "vmem list")
