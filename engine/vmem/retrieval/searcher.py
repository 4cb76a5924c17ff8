"""Searches memories and documents: retrieves a shortlist, gates it and reranks it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from vmem.errors import InvalidInputError, StoreError
from vmem.model.clock import now
from vmem.model.query import Corpus, Hit, Selection
from vmem.ports.retrieval import Query, Reranker, Retriever
from vmem.ports.storage import VectorBackend
from vmem.retrieval.contradictions import Contradictions
from vmem.retrieval.embeddings import Embeddings
from vmem.retrieval.gate import RelevanceGate, gate_features, strength
from vmem.retrieval.rerankers import Decay, RawScoreReranker
from vmem.text.cleaning import clean
from vmem.text.secrets import redact
from vmem.text.terms import query_terms
from vmem.validation import checked_selection

_PLACES_PER_PASSAGE = 3


def best_of_both(hits: Sequence[Hit], limit: int) -> list[Hit]:
    """The best `limit`. Passages take a third of the places at most from memories that pass the gate."""
    passages = [hit for hit in hits if hit.memory.citation]
    if not passages:
        return list(hits[:limit])
    relevant = sum(1 for hit in hits if hit.strength and not hit.memory.citation)
    room = max(limit // _PLACES_PER_PASSAGE, limit - relevant)
    memories = [hit for hit in hits if not hit.memory.citation]
    return sorted([*memories, *passages[:room]], key=lambda hit: -round(hit.score, 6))[:limit]


MAX_QUERY_LENGTH = 2_000_000
MAX_RESULTS = 10_000
_SEARCHED_AT_EACH_END = 2000
_DEMOTION = 0.15
_UNFINISHED_WORD = re.compile(r"[^\W_]{2,40}$")


class Ranking(Struct, frozen=True):
    hits: list[Hit]
    """The whole shortlist, best first, before decay. Memories come first, then any passages."""
    keyword_only: bool
    """Meaning should have been searched too, but the model was unavailable."""
    fits: Mapping[str, float]
    """The gate's score for each."""


