"""Identifies the model that answered. A server can swap it and keep the name, and even the dimension."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from contextlib import suppress

from vmem.errors import StoreError
from vmem.model.ids import digest, short_id
from vmem.ports.providers import EmbeddingProvider, Unpinned, Vectors
from vmem.ports.storage import SHARED, VectorBackend

_AREA = f"{SHARED}models"
_LAST_SEEN = "last-models"
_PROBE = "Refunds are paid in whole cents. 部署前先运行测试。"
_SAME_MODEL = 0.99
_REMEMBERED = 8


class IdentifiedModel:
    def __init__(self, provider: EmbeddingProvider, backend: VectorBackend) -> None:
        self.provider = provider
        self._backend = backend
        self._seen: tuple[str, Vectors] | None = None
        self._unpinned = provider if isinstance(provider, Unpinned) else None

    @property
    def fingerprint(self) -> str:
        """Return the fingerprint of the model that answered last."""
        name = self.provider.fingerprint
        if self._unpinned is None:
            return name
        return self._seen[0] if self._seen else self._backend.local.get(_LAST_SEEN, name) or name

    def embed_query(self, text: str) -> tuple[str, Vectors]:
        if self._unpinned is None:
            return self.fingerprint, self.provider.embed_query(text)
        vectors = self._unpinned.embed_together([text], [_PROBE])
        return self._identified(vectors[-1]), vectors[0]

    def embed_passages(self, texts: Sequence[str]) -> tuple[str, Vectors]:
        if self._unpinned is None:
            return self.fingerprint, self.provider.embed_passages(texts)
        vectors = self._unpinned.embed_together([], [*texts, _PROBE])
        return self._identified(vectors[-1]), vectors[:-1]

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        if self._unpinned is None:
            import numpy as np

            return np.stack([self.provider.embed_query(text) for text in texts])
        return self._unpinned.embed_together(texts, [])

    def _identified(self, probe: Vectors) -> str:
        if (seen := self._seen) and _alike(seen[1], probe):
            return seen[0]
        name, local = self.provider.fingerprint, self._backend.local
        known: dict[str, str] = local.get(_AREA, name) or {}
        # Signs survive the small differences between machines, so they mostly agree on the name too.
        fresh = f"{name}#{len(probe)}-{short_id(digest(str((probe[:24] > 0).tolist())))}"
        while fresh in known:
            fresh += "+"
        fingerprint = next((id_ for id_, packed in known.items() if _alike(unpacked(packed), probe)), fresh)
        if fingerprint != local.get(_LAST_SEEN, name) or fingerprint not in known:
            with suppress(StoreError), self._backend.transaction(wait=1):
                latest = list(known.items())[-_REMEMBERED:]
                local.put(
                    _AREA,
                    name,
                    {**dict(latest), fingerprint: known.get(fingerprint) or packed(probe)},
                    about=(),
                )
                local.put(_LAST_SEEN, name, fingerprint, about=())
        self._seen = fingerprint, probe
        return fingerprint


def packed(vectors: Vectors) -> str:
    return base64.b64encode(vectors.astype("<f2").tobytes()).decode()


def unpacked(text: str) -> Vectors:
    import numpy as np  # Not at the top, where it would hold up the first paint.

    return np.frombuffer(base64.b64decode(text), "<f2").astype(np.float32)


def _alike(one: Vectors, other: Vectors) -> bool:
    return len(one) == len(other) and float(one @ other) >= _SAME_MODEL
