"""The Chunker port, which cuts a document's section into passages."""

from collections.abc import Sequence
from typing import Protocol


class Chunker(Protocol):
    def spans(self, text: str) -> Sequence[tuple[int, int]]:
        """Return where each chunk of one section starts and ends, in order. They may overlap."""
