"""The Retriever and Reranker ports."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from msgspec import Struct

from vmem.model.query import Evidence, Hit, Selection
from vmem.ports.providers import Vectors
from vmem.ports.storage import VectorBackend


class Query(Struct, frozen=True):
    text: str
    terms: Mapping[str, str]
    """Each search term, with the word that it came from."""
    vector: "Vectors | None"
    """None while the model is unavailable, or if the retriever does not use it."""
    model: str
    selection: Selection


class Found(Struct, frozen=True):
    memory_id: str
    score: float
    evidence: Evidence


class Retriever(Protocol):
    @property
    def uses_vectors(self) -> bool: ...

    def retrieve(self, backend: VectorBackend, query: Query, limit: int) -> list[Found]:
        """A shortlist, best first."""


class Reranker(Protocol):
    @property
    def is_slow(self) -> bool:
        """If so, raw scores are used wherever there is a deadline."""

    def rerank(self, query: str, hits: Sequence[Hit]) -> list[Hit]:
        """The same hits with their final scores, in any order."""
