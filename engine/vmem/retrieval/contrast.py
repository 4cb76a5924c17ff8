from contextlib import suppress
from heapq import nlargest
from statistics import fmean

from vmem.errors import StoreError
from vmem.model.ids import digest
from vmem.ports.providers import Vectors
from vmem.ports.storage import SHARED, VectorBackend
from vmem.retrieval.everyday import EVERYDAY_PROMPTS
from vmem.retrieval.identity import IdentifiedModel, packed, unpacked

_AREA = f"{SHARED}everyday-vectors"
_NEAREST = 3


class Contrast:
    """How much a prompt resembles the everyday ones. Their vectors are kept, to spare each new process."""

    def __init__(self, backend: VectorBackend) -> None:
        self._backend = backend
        self._vectors: dict[str, Vectors] = {}

    def closeness(self, model: IdentifiedModel, fingerprint: str, prompt: Vectors) -> float:
        if fingerprint not in self._vectors:
            self._vectors[fingerprint] = self._load(model, fingerprint)
        return fmean(nlargest(_NEAREST, (self._vectors[fingerprint] @ prompt).tolist()))

    def _load(self, model: IdentifiedModel, fingerprint: str) -> Vectors:
        key = digest(fingerprint, *EVERYDAY_PROMPTS)
        if (stored := self._backend.local.get(_AREA, key)) is None:
            stored = packed(model.embed_passages(EVERYDAY_PROMPTS)[1])
            with suppress(StoreError), self._backend.transaction(wait=0.1):
                self._backend.local.put(_AREA, key, stored)
        return unpacked(stored).reshape(len(EVERYDAY_PROMPTS), -1)
