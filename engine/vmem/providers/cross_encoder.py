"""A small model that reads the query and each hit together. It knows English only."""

import logging
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from vmem.errors import ProviderError
from vmem.files import write_private
from vmem.model.ids import digest, short_id
from vmem.model.progress import ignore_progress
from vmem.model.query import Hit, reordered
from vmem.ports.retrieval import Reranker
from vmem.providers.local.cache import HEAD, Source, SourceFile, broken_library, is_intact, model_folder
from vmem.text.terms import CJK

_SOURCE = Source(
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    SourceFile("tokenizer.json", 711_396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
    SourceFile(
        "model.safetensors", 90_870_598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"
    ),
    "ms-marco-MiniLM-L6-v2-int8-v1",
    "reranking model",
    "retrieval.reranker.options.folder",
)
_QUERY_TOKENS = 64
_TEXT_TOKENS = 320
_BATCH = 8
_RETRY_AFTER_SECONDS = 3600
_CHINESE = re.compile(f"[{CJK}]")

log = logging.getLogger(__name__)


class CrossEncoderReranker:
    """Reorders the `top` hits of `base`. If the model cannot be had, they keep that order."""

    is_slow = True

    def __init__(self, base: Reranker, top: int = 30, folder: str | None = None) -> None:
        if not isinstance(top, int) or not 2 <= top <= 200:
            raise ValueError("top must be a whole number from 2 to 200")
        self._base = base
        self._top = top
        self._local_copy = Path(os.path.expanduser(folder)) if folder else None  # noqa: PTH111

    def rerank(self, query: str, hits: Sequence[Hit]) -> list[Hit]:
        ranked = sorted(self._base.rerank(query, hits), key=lambda hit: -hit.score)
        head = ranked[: self._top]
        # What it cannot read keeps its place, so that Chinese is ranked as well as without it.
        readable = [place for place, hit in enumerate(head) if not _CHINESE.search(hit.memory.content)]
        if len(readable) < 2 or _CHINESE.search(query):
            return ranked
        try:
            scores = _loaded(self._local_copy).scores(
                query, [head[place].memory.content for place in readable]
            )
        except ProviderError as error:
            log.warning("The cross-encoder kept the raw-score order: %s", error)
            return ranked
        moved = dict(zip(readable, (readable[row] for row in np.argsort(scores)[::-1]), strict=True))
        return reordered(head, (moved.get(place, place) for place in range(len(head)))) + ranked[self._top :]


class _Model:
    def __init__(self, folder: Path) -> None:
        import ctranslate2
        import tokenizers
        from safetensors.numpy import load_file

        self._tokenizer = tokenizers.Tokenizer.from_str(
            (folder / _SOURCE.tokenizer.name).read_text("utf-8")
        ).compile()
        self._encoder = ctranslate2.Encoder(str(folder), intra_threads=min(4, os.cpu_count() or 1))
        self._head = load_file(folder / HEAD)

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        *asked, separator = self._ids(query)
        first = [*asked[:_QUERY_TOKENS], separator]
        pairs = [[*first, *self._ids(text)[1:-1][:_TEXT_TOKENS], separator] for text in texts]
        scores, head = np.empty(len(pairs)), self._head
        by_length = sorted(range(len(pairs)), key=lambda row: len(pairs[row]))
        for start in range(0, len(pairs), _BATCH):
            batch = [pairs[row] for row in by_length[start : start + _BATCH]]
            sides = [[0] * len(first) + [1] * (len(pair) - len(first)) for pair in batch]
            states = np.asarray(self._encoder.forward_batch(batch, token_type_ids=sides).last_hidden_state)[
                :, 0
            ]
            pooled = np.tanh(states @ head["pooler.dense.weight"].T + head["pooler.dense.bias"])
            scores[by_length[start : start + _BATCH]] = (
                pooled @ head["classifier.weight"][0] + head["classifier.bias"]
            )
        return [float(score) for score in scores]

    def _ids(self, text: str) -> list[int]:
        return [int(token) for token in self._tokenizer.encode(text[: 8 * _TEXT_TOKENS]).ids]


@cache
def _loaded(local_copy: Path | None) -> _Model:
    """Load the model once a process, however many views of the engine ask."""
    if not is_intact(folder := model_folder(_SOURCE.folder_name)):
        _install(folder, local_copy)
    try:
        return _Model(folder)
    except (ImportError, OSError, RuntimeError) as error:
        raise broken_library(f"{type(error).__name__}: {error}") from error


def _install(folder: Path, local_copy: Path | None) -> None:
    """Install the model. After a failed download, no process tries the same source again for an hour."""
    failure = folder.with_name(f"{folder.name}.{short_id(digest(os.environ.get('HF_ENDPOINT', '')))}.failed")
    with suppress(OSError):
        if local_copy is None and 0 <= time.time() - failure.stat().st_mtime < _RETRY_AFTER_SECONDS:
            raise ProviderError(failure.read_text("utf-8"))
    from vmem.providers.local.install import install

    try:
        install(_SOURCE, folder, local_copy, ignore_progress)
    except ProviderError as error:
        with suppress(OSError):
            write_private(failure, str(error).encode())
        raise
