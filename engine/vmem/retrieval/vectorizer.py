"""Giving memories their vectors. One text that the model refuses holds up no other."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from vmem.errors import ProviderError
from vmem.model.memory import Memory
from vmem.model.progress import OnProgress, Progress
from vmem.ports.providers import BadTextError
from vmem.ports.storage import VectorBackend
from vmem.retrieval.identity import IdentifiedModel
from vmem.text.passages import passages, within_window

if TYPE_CHECKING:
    from vmem.model.bundle import PackedVectors

_BATCH = 256
_BACKGROUND_BATCH = 32


class Vectorizer:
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

    def adopt(self, model: str, offered: Sequence["PackedVectors"]) -> None:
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
