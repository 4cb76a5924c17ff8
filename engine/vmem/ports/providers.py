from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, TypeAlias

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


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    tokens: int
    """Prompt and reply together: as the provider counts them, else estimated."""


class ChatProvider(Protocol):
    """Building one is cheap; every failure, an empty reply included, is a ProviderError."""

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion: ...
