"""Gives a shortlist its final order without a model: by raw scores, and then by age."""

import math
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import TypeVar

from msgspec.structs import replace

from vmem.config.settings import DecayMode
from vmem.model.clock import now
from vmem.model.query import Hit
from vmem.text.terms import count_tokens

_SHORT_TOKENS = 60
_SHORTNESS_COST = 0.14


class RawScoreReranker:
    """Scores by cosine + weight × bm25 / (best bm25 + 8). Unlike a rank, it knows a weak best match.

    A short text then loses in proportion to the spread of the scores, which suits any model.
    """

    is_slow = False

    def __init__(self, keyword_weight: float = 0.22) -> None:
        self._keyword_weight = float(keyword_weight)

    def rerank(self, query: str, hits: Sequence[Hit]) -> list[Hit]:
        scale = self._keyword_weight / (max((hit.why.bm25 for hit in hits), default=0) + 8)
        # A memory that still lacks its vector competes on its keywords, from the middle of the field.
        cosines = sorted(hit.why.cosine for hit in hits if hit.why.cosine is not None) or [0.0]
        usual = cosines[len(cosines) // 2]
        scores = [
            (usual if hit.why.cosine is None else hit.why.cosine) + scale * hit.why.bm25 for hit in hits
        ]
        spread = max(scores, default=0) - min(scores, default=0)
        return [
            replace(hit, score=score - spread * _shortness(hit))
            for hit, score in zip(hits, scores, strict=True)
        ]


class IdentityReranker:
    is_slow = False

    def rerank(self, query: str, hits: Sequence[Hit]) -> list[Hit]:
        return list(hits)


def _shortness(hit: Hit) -> float:
    """Return the share that a text loses for being short, since such a text is fairly close to everything."""
    tokens = count_tokens(hit.memory.content[: 4 * _SHORT_TOKENS])
    return _SHORTNESS_COST * math.log(_SHORT_TOKENS / min(max(tokens, 4), _SHORT_TOKENS))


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
