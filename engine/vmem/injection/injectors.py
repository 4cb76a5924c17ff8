"""Adapters of the Injector port, which choose the notes to offer and the forms that each may take."""

from collections.abc import Sequence
from itertools import accumulate

from vmem.model.query import Hit
from vmem.ports.injection import Offer
from vmem.text.terms import count_tokens


class TieredInjector:
    """Pinned notes, then the best matches in full, then one-line pointers to the next best."""

    def __init__(self, full: int = 4, pointers: int = 4) -> None:
        self._full = int(full)
        self._pointers = int(pointers)

    def offer(self, pinned: Sequence[Hit], relevant: Sequence[Hit], budget: int) -> list[Offer]:
        # Pins get a third of the budget first and the leftovers last, so they cannot crowd out the matches.
        pins = [
            Offer(hit, ("pinned", "pointer") if _size(hit) > budget / 2 else ("pinned",)) for hit in pinned
        ]
        early = sum(total <= budget / 3 for total in accumulate(map(_size, pinned)))
        return [
            *pins[:early],
            *(Offer(hit, ("relevant", "pointer")) for hit in relevant[: self._full]),
            *(Offer(hit, ("pointer",)) for hit in relevant[self._full : self._full + self._pointers]),
            *pins[early:],
        ]


class PlainInjector:
    """The best matches in full, and nothing else."""

    sends_first_block = False

    def __init__(self, full: int = 5) -> None:
        self._full = int(full)

    def offer(self, pinned: Sequence[Hit], relevant: Sequence[Hit], budget: int) -> list[Offer]:
        return [Offer(hit, ("relevant",)) for hit in relevant[: self._full]]


def _size(hit: Hit) -> int:
    return count_tokens(hit.memory.content)
