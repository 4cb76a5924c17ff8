"""Reports of how far a long job is."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct


class Progress(Struct, frozen=True):
    """How far a long job is. `total` is None while it is unknown."""

    label: str
    done: int = 0
    total: int | None = None
    unit: Literal["bytes", "items"] = "items"


OnProgress = Callable[[Progress], None]


def ignore_progress(_progress: Progress) -> None:
    """The listener for callers that show nothing."""
