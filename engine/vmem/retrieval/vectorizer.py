"""Gives memories their vectors, under the fingerprint of the model that really answered."""

from __future__ import annotations

import base64
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from vmem.errors import ProviderError, StoreError
from vmem.model.ids import digest, short_id
from vmem.model.memory import Memory
from vmem.model.progress import OnProgress, Progress
from vmem.ports.providers import BadTextError, EmbeddingProvider, Unpinned, Vectors
from vmem.ports.storage import SHARED, VectorBackend
from vmem.text.passages import passages, within_window

_AREA = f"{SHARED}models"
_LAST_SEEN = "last-models"
_PROBE = "Refunds are paid in whole cents. 部署前先运行测试。"
_SAME_MODEL = 0.99
_REMEMBERED = 8


class IdentifiedModel:
    """Knows which model answered. A server can swap it and keep the name, and even the dimension."""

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


if TYPE_CHECKING:
    from vmem.model.bundle import PackedVectors

_BATCH = 256
_BACKGROUND_BATCH = 32


class Vectorizer:
    """Embeds memories. One text that the model refuses holds up no other."""

    def __init__(self, model: IdentifiedModel, backend: VectorBackend) -> None:
        self.refused: dict[str, str] = {}
        """Why the model would not take a content, by its digest. This process does not offer it again."""
        self._model = model
        self._backend = backend

    def lacking(self, memory_ids: Sequence[str]) -> list[Memory]:
        found = self._backend.vectors.missing(self._model.fingerprint, len(memory_ids), memory_ids)
        return [memory for memory in found if memory.content_digest not in self.refused]

    def backlog(
        self, on_progress: OnProgress, should_stop: Callable[[], bool], lock_wait: float | None
    ) -> int:
        """Returns how many it embedded."""
        vectors = self._backend.vectors
        done, total = 0, vectors.count_missing(self._model.fingerprint)
        while done < total:
            found = vectors.missing(self._model.fingerprint, 4 * _BATCH + len(self.refused))
            waiting = [memory for memory in found if memory.content_digest not in self.refused]
            for start in range(0, len(waiting), _BACKGROUND_BATCH):
                if should_stop():
                    return done
                done += self.embed(waiting[start : start + _BACKGROUND_BATCH], lock_wait)
                on_progress(Progress("Embedding", done, max(done, total)))
            if not waiting:
                break
        return done

    def embed(self, memories: Sequence[Memory], lock_wait: float | None = None) -> int:
        pieces = [_pieces(memory) for memory in memories]
        try:
            fingerprint, vectors = self._model.embed_passages([piece for own in pieces for piece in own])
        except BadTextError as error:
            return self._embed_apart(memories, lock_wait, error)
        bounds = pairwise(accumulate(map(len, pieces), initial=0))
        rows = [(memory, vectors[start:end]) for memory, (start, end) in zip(memories, bounds, strict=True)]
        with self._backend.transaction(lock_wait):
            self._backend.vectors.put(fingerprint, rows)
        return len(memories)

    def adopt(self, model: str, offered: Sequence[PackedVectors]) -> None:
        """Keep an export's vectors, if they are this model's and of the texts as they are now."""
        import numpy as np

        fingerprint, probe = self._model.embed_query("ready")
        for start in range(0, len(offered) if fingerprint == model else 0, 8 * _BATCH):
            batch = {packed.record_id: packed for packed in offered[start : start + 8 * _BATCH]}
            rows = [
                (memory, np.frombuffer(packed.data, "<f4").reshape(packed.passages, -1))
                for memory in self.lacking(list(batch))
                if (packed := batch[memory.id]).content_digest == memory.content_digest
                and len(packed.data) == packed.passages * probe.nbytes
            ]
            with self._backend.transaction():
                self._backend.vectors.put(fingerprint, rows)

    def _embed_apart(self, memories: Sequence[Memory], lock_wait: float | None, error: ProviderError) -> int:
        self._model.embed_passages(["ready"])  # If even this fails, no text is to blame.
        if middle := len(memories) // 2:
            return self.embed(memories[:middle], lock_wait) + self.embed(memories[middle:], lock_wait)
        self.refused[memories[0].content_digest] = f"{memories[0].short_id} has no vector. {error}"
        return 0


def _pieces(memory: Memory) -> list[str]:
    if memory.citation:  # A document's passage is a chunk already.
        return within_window(memory.content)
    # Models read a line break as a space, which would run the title into the first sentence.
    return [*passages(f"{memory.title}: {memory.text}" if memory.title else memory.text), *memory.cues]
