"""Vectors for memories and queries. Trouble with the model is reported, and stops no save or search."""

import logging
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from vmem.errors import Message, ProviderError, StoreError
from vmem.model.calibration import DEFAULT_CALIBRATION, DEFAULT_MODEL, Calibration, Reembedded, rescaled
from vmem.model.clock import Deadline, now
from vmem.model.progress import OnProgress, Progress, ignore_progress
from vmem.ports.providers import EmbeddingProvider, Vectors
from vmem.ports.storage import SHARED, VectorBackend
from vmem.problems import Problems
from vmem.retrieval.vectorizer import IdentifiedModel, Vectorizer

if TYPE_CHECKING:
    from vmem.model.bundle import PackedVectors

DOWNLOAD = Message("Model download")
EMBEDDING = Message("Embedding")
CALIBRATIONS = f"{SHARED}calibrations"
_SEARCHED = ("vectors", "searched")
"""The model whose vectors are complete enough to search. It changes in one step."""
_RETRY_DOWNLOAD_AFTER = timedelta(hours=1)
_BATCH = 256
_UNCALIBRATED_FLOOR = 0.4
_CATCH_UP_SECONDS = 2

log = logging.getLogger(__name__)


class EmbeddedQuery(Struct, frozen=True):
    model: str
    vector: Vectors


