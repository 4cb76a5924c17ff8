"""The loaded model. Importing this module loads numpy, CTranslate2 and sentencepiece."""

import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import ctranslate2
import numpy as np
import sentencepiece

from vmem.ports.providers import Vectors
from vmem.providers.granite.source import DIMENSIONS, MAX_TOKENS, TOKENIZER

_START, _END, _UNKNOWN = 0, 2, 3
_MAX_CHARACTERS = MAX_TOKENS * 64  # Far beyond what fits, and spares tokenizing megabytes.
_MAX_THREADS = 4
_TOKENS_PER_BATCH = 1024  # Larger batches take more memory and are no faster on a CPU.


class Encoder:
    def __init__(self, folder: Path) -> None:
        ctranslate2.set_log_level(logging.ERROR)  # It writes straight to stderr.
        # From bytes, since sentencepiece cannot open every non-ASCII path on Windows.
        self._tokenizer = sentencepiece.SentencePieceProcessor(
            model_proto=(folder / TOKENIZER.name).read_bytes()
        )
        threads = min(_MAX_THREADS, os.cpu_count() or 1)
        self._model = ctranslate2.Encoder(str(folder), device="cpu", intra_threads=threads)

    def encode(self, texts: Sequence[str]) -> Vectors:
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
