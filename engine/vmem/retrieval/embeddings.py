"""Vectors for memories and queries. Trouble with the model is reported, and stops no save or search."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import accumulate, pairwise

from vmem.errors import ProviderError, StoreError
from vmem.health.problems import Problems
from vmem.model.clock import now
from vmem.model.memory import Memory
from vmem.model.progress import OnProgress, Progress, ignore_progress
from vmem.ports.providers import EmbeddingProvider, Vectors
from vmem.ports.storage import VectorBackend
from vmem.retrieval.contrast import Contrast
from vmem.retrieval.gate import CALIBRATIONS
from vmem.text.passages import passages

DOWNLOAD = "Model download"
EMBEDDING = "Embedding"
_RETRY_DOWNLOAD_AFTER = timedelta(hours=1)
_BATCH = 256
_UNCALIBRATED_FLOOR = 0.4
_BACKGROUND_BATCH = 32
_CATCH_UP_SECONDS = 2

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class EmbeddedQuery:
    vector: Vectors
    everyday: float
    """Its cosine to the nearest everyday prompts."""


class Embeddings:
    def __init__(
        self,
        provider: EmbeddingProvider | None,
        backend: VectorBackend,
        problems: Problems,
        *,
        download: bool,
        on_progress: OnProgress,
    ) -> None:
        """With `download`, the first save or recall that needs the model waits while it is fetched."""
        self._provider = provider
        self._contrast = provider and Contrast(provider, backend)
        self._backend = backend
        self._problems = problems
        self._download = download
        self._on_progress = on_progress
        self._caught_up = False
        self._in_flight = threading.Lock()

    @property
    def model(self) -> str:
        """The fingerprint of the model in use. Empty when the embedder is `none`."""
        return self._provider.fingerprint if self._provider else ""

    def is_installed(self) -> bool:
        return self._provider is not None and self._provider.is_installed()

    def count_missing(self) -> int:
        return self._backend.vectors.count_missing(self.model) if self._provider else 0

    def install(self, on_progress: OnProgress, *, insist: bool = False) -> bool:
        """Fetch the model if need be. After a failure it waits an hour, unless told to `insist`."""
        if self._provider is None:
            return False
        failure = self._problems.get(DOWNLOAD)
        if failure and not insist and now() - failure.at < _RETRY_DOWNLOAD_AFTER:
            return self._provider.is_installed()
        try:
            self._provider.install(on_progress)
        except ProviderError as error:
            self._problems.report(DOWNLOAD, str(error))
            return False
        self._problems.clear(DOWNLOAD)
        return True

    def embed_query(self, text: str, *, may_download: bool, timeout: float | None) -> EmbeddedQuery | None:
        """None if the model is missing, failing, or slower than `timeout` seconds."""
        provider = self._ready(may_download and timeout is None)
        if provider is None:
            return None
        try:
            if timeout is not None:
                return self._within(timeout, lambda: self._embed_query(provider, text))
            embedded = self._embed_query(provider, text)
        except ProviderError as error:
            self._problems.report(EMBEDDING, str(error))
            return None
        self._catch_up(provider)
        return embedded

    def similarities(self, text: str, others: Sequence[str]) -> list[float | None]:
        """The text's cosine to each, on the default model's scale. None where there is no usable model."""
        if others and self._provider and self.is_installed() and self.model in CALIBRATIONS:
            with suppress(ProviderError):  # The next save or search reports it.
                vectors = self._provider.embed_passages([text, *others])
                return [self.to_default_scale(cosine) for cosine in (vectors[1:] @ vectors[0]).tolist()]
        return [None] * len(others)

    def to_default_scale(self, cosine: float | None) -> float | None:
        """Texts are compared by the default model's cosines. Another model's are not trusted for that."""
        return cosine if self.model in CALIBRATIONS else None

    def from_default_scale(self, cosine: float) -> float:
        return cosine if self.model in CALIBRATIONS else _UNCALIBRATED_FLOOR

    def fill(self, memory_ids: Collection[str]) -> None:
        """Embed those of these that have no vectors, if the model allows. They are saved already."""
        ids = list(memory_ids)
        try:
            for start in range(0, len(ids) if self._provider else 0, _BATCH):
                if memories := self._backend.vectors.missing(self.model, _BATCH, ids[start : start + _BATCH]):
                    if not (provider := self._ready(may_download=True)):
                        return
                    self._embed(provider, memories)
                if len(ids) > _BATCH:
                    self._on_progress(Progress("Embedding", min(start + _BATCH, len(ids)), len(ids)))
        except (ProviderError, StoreError) as error:
            self._problems.report(EMBEDDING, str(error))

    def fill_all(self, on_progress: OnProgress, should_stop: Callable[[], bool]) -> int:
        """Embed every memory that has no vectors, and return how many that was."""
        if not self._provider or not self._provider.is_installed():
            return 0
        try:
            return self._fill_backlog(self._provider, on_progress, should_stop, lock_wait=None)
        except ProviderError as error:
            self._problems.report(EMBEDDING, str(error))
            return 0

    def check(self) -> None:
        """Load the model and use it once. Raises ProviderError."""
        if self._provider:
            self._embed_query(self._provider, "ready")
            self._problems.clear(EMBEDDING)

    def _embed_query(self, provider: EmbeddingProvider, text: str) -> EmbeddedQuery:
        vector = provider.embed_query(text)
        return EmbeddedQuery(vector, self._contrast.closeness(vector) if self._contrast else 0)

    def _ready(self, may_download: bool) -> EmbeddingProvider | None:
        if self.is_installed() or (may_download and self._download and self.install(self._on_progress)):
            return self._provider
        if self._provider:
            log.warning(
                "The model is not installed, so only keywords are searched. `vmem maintain` fetches it."
            )
        return None

    def _catch_up(self, provider: EmbeddingProvider) -> None:
        """A process's first search spends a moment on what was saved while the model was away."""
        if self._caught_up:
            return
        self._caught_up = True
        until = time.monotonic() + _CATCH_UP_SECONDS
        with suppress(StoreError, ProviderError):  # Maintenance meets the same trouble, and reports it.
            self._fill_backlog(provider, ignore_progress, lambda: time.monotonic() > until, lock_wait=0.1)

    def _fill_backlog(
        self,
        provider: EmbeddingProvider,
        on_progress: OnProgress,
        should_stop: Callable[[], bool],
        lock_wait: float | None,
    ) -> int:
        done, total = 0, self.count_missing()
        while done < total and (backlog := self._backend.vectors.missing(self.model, 32 * _BACKGROUND_BATCH)):
            for start in range(0, len(backlog), _BACKGROUND_BATCH):
                if should_stop():
                    return done
                done += self._embed(provider, backlog[start : start + _BACKGROUND_BATCH], lock_wait)
                on_progress(Progress("Embedding", done, max(done, total)))
        return done

    def _embed(
        self, provider: EmbeddingProvider, memories: Sequence[Memory], lock_wait: float | None = None
    ) -> int:
        pieces = [passages(memory.content) for memory in memories]
        vectors = provider.embed_passages([piece for own in pieces for piece in own])
        bounds = pairwise(accumulate(map(len, pieces), initial=0))
        rows = [(memory, vectors[start:end]) for memory, (start, end) in zip(memories, bounds, strict=True)]
        with self._backend.transaction(lock_wait):
            self._backend.vectors.put(provider.fingerprint, rows)
        self._problems.clear(EMBEDDING)
        return len(memories)

    def _within(self, seconds: float, embed: Callable[[], EmbeddedQuery]) -> EmbeddedQuery | None:
        """A call that overruns goes on in the background, so a model that is loading is ready next time."""
        until = time.monotonic() + max(seconds, 0)
        result: Future[EmbeddedQuery] = Future()

        def run() -> None:
            try:
                result.set_result(embed())
            except Exception as error:  # noqa: BLE001 - raised again in the calling thread
                result.set_exception(error)
            finally:
                self._in_flight.release()

        # One at a time, or a hung provider would cost a thread for every prompt.
        if self._in_flight.acquire(timeout=max(seconds, 0)):
            threading.Thread(target=run, name="vmem-embed", daemon=True).start()
            with suppress(TimeoutError):
                return result.result(max(until - time.monotonic(), 0))
        log.info("The model did not answer within %.1f s, so only keywords were searched.", seconds)
        return None
