from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from vmem.model.query import Hit


class RawScoreReranker:
    """cosine + weight × bm25 / (best bm25 + 8). Unlike a rank, it knows a weak best match."""

    is_slow = False

    def __init__(self, keyword_weight: float = 0.25) -> None:
        self._keyword_weight = float(keyword_weight)

    def rerank(self, query: str, hits: Sequence[Hit]) -> list[Hit]:
        scale = self._keyword_weight / (max((hit.why.bm25 for hit in hits), default=0) + 8)
        # A memory that still lacks its vector competes on its keywords, from the middle of the field.
        usual = median([hit.why.cosine for hit in hits if hit.why.cosine is not None] or [0.0])
        return [
            replace(hit, score=(usual if hit.why.cosine is None else hit.why.cosine) + scale * hit.why.bm25)
            for hit in hits
        ]


class IdentityReranker:
    is_slow = False

    def rerank(self, query: str, hits: Sequence[Hit]) -> list[Hit]:
        return list(hits)
