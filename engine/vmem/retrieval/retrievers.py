"""Makes a search's shortlist by meaning, by keywords or by both."""

from collections import defaultdict
from collections.abc import Mapping

from vmem.model.query import Evidence, KeywordMatch
from vmem.ports.retrieval import Found, Query
from vmem.ports.storage import VectorBackend


class HybridRetriever:
    """Meaning and keywords side by side, fused by reciprocal rank."""

    uses_vectors = True

    def __init__(self, k: int = 60) -> None:
        if not isinstance(k, int) or k < 1:
            raise ValueError("k must be a positive whole number")
        self._k = k

    def retrieve(self, backend: VectorBackend, query: Query, limit: int) -> list[Found]:
        nearest = _nearest(backend, query, limit)
        matches = backend.keywords.search(query.terms, query.selection, limit, also=nearest)
        rankings = _ranks(nearest, limit), _ranks(matches, limit)
        fused: dict[str, float] = defaultdict(float)
        for ranking in rankings:
            for memory_id, rank in ranking.items():
                fused[memory_id] += 1 / (self._k + rank)
        shortlist = sorted(fused, key=lambda memory_id: -fused[memory_id])[:limit]
        # The reranker and the gate need both raw scores, whichever search found the memory.
        cosines = dict(nearest)
        if query.vector is not None:
            cosines |= backend.vectors.cosines(query.model, query.vector, set(shortlist) - nearest.keys())
        return [
            Found(
                id_,
                fused[id_],
                _evidence(query, cosines.get(id_), matches.get(id_), *(r.get(id_) for r in rankings)),
            )
            for id_ in shortlist
        ]


class KeywordRetriever:
    uses_vectors = False

    def retrieve(self, backend: VectorBackend, query: Query, limit: int) -> list[Found]:
        matches = backend.keywords.search(query.terms, query.selection, limit)
        return [
            Found(memory_id, match.bm25, _evidence(query, None, match, None, rank))
            for rank, (memory_id, match) in enumerate(matches.items(), 1)
        ]


class VectorRetriever:
    """Meaning alone, or keywords while the model is unavailable."""

    uses_vectors = True

    def retrieve(self, backend: VectorBackend, query: Query, limit: int) -> list[Found]:
        if query.vector is None:
            return KeywordRetriever().retrieve(backend, query, limit)
        return [
            Found(memory_id, cosine, Evidence(cosine, rank))
            for rank, (memory_id, cosine) in enumerate(_nearest(backend, query, limit).items(), 1)
        ]


def _nearest(backend: VectorBackend, query: Query, limit: int) -> dict[str, float]:
    if query.vector is None:
        return {}
    return backend.vectors.search(query.model, query.vector, query.selection, limit)


def _ranks(ordered: Mapping[str, object], limit: int) -> dict[str, int]:
    return dict(zip(ordered, range(1, limit + 1), strict=False))


def _evidence(
    query: Query,
    cosine: float | None,
    match: KeywordMatch | None,
    meaning_rank: int | None,
    keyword_rank: int | None,
) -> Evidence:
    if match is None:
        return Evidence(cosine, meaning_rank)
    words = list(dict.fromkeys(query.terms[term] for term in match.terms))
    # 部署 says it all; its single characters add nothing for a reader.
    longer = "".join(word for word in words if len(word) > 1)
    shown = tuple(word for word in words if len(word) > 1 or word.isascii() or word not in longer)
    return Evidence(cosine, meaning_rank, match.bm25, keyword_rank, shown, match.coverage)