class Embeddings:
    def __init__(
        self,
        provider: EmbeddingProvider | None,
        default_provider: Callable[[], EmbeddingProvider],
        backend: VectorBackend,
        problems: Problems,
        *,
        download: bool,
        on_progress: OnProgress,
    ) -> None:
        """With `download`, the first save or recall that needs the model waits while it is fetched."""
        self._model = IdentifiedModel(provider, backend) if provider else None
        self._vectorizer = Vectorizer(self._model, backend) if self._model else None
        self._default_provider = default_provider
        self._backend = backend
        self._problems = problems
        self._download = download
        self._on_progress = on_progress
        self._caught_up = False
        self.has_answered = False
        self._in_flight = threading.Lock()

    @property
    def model(self) -> str:
        """The fingerprint of the model in use. Empty when the embedder is `none`."""
        return self._model.fingerprint if self._model else ""

    @property
    def former_model(self) -> str:
        """After a change of model, the one before, until every memory has its new vectors."""
        searched = self._backend.local.get(*_SEARCHED) if self._model else None
        return "" if searched in (None, self.model) else str(searched)

    def is_installed(self) -> bool:
        return self._model is not None and self._model.provider.is_installed()

    def count_missing(self) -> int:
        return self._backend.vectors.count_missing(self.model) if self._model else 0

    def calibration(self, model: str) -> Calibration | None:
        stored = self._backend.local.get(CALIBRATIONS, model)
        if stored is None:
            return DEFAULT_CALIBRATION if model == DEFAULT_MODEL else None
        return msgspec.convert(stored, Calibration)

    def install(self, on_progress: OnProgress, *, force: bool = False) -> bool:
        """Fetch the model if need be. After a failure it waits an hour, without `force`."""
        if self._model is None:
            return False
        failure = self._problems.get(DOWNLOAD)
        if failure and not force and now() - failure.at < _RETRY_DOWNLOAD_AFTER:
            return self.is_installed()
        try:
            self._model.provider.install(on_progress)
        except ProviderError as error:
            self._problems.report(DOWNLOAD, error.message)
            return False
        self._problems.clear(DOWNLOAD)
        return True

    def usable_model(self, on_progress: OnProgress) -> IdentifiedModel:
        """Installed and answering, or else a ProviderError."""
        if self._model is None:
            raise ProviderError('The embedder is "none", so there is no model. Name one in the config.')
        self._model.provider.install(on_progress)
        self.check()
        return self._model

    def embed_query(self, text: str, *, may_download: bool, timeout: float | None) -> EmbeddedQuery | None:
        """None if the model is missing, failing, changing, or slower than `timeout` seconds."""
        if not (self._ready(may_download and timeout is None) and (model := self._model)):
            return None
        try:
            if timeout is not None:
                return self._within(timeout, lambda: self._searchable(self._embedded(model, text), text))
            embedded = self._embedded(model, text)
            self._catch_up()
            return self._searchable(embedded, text)
        except ProviderError as error:
            self._problems.report(EMBEDDING, error.message)
            return None

    def similarities(self, text: str, others: Sequence[str]) -> list[float | None]:
        """The text's cosine to each, on the default model's scale. None where there is no usable model."""
        if others and self._model and self.is_installed() and self.calibration(self.model):
            with suppress(ProviderError):  # The next save or search reports it.
                _, vectors = self._model.embed_passages([text, *others])
                return list(map(self.default_scale(), (vectors[1:] @ vectors[0]).tolist()))
        return [None] * len(others)

    def default_scale(self) -> Callable[[float | None], float | None]:
        """Texts are compared by the default model's cosines. Another model's count once it is calibrated."""
        own = self.calibration(self.model)
        return lambda cosine: (
            rescaled(cosine, own, DEFAULT_CALIBRATION) if own and cosine is not None else None
        )

    def from_default_scale(self, cosine: float) -> float:
        own = self.calibration(self.model)
        return rescaled(cosine, DEFAULT_CALIBRATION, own) if own else _UNCALIBRATED_FLOOR

    def fill(
        self, memory_ids: Collection[str], on_progress: OnProgress | None = None, batch: int = _BATCH
    ) -> int:
        """Embed those of these that have no vectors, if the model allows. They are saved already."""
        ids, done = list(memory_ids), 0
        try:
            for start in range(0, len(ids), batch):
                if self._vectorizer and (memories := self._vectorizer.lacking(ids[start : start + batch])):
                    if not self._ready(may_download=True):
                        break
                    done += self._vectorizer.embed(memories)
                    if len(ids) > batch:
                        (on_progress or self._on_progress)(
                            Progress("Embedding", min(start + batch, len(ids)), len(ids))
                        )
            if done:
                self._note_outcome(whole_store=False)
        except (ProviderError, StoreError) as error:
            self._problems.report(EMBEDDING, error.message)
        return done

    def fill_all(self, on_progress: OnProgress, should_stop: Callable[[], bool]) -> int:
        """Embed every memory that has no vectors, and return how many that was."""
        try:
            return self._fill_backlog(on_progress, should_stop, None) if self.is_installed() else 0
        except ProviderError as error:
            self._problems.report(EMBEDDING, error.message)
            return 0

    def adopt(self, model: str, vectors: Sequence["PackedVectors"]) -> None:
        if vectors and self._vectorizer and self._ready(may_download=True):
            with suppress(ProviderError):  # Filling in the rest meets it again, and reports it.
                self._vectorizer.adopt(model, vectors)
                self._note_outcome(whole_store=False)

    def reembed(self, on_progress: OnProgress = ignore_progress) -> Reembedded:
        """Give everything this model's vectors, switch to them, and delete all others. It can be resumed."""
        self.usable_model(on_progress)
        embedded = self._fill_backlog(on_progress, lambda: False, None)
        with self._backend.transaction():
            if self.former_model:
                raise ProviderError("The model changed again meanwhile. Run `vmem reembed` once more.")
            others = tuple(sorted(self._backend.vectors.models().keys() - {self.model}))
            for model in others:
                self._backend.vectors.drop(model)
        return Reembedded(self.model, embedded, others)

    def check(self) -> None:
        """Load the model and use it once. Raises ProviderError."""
        if self._model:
            self._embedded(self._model, "ready")
            if not (self._vectorizer and self._vectorizer.refused):
                self._problems.clear(EMBEDDING)

    def _embedded(self, model: IdentifiedModel, text: str) -> EmbeddedQuery:
        fingerprint, vector = model.embed_query(text)
        self.has_answered = True
        return EmbeddedQuery(fingerprint, vector)

    def _searchable(self, embedded: EmbeddedQuery, text: str) -> EmbeddedQuery | None:
        """Return a query for a complete set of vectors: during a change of model, the former one's."""
        if not (former := self.former_model):
            return embedded
        if former == DEFAULT_MODEL and self._default.provider.is_installed():
            return self._embedded(self._default, text)
        log.warning("The embedding model has changed, so only keywords are searched. Run `vmem reembed`.")
        return None

    @cached_property
    def _default(self) -> IdentifiedModel:
        return IdentifiedModel(self._default_provider(), self._backend)

    def _ready(self, may_download: bool) -> bool:
        if self.is_installed() or (may_download and self._download and self.install(self._on_progress)):
            return True
        if self._model:
            log.warning(
                "The model is not installed, so only keywords are searched. `vmem maintain` fetches it."
            )
        return False

    def _catch_up(self) -> None:
        """A process's first search spends a moment on what was saved while the model was away."""
        if self._caught_up:
            return
        self._caught_up = True
        with suppress(StoreError, ProviderError):  # Maintenance meets the same trouble, and reports it.
            self._fill_backlog(ignore_progress, Deadline.after(_CATCH_UP_SECONDS).passed, lock_wait=0.1)

    def _fill_backlog(
        self, on_progress: OnProgress, should_stop: Callable[[], bool], lock_wait: float | None
    ) -> int:
        done = self._vectorizer.backlog(on_progress, should_stop, lock_wait) if self._vectorizer else 0
        if done or self.former_model:
            self._note_outcome(whole_store=True, lock_wait=lock_wait)
        return done

    def _note_outcome(self, *, whole_store: bool, lock_wait: float | None = None) -> None:
        refused = list(self._vectorizer.refused.values()) if self._vectorizer else []
        if refused:
            self._problems.report(EMBEDDING, refused[-1])
        else:
            self._problems.clear(EMBEDDING)
        searched = self._backend.local.get(*_SEARCHED)
        complete = whole_store and searched != self.model and self.count_missing() <= len(refused)
        if searched is None or complete:
            with self._backend.transaction(lock_wait):
                self._backend.local.put(*_SEARCHED, self.model, about=())

    def _within(self, seconds: float, embed: Callable[[], EmbeddedQuery | None]) -> EmbeddedQuery | None:
        """A call that overruns goes on in the background, so a model that is loading is ready next time."""
        if seconds <= 0:
            return None
        deadline = Deadline.after(seconds)

        def embed_alone() -> EmbeddedQuery | None:
            try:
                return embed()
            finally:
                self._in_flight.release()

        # One at a time, or a hung provider would cost a thread for every prompt.
        if self._in_flight.acquire(timeout=seconds):
            with suppress(TimeoutError):
                return deadline.run(embed_alone)
        log.info("The model did not answer within %.1f s, so only keywords were searched.", seconds)
        return None
