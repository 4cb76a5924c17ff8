from collections.abc import Iterable, Sequence
from dataclasses import replace

from vmem.model.query import Hit

_STEP = 1e-4
"""Keeps the new order between hits whose scores tie."""


def reordered(ranked: Sequence[Hit], first: Iterable[int]) -> list[Hit]:
    """The hits at these places come first. The scores stay put, so decay and demotion work as usual."""
    order = dict.fromkeys([*first, *range(len(ranked))])
    return [
        replace(ranked[place], score=ranked[rank].score + _STEP * (len(ranked) - rank))
        for rank, place in enumerate(order)
    ]
