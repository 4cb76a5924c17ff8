"""The default embedder: granite-embedding-107m-multilingual, as int8 on CTranslate2.

Heavy imports wait until the model is loaded.
"""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from vmem.errors import ProviderError
from vmem.model.calibration import DEFAULT_MODEL
from vmem.model.progress import OnProgress
from vmem.ports.providers import Vectors
from vmem.providers.local import cache
from vmem.providers.local.cache import Source, SourceFile, broken_library, check_runtime

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
DIMENSIONS = 384
MAX_TOKENS = 512
TOKENIZER = SourceFile(
    "sentencepiece.bpe.model", 5_069_051, "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"
)
WEIGHTS = SourceFile(
    "model.safetensors", 214_000_232, "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"
)
GRANITE = Source(
    REPOSITORY,
    REVISION,
    TOKENIZER,
    WEIGHTS,
    "granite-embedding-107m-multilingual-int8-v1",
    "embedding model",
    "embedder.options.folder",
)
_START, _END, _UNKNOWN = 0, 2, 3
_MAX_CHARACTERS = MAX_TOKENS * 64  # Far beyond what fits, and spares tokenizing megabytes.
_MAX_THREADS = 4
_TOKENS_PER_BATCH = 1024  # Larger batches take more memory and are no faster on a CPU.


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
            return Encoder(folder)
        except Exception as error:  # Native libraries fail in many ways, and none may stop a save.
            raise broken_library(f"{type(error).__name__}: {error}") from error


class Encoder:
    def __init__(self, folder: Path) -> None:
        import ctranslate2
        import sentencepiece

        ctranslate2.set_log_level(logging.ERROR)  # It writes straight to stderr.
        # From bytes, since sentencepiece cannot open every non-ASCII path on Windows.
        self._tokenizer = sentencepiece.SentencePieceProcessor(
            model_proto=(folder / TOKENIZER.name).read_bytes()
        )
        threads = min(_MAX_THREADS, os.cpu_count() or 1)
        self._model = ctranslate2.Encoder(str(folder), device="cpu", intra_threads=threads)

    def encode(self, texts: Sequence[str]) -> Vectors:
        import numpy as np

        token_ids = [self._tokenize(text) for text in texts]
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        for rows in _batches_by_length([len(ids) for ids in token_ids]):
            output = self._model.forward_batch([token_ids[row] for row in rows])
            vectors[rows] = np.asarray(output.last_hidden_state)[:, 0]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _tokenize(self, text: str) -> list[int]:
        encoded = text.strip()[:_MAX_CHARACTERS].encode(errors="replace")  # Lone surrogates have no UTF-8.
        pieces = self._tokenizer.encode(encoded)[: MAX_TOKENS - 2]
        # The model's ids are sentencepiece's plus one, except for the unknown piece, which is 0 there.
        return [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]


def _batches_by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Group the indexes of texts of like length, so that little time goes on padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > _TOKENS_PER_BATCH:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
