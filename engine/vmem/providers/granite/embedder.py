"""The EmbeddingProvider for the default model. Heavy imports wait until they are needed."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from vmem.errors import ProviderError
from vmem.model.calibration import DEFAULT_MODEL
from vmem.model.progress import OnProgress
from vmem.ports.providers import Vectors
from vmem.providers.granite.source import GRANITE
from vmem.providers.local import cache
from vmem.providers.local.runtime import broken_library, check_runtime

if TYPE_CHECKING:
    from vmem.providers.granite.encoder import Encoder


class GraniteEmbedder:
    """The default model. `folder` holds a copy of the hub's files, for when the hub cannot be reached."""

    def __init__(self, folder: str | None = None) -> None:
        # Unlike Path.expanduser, this does not raise on the home of an unknown user.
        self._local_copy = Path(os.path.expanduser(folder)) if folder else None  # noqa: PTH111
        self._model_folder = cache.model_folder(GRANITE.folder_name)
        self._encoder: Encoder | None = None
        self._loading = threading.Lock()

    @property
    def fingerprint(self) -> str:
        return DEFAULT_MODEL

    def is_installed(self) -> bool:
        return cache.is_complete(self._model_folder)

    def install(self, on_progress: OnProgress) -> None:
        if cache.is_intact(self._model_folder):
            return
        try:
            from vmem.providers.local.install import install

            install(GRANITE, self._model_folder, self._local_copy, on_progress)
        except ImportError as error:
            raise broken_library(f"{type(error).__name__}: {error}") from error

    def embed_query(self, text: str) -> Vectors:
        vector: Vectors = self.embed_passages([text])[0]
        return vector

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        with self._loading:
            if self._encoder is None:
                self._encoder = self._load()
        try:
            return self._encoder.encode(texts)
        except (RuntimeError, ValueError, MemoryError) as error:
            raise ProviderError(
                "The embedding model failed: {reason!r}. Run `vmem doctor`.", reason=error
            ) from error

    def _load(self) -> Encoder:
        check_runtime()
        folder = self._model_folder
        if not folder.is_dir():
            raise ProviderError("The embedding model is not installed. Run `vmem maintain` to install it.")
        if not cache.is_intact(folder):
            cache.mark_damaged(folder)
            raise ProviderError(
                "The embedding model in {folder} is damaged. Run `vmem maintain` to install it again.",
                folder=folder,
            )
        try:
            from vmem.providers.granite.encoder import Encoder

            return Encoder(folder)
        except Exception as error:  # Native libraries fail in many ways, and none may stop a save.
            raise broken_library(f"{type(error).__name__}: {error}") from error
