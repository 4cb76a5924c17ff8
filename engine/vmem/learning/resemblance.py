"""Says whether a text is the same as others, or an echo of one."""

from collections.abc import Sequence

from msgspec import Struct

from vmem.model.memory import Memory
from vmem.model.query import Selection
from vmem.retrieval.embeddings import Embeddings
from vmem.retrieval.searcher import Searcher
from vmem.text.cleaning import dedupe_key
from vmem.text.comparison import compare
from vmem.text.overlap import overlap, terms_of

_COMPARED = 5
_MIN_OVERLAP = 0.25
_ECHO_OVERLAP = 0.6
_ECHO_COSINE = 0.8


class Likeness(Struct, frozen=True):
    place: int
    overlap: float
    """The share of the shorter text's terms that both have."""
    cosine: float | None
    verdict: str | None

    @property
    def same(self) -> bool:
        return self.verdict == "same"

    @property
    def echoes(self) -> bool:
        """Whether it may be a paraphrase, which need not be a faithful one."""
        return self.same or self.overlap >= _ECHO_OVERLAP or (self.cosine or 0) >= _ECHO_COSINE


class Resemblance(Struct, frozen=True):
    """Compares a text with others that have no stored vectors."""

    embeddings: Embeddings
    searcher: Searcher

    def among(self, text: str, others: Sequence[str], *, min_overlap: float = _MIN_OVERLAP) -> list[Likeness]:
        """Judge the few that share most words with it. Only those are embedded."""
        overlaps = [overlap(terms_of(text), terms_of(other)) for other in others]
        places = sorted(
            (p for p, share in enumerate(overlaps) if share >= min_overlap), key=lambda p: -overlaps[p]
        )
        places = places[: _COMPARED if min_overlap else 20 * _COMPARED]
        cosines = self.embeddings.similarities(text, [others[place] for place in places])
        return [
            Likeness(place, overlaps[place], cosine, _verdict(text, others[place], cosine))
            for place, cosine in zip(places, cosines, strict=True)
        ]

    def same_memories(self, text: str, selection: Selection, limit: int = _COMPARED) -> list[Memory]:
        return [
            hit.memory
            for hit in self.searcher.nearest(text, selection, limit)
            if _verdict(text, hit.memory.text, self.embeddings.default_scale()(hit.why.cosine)) == "same"
        ]


def _verdict(text: str, other: str, cosine: float | None) -> str | None:
    if dedupe_key(text) == dedupe_key(other):
        return "same"
    verdict = compare(text, other, cosine)
    return verdict.kind if verdict else None
