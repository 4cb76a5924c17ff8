"""The ports of embedding models and chat models."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias, runtime_checkable

from msgspec import Struct

from vmem.errors import ProviderError
from vmem.model.progress import OnProgress

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"


class EmbeddingProvider(Protocol):
    """Turns text into unit vectors. Building one is cheap; every failure is a ProviderError."""

    @property
    def fingerprint(self) -> str:
        """Names the model. Vectors with different fingerprints are never compared."""

    def is_installed(self) -> bool:
        """Whether embedding can start without a download."""

    def install(self, on_progress: OnProgress) -> None:
        """Fetch what the model needs. Does nothing once it is installed."""

    def embed_query(self, text: str) -> Vectors:
        """One vector."""

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        """One row for each text, in order."""


@runtime_checkable
class Unpinned(Protocol):
    """An EmbeddingProvider whose model can change while its name stays, as behind a server.

    Its `fingerprint` is only a name. vmem tells the models apart by probes that go along with each call.
    """

    def embed_together(self, queries: Sequence[str], passages: Sequence[str]) -> Vectors:
        """One row for each query, then one for each passage."""


class BadTextError(ProviderError):
    """The fault may lie with one of the texts, so the others are worth sending without it."""


class Completion(Struct, frozen=True):
    text: str
    tokens: int
    """Prompt and reply together: as the provider counts them, else estimated."""


class ChatProvider(Protocol):
    """Building one is cheap; every failure, an empty reply included, is a ProviderError."""

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion: ...