class Searcher:
    def __init__(
        self,
        backend: VectorBackend,
        embeddings: Embeddings,
        retriever: Retriever,
        reranker: Reranker,
        gate: RelevanceGate,
        decay: Decay,
        shortlist: int,
        *,
        with_contradictions: bool,
    ) -> None:
        self.decay = decay
        self._backend = backend
        self._embeddings = embeddings
        self._retriever = retriever
        self._reranker = reranker
        self._gate = gate
        self._shortlist = shortlist
        self._with_contradictions = with_contradictions

    def recall(
        self, query: str, selection: Selection, limit: int, *, timeout: float | None = None
    ) -> list[Hit]:
        """The nearest memories, however far. Each hit's `strength` says whether it passes the gate."""
        if not 1 <= limit <= MAX_RESULTS:
            raise InvalidInputError(
                "The limit must be from 1 to {limit:,}, not {given}.", limit=MAX_RESULTS, given=limit
            )
        ranking = self.rank(safe_query(query), selection, size=limit, may_download=True, timeout=timeout)
        hits = self.decay.order(best_of_both(ranking.hits, limit))
        contradictions = Contradictions(self._backend, [hit.memory.id for hit in hits], selection.scope_ids)
        return (
            contradictions.together(hits)
            if self._with_contradictions
            else [contradictions.mark(hit) for hit in hits]
        )

    def nearest(self, text: str, selection: Selection, limit: int) -> list[Hit]:
        """For vmem's own comparisons, which must neither download a model nor spend on one."""
        return self.rank(safe_query(text), selection, quick=True).hits[:limit]

    def as_you_type(self, typed: str, selection: Selection, *, limit: int = 500) -> list[Hit]:
        """Only what shares a word with the query or passes the gate. The last word may be unfinished."""
        text = safe_query(typed)
        # A model that is still loading is not waited for. One that is merely busy is.
        timeout = 1.5 if self._embeddings.has_answered else 0.25
        word = _UNFINISHED_WORD.search(typed[-40:].casefold())
        completions = self._completions(word[0], selection) if word else []
        hits = self.rank(text, selection, size=limit, timeout=timeout, more_terms=completions).hits
        return self.decay.order(hit for hit in hits if hit.strength or _shares_a_word(hit, text))

    def rank(
        self,
        text: str,
        selection: Selection,
        *,
        size: int = 0,
        may_download: bool = False,
        timeout: float | None = None,
        more_terms: list[str] | None = None,
        quick: bool = False,
    ) -> Ranking:
        """Search for text that `safe_query` has prepared."""
        selection = checked_selection(selection)
        # Each is searched and gated by itself, so that a large manual changes nothing for the memories.
        corpora: tuple[Corpus, ...] = (
            ("memories", "passages") if selection.corpus == "both" else (selection.corpus,)
        )
        sizes = {corpus: self._backend.keywords.population(selection.scope_ids, corpus) for corpus in corpora}
        if not text or not any(sizes.values()):
            return Ranking([], False, {})
        model = self._embeddings.model if self._retriever.uses_vectors else ""
        embedded = (
            self._embeddings.embed_query(text, may_download=may_download, timeout=timeout) if model else None
        )
        vector = embedded.vector if embedded else None
        model = embedded.model if embedded else model
        terms = {term: term for term in more_terms or ()} | query_terms(text)
        hurried = (quick or timeout is not None) and self._reranker.is_slow
        reranker = RawScoreReranker() if hurried else self._reranker
        hits: list[Hit] = []
        fits: dict[str, float] = {}
        for corpus, population in sizes.items():
            if population:
                query = Query(text, terms, vector, model, replace(selection, corpus=corpus))
                found, scores = self._ranked(query, size, population, reranker)
                hits, fits = hits + found, fits | scores
        return Ranking(hits, bool(model) and vector is None, fits)

    def _ranked(
        self, query: Query, size: int, population: int, reranker: Reranker
    ) -> tuple[list[Hit], dict[str, float]]:
        text, calibration = query.text, self._embeddings.calibration(query.model)
        with self._backend.snapshot():
            found = self._retriever.retrieve(self._backend, query, max(size, self._shortlist))
            memories = self._backend.memories.get([item.memory_id for item in found])
        found = [item for item in found if item.memory_id in memories]
        matches = [(memories[f.memory_id].content, f.evidence) for f in found]
        scores = self._gate.scores(gate_features(matches, text, calibration, population), text, calibration)
        fits = {item.memory_id: score for item, score in zip(found, scores, strict=True)}
        hits = [Hit(memories[f.memory_id], f.score, f.evidence, strength(fits[f.memory_id])) for f in found]
        hits = [_demoted(hit) if hit.memory.demoted else hit for hit in reranker.rerank(text, hits)]
        hits.sort(key=lambda hit: (-round(hit.score, 6), -hit.memory.importance))
        return hits, fits

    def _completions(self, start: str, selection: Selection) -> list[str]:
        """The terms of words that begin like this. "migratio" is already past its stem, "migrat"."""
        longer = self._backend.keywords.completions(start, selection, 40)
        if longer or not start.isascii():
            return longer
        return [start[:length] for length in range(max(len(start) - 4, 4), len(start))]

    def count_use(self, memory_ids: list[str]) -> None:
        """Note that an agent was given these. A read must not wait on, or fail for, a tally."""
        if memory_ids:
            with suppress(StoreError), self._backend.transaction(wait=0.2):
                self._backend.uses.add(memory_ids, now().date())


def safe_query(text: str) -> str:
    """Redacted, and cut to its two ends if long: people put the request before or after what they paste."""
    if len(text) > MAX_QUERY_LENGTH:
        raise InvalidInputError(
            "A query can be at most {limit:,} characters, not {given:,}.",
            limit=MAX_QUERY_LENGTH,
            given=len(text),
        )
    text = redact(clean(text)).strip()
    if len(text) <= 2 * _SEARCHED_AT_EACH_END:
        return text
    return f"{text[:_SEARCHED_AT_EACH_END]}\n…\n{text[-_SEARCHED_AT_EACH_END:]}"


def _shares_a_word(hit: Hit, query: str) -> bool:
    # One Chinese character in common is a coincidence, unless it is all that was typed.
    return any(len(word) > 1 or word.isascii() or word in query.split() for word in hit.why.words)


def _demoted(hit: Hit) -> Hit:
    return replace(hit, score=hit.score - _DEMOTION * abs(hit.score))
