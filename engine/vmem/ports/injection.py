"""The Injector port, which chooses among a prompt's matches."""

from collections.abc import Sequence
from typing import Literal, Protocol

from msgspec import Struct

from vmem.model.query import Hit


class Offer(Struct, frozen=True):
    """A memory to send if the budget allows, in the first of its forms that fits."""

    hit: Hit
    tiers: tuple[Literal["pinned", "relevant", "pointer"], ...]


class Injector(Protocol):
    def offer(self, pinned: Sequence[Hit], relevant: Sequence[Hit], budget: int) -> list[Offer]:
        """What to send, most wanted first. `relevant` has passed the gate and is best first.

        The engine then keeps to the budget, skips what the session already has, and writes the block.
        """
