"""Gives a shortlist its final scores, without a model."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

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
