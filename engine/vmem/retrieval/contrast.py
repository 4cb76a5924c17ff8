import base64
from contextlib import suppress

import numpy as np

from vmem.errors import StoreError
from vmem.model.ids import digest
from vmem.ports.providers import EmbeddingProvider, Vectors
from vmem.ports.storage import VectorBackend
from vmem.retrieval.everyday import EVERYDAY_PROMPTS

_AREA = "everyday-vectors"
_NEAREST = 3


class Contrast:
    """How much a prompt resembles the everyday ones. Their vectors are kept, to spare each new process."""

    def __init__(self, provider: EmbeddingProvider, backend: VectorBackend) -> None:
        self._provider = provider
        self._backend = backend
        self._vectors: Vectors | None = None

    def closeness(self, prompt: Vectors) -> float:
        if self._vectors is None:
            self._vectors = self._load()
        return float(np.sort(self._vectors @ prompt)[-_NEAREST:].mean())

    def _load(self) -> Vectors:
        key = digest(self._provider.fingerprint, *EVERYDAY_PROMPTS)
        packed = self._backend.local.get(_AREA, key)
        if packed is None:
            vectors = self._provider.embed_passages(EVERYDAY_PROMPTS)
            packed = base64.b64encode(vectors.astype("<f2").tobytes()).decode()
            with suppress(StoreError), self._backend.transaction(wait=0.1):
                self._backend.local.put(_AREA, key, packed)
        return (
            np.frombuffer(base64.b64decode(packed), "<f2")
            .reshape(len(EVERYDAY_PROMPTS), -1)
            .astype(np.float32)
        )
