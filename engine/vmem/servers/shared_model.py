"""Lets all of a store's processes use one loaded embedding model."""

from __future__ import annotations

import logging
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from vmem.config.adapters import build_adapter
from vmem.config.layers import Config
from vmem.errors import ProviderError, StoreError
from vmem.locks import locked
from vmem.model.clock import Deadline
from vmem.model.progress import OnProgress
from vmem.ports.providers import BadTextError, EmbeddingProvider, Unpinned, Vectors
from vmem.servers.sockets import connect, exchange, socket_folder, socket_key

# These load nothing in vmem's process, and may need a key that only this process's environment has.
_NOT_SHARED = ("openai", "command")
_METHODS = ("embed_query", "embed_passages", "embed_together")
_GREETING_SECONDS = 3
_GREETING_AFTER_A_HANG_SECONDS = 0.05
_TAKEOVER_SECONDS = 5
_FOREVER, _POLL_SECONDS = -1, 0.25
_REPLY_SECONDS = 120
# The holder embeds one request at a time, and another session's prompt may be next.
_BATCH = 16
_BORROWED_TEXTS = 64

log = logging.getLogger(__name__)


def shared_embedder(config: Config, *, may_hold: bool) -> EmbeddingProvider | None:
    """Return the configured embedder, made to use the model that a server has loaded.

    With `may_hold`, the process waits its turn to be that server. Without it, the process loads a model of
    its own if no server answers, or for a long job.
    """
    adapter = config.settings.embedder
    if adapter.name == "none":
        return None
    own: EmbeddingProvider = build_adapter("embedder", adapter)
    if adapter.name in _NOT_SHARED or not (folder := socket_folder(create=may_hold)):
        return own
    address = Path(folder, f"{socket_key(str(config.paths.data), adapter)}.model")
    return (_SharedUnpinned if isinstance(own, Unpinned) else _SharedEmbedder)(own, address, may_hold)


class _SharedEmbedder:
    def __init__(self, own: EmbeddingProvider, address: Path, may_hold: bool) -> None:
        self._own = own
        self._address = address
        self._may_hold = may_hold
        self._uses_own = threading.Event()
        self._held = ExitStack()
        self._holder_hung = False
        self._is_needed = False
        if may_hold:
            threading.Thread(target=self._take_over, name="vmem-model", daemon=True).start()

    @property
    def fingerprint(self) -> str:
        return self._own.fingerprint

    def is_installed(self) -> bool:
        return self._own.is_installed()

    def install(self, on_progress: OnProgress) -> None:
        self._own.install(on_progress)

    def embed_query(self, text: str) -> Vectors:
        return self._embed("embed_query", text)

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        if len(texts) > _BORROWED_TEXTS and not self._may_hold:
            self._uses_own.set()
        if len(texts) <= _BATCH or (self._uses_own.is_set() and not self._may_hold):
            return self._embed("embed_passages", list(texts))

        import numpy as np

        # Texts of like length go together, since a batch is padded to its longest.
        order = sorted(range(len(texts)), key=lambda place: len(texts[place]))
        batches = (order[start : start + _BATCH] for start in range(0, len(order), _BATCH))
        rows = np.concatenate([self._embed("embed_passages", [texts[n] for n in each]) for each in batches])
        return rows[np.argsort(order)]

    def _embed(self, method: str, *arguments: object) -> Vectors:
        self._is_needed = True
        takeover = Deadline.after(_TAKEOVER_SECONDS)
        while not self._uses_own.is_set():
            try:
                return self._ask_holder(method, arguments)
            except OSError as error:
                self._holder_hung = isinstance(error, TimeoutError | BlockingIOError)
                if not self._may_hold:
                    self._uses_own.set()
                elif self._holder_hung or takeover.passed():
                    raise ProviderError(
                        "The vmem process that holds the embedding model does not answer. "
                        "Resume or close the agent session that is suspended."
                    ) from error
                self._uses_own.wait(0.02)
        vectors: Vectors = getattr(self._own, method)(*arguments)
        return vectors

    def _ask_holder(self, method: str, arguments: tuple[object, ...]) -> Vectors:
        wait = _GREETING_AFTER_A_HANG_SECONDS if self._holder_hung else _GREETING_SECONDS
        reply = exchange(connect(str(self._address), wait), (method, arguments), _REPLY_SECONDS)
        self._holder_hung = False
        if "error" in reply:
            raise (BadTextError if reply["bad_text"] else ProviderError)(reply["error"])

        import numpy as np

        return np.frombuffer(reply["vectors"], np.float32).reshape(reply["shape"]).copy()

    def _take_over(self) -> None:
        from vmem.servers.lifetime import remove_at_exit
        from vmem.servers.listener import listen

        try:
            lock = self._address.with_suffix(".lock")
            self._held.enter_context(locked(lock, _FOREVER, TimeoutError(), poll=_POLL_SECONDS))
            remove_at_exit(lock)
            listen(self._address, self._answer)
        except (OSError, StoreError) as error:
            log.warning("The embedding model cannot be shared: %s", error)
        self._uses_own.set()
        if self._is_needed and self.is_installed():
            with suppress(ProviderError):  # The next prompt meets it again, and reports it.
                self._own.embed_query("ready")

    def _answer(self, request: tuple[str, tuple[Any, ...]]) -> dict[str, Any]:
        method, arguments = request
        try:
            if method not in _METHODS:
                raise ProviderError(f"An embedder has no method {method}.")
            vectors = getattr(self._own, method)(*arguments)
        except ProviderError as error:
            return {"error": str(error), "bad_text": isinstance(error, BadTextError)}
        return {"vectors": vectors.astype("float32").tobytes(), "shape": vectors.shape}


class _SharedUnpinned(_SharedEmbedder):
    def embed_together(self, queries: Sequence[str], passages: Sequence[str]) -> Vectors:
        return self._embed("embed_together", list(queries), list(passages))
