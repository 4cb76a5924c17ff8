"""Gives a shortlist its final scores, without a model."""

import math
from collections.abc import Sequence
from datetime import timedelta
from statistics import median

from msgspec.structs import replace

from vmem.model.query import Hit
from vmem.text.terms import count_tokens

_TOGETHER = timedelta(minutes=30)
_FROM_A_NEIGHBOUR = 0.12
_SHORT_TOKENS = 60
_SHORTNESS_COST = 0.14


class RawScoreReranker:
    """Scores by cosine + weight × bm25 / (best bm25 + 8). Unlike a rank, it knows a weak best match.

    Two corrections follow, both in proportion to the spread of the scores, so that they suit any model.
    """

    is_slow = False

    def __init__(self, keyword_weight: float = 0.22) -> None:
        self._keyword_weight = float(keyword_weight)

    def rerank(self, query: str, hits: Sequence[Hit]) -> list[Hit]:
        scale = self._keyword_weight / (max((hit.why.bm25 for hit in hits), default=0) + 8)
        # A memory that still lacks its vector competes on its keywords, from the middle of the field.
        usual = median([hit.why.cosine for hit in hits if hit.why.cosine is not None] or [0.0])
        scores = [
            (usual if hit.why.cosine is None else hit.why.cosine) + scale * hit.why.bm25 for hit in hits
        ]
        floor = min(scores, default=0)
        spread = max(scores, default=0) - floor
        leads = {hit.why.place: (hit, score - floor) for hit, score in zip(hits, scores, strict=True)}
        return [
            replace(hit, score=score + _from_neighbours(hit, leads) - spread * _shortness(hit))
            for hit, score in zip(hits, scores, strict=True)
        ]


class IdentityReranker:
    is_slow = False

    def rerank(self, query: str, hits: Sequence[Hit]) -> list[Hit]:
        return list(hits)


def _from_neighbours(hit: Hit, leads: dict[int | None, tuple[Hit, float]]) -> float:
    """Return what a note gains from good matches that were saved along with it, as a file's bullets are."""
    if (place := hit.why.place) is None:
        return 0

    def lead_at(distance: int) -> float:
        other, lead = leads.get(place + distance, (hit, 0))
        together = abs(other.memory.created_at - hit.memory.created_at) <= _TOGETHER
        return lead if together and other.memory.scope_id == hit.memory.scope_id else 0

    return _FROM_A_NEIGHBOUR * sum(max(lead_at(-distance), lead_at(distance)) for distance in (1, 2))


def _shortness(hit: Hit) -> float:
    """Return the share that a text loses for being short, since such a text is fairly close to everything."""
    tokens = count_tokens(hit.memory.content[: 4 * _SHORT_TOKENS])
    return _SHORTNESS_COST * math.log(_SHORT_TOKENS / min(max(tokens, 4), _SHORT_TOKENS))
