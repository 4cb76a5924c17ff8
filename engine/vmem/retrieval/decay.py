"""Favours recent memories among a search's results, if the settings ask for it."""

from collections.abc import Iterable
from datetime import timedelta
from typing import TypeVar

from msgspec.structs import replace

from vmem.config.settings import DecayMode
from vmem.model.clock import now
from vmem.model.query import Hit

AnyHit = TypeVar("AnyHit", bound=Hit)


class Decay:
    """Reorders hits that have already been chosen, so that age can never hide a memory."""

    def __init__(self, mode: DecayMode, half_life_days: float) -> None:
        self._mode = mode
        self._half_life_days = half_life_days

    def order(self, hits: Iterable[AnyHit]) -> list[AnyHit]:
        if self._mode == "none":
            return list(hits)
        return sorted((replace(hit, score=self._score(hit)) for hit in hits), key=lambda hit: -hit.score)

    def _score(self, hit: Hit) -> float:
        age_days = max((now() - hit.memory.updated_at) / timedelta(days=1), 0)
        freshness: float = 2 ** (-age_days / self._half_life_days)
        return hit.score * freshness if self._mode == "exponential" else 0.7 * hit.score + 0.3 * freshness
