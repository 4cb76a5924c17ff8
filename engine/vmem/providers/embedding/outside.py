"""What the outside embedders share: prefixes, batches, splitting, and distrust of the reply."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vmem.errors import ProviderError
from vmem.model.ids import digest, short_id
from vmem.model.progress import OnProgress
from vmem.ports.providers import BadTextError, Vectors
from vmem.providers.embedding.prefixes import known_prefixes
from vmem.text.cleaning import clean
from vmem.text.terms import count_tokens

MAX_DIMENSIONS = 16_000
MAX_TOKENS = 400
_SHORTEST_PIECE = 32


class TooLongError(BadTextError):
    """The batch, or a text in it, is more than the model takes."""


class _Input(NamedTuple):
    prefix: str
    text: str


class OutsideEmbedder(ABC):
    """The base of the outside embedders. `source` names one in messages. A wrong option is a ValueError."""

    def __init__(
        self,
        source: str,
        model: str,
        query_prefix: str | None,
        passage_prefix: str | None,
        batch_size: int,
        max_tokens: int,
    ) -> None:
        if not isinstance(model, str) or not model.strip():
            raise ValueError("model must be the name of a model")
        if not all(isinstance(prefix, str | None) for prefix in (query_prefix, passage_prefix)):
            raise ValueError("query_prefix and passage_prefix must be texts")
        if not isinstance(batch_size, int) or not 1 <= batch_size <= 2048:
            raise ValueError("batch_size must be a whole number from 1 to 2048")
        if not isinstance(max_tokens, int) or max_tokens < _SHORTEST_PIECE:
            raise ValueError(f"max_tokens must be a whole number of at least {_SHORTEST_PIECE}")
        usual = known_prefixes(model)
        self._query_prefix = usual[0] if query_prefix is None else query_prefix
        self._passage_prefix = usual[1] if passage_prefix is None else passage_prefix
        self._source = source
        self._batch_size = batch_size
        self._max_tokens = max_tokens
        own = (self._query_prefix, self._passage_prefix)
        self.fingerprint = clean(model.strip()) + ("" if own == usual else f"+{short_id(digest(*own))}")

    @abstractmethod
    def _send(self, texts: list[str]) -> object:
        """Return the model's vectors for one batch, unchecked."""

    def is_installed(self) -> bool:
        return True

    def install(self, on_progress: OnProgress) -> None:  # noqa: B027
        """Do nothing, since there is nothing to fetch."""

    def embed_query(self, text: str) -> Vectors:
        vector: Vectors = self.embed_together([text], [])[0]
        return vector

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return self.embed_together([], texts)

    def embed_together(self, queries: Sequence[str], passages: Sequence[str]) -> Vectors:
        inputs = [_Input(self._query_prefix, clean(text)) for text in queries]
        inputs += [_Input(self._passage_prefix, clean(text)) for text in passages]
        if not inputs:
            return np.empty((0, 0), np.float32)
        # Split beforehand, since some servers drop the end of a long text without a word.
        pieces = [self._fitting(item) for item in inputs]
        flat, size = [piece for own in pieces for piece in own], self._batch_size
        vectors = self._joined([self._batch(flat[at : at + size]) for at in range(0, len(flat), size)])
        starts = np.cumsum([0, *map(len, pieces[:-1])])
        return self._unit(np.add.reduceat(vectors, starts))

    def _fitting(self, item: _Input) -> list[_Input]:
        if count_tokens(item.text) <= self._max_tokens:
            return [item]
        return [piece for half in _halves(item) for piece in self._fitting(half)]

    def _batch(self, inputs: list[_Input]) -> Vectors:
        try:
            # OpenAI refuses an empty text.
            return self._checked(self._send([prefix + text or " " for prefix, text in inputs]), len(inputs))
        except TooLongError:
            if middle := len(inputs) // 2:
                return self._joined([self._batch(inputs[:middle]), self._batch(inputs[middle:])])
            if len(inputs[0].text) < _SHORTEST_PIECE:
                raise
            halves = self._joined([self._batch([half]) for half in _halves(inputs[0])])
            return self._unit(halves.sum(axis=0, keepdims=True))

    def _checked(self, reply: object, count: int) -> Vectors:
        try:
            vectors = np.asarray(reply, dtype=np.float64)
        except (TypeError, ValueError, OverflowError, RuntimeError):
            vectors = np.empty(0)
        if vectors.ndim != 2 or not 2 <= vectors.shape[1] <= MAX_DIMENSIONS:
            raise ProviderError(
                "{source} did not give vectors: lists of 2 to {limit:,} numbers, all of one length. "
                "Check that it runs an embedding model, with pooling.",
                source=self._source,
                limit=MAX_DIMENSIONS,
            )
        if len(vectors) != count:
            raise ProviderError(
                "{source} gave {found} vectors for {count} texts. Set batch_size lower.",
                source=self._source,
                found=len(vectors),
                count=count,
            )
        return self._unit(vectors)

    def _unit(self, vectors: np.ndarray) -> Vectors:
        with np.errstate(all="ignore"):
            unit: Vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
        if not (np.isfinite(unit).all() and unit.any(axis=1).all()):
            raise BadTextError(
                "{source} gave a vector that holds NaN or infinity, or only zeros. "
                "Try another build or precision of the model.",
                source=self._source,
            )
        return unit

    def _joined(self, parts: list[Vectors]) -> Vectors:
        if len(sizes := sorted({part.shape[1] for part in parts})) > 1:
            raise ProviderError(
                "{source} gave vectors of both {one} and {other} dimensions. "
                "See that one model answers there.",
                source=self._source,
                one=sizes[0],
                other=sizes[-1],
            )
        return np.concatenate(parts)


def _halves(item: _Input) -> tuple[_Input, _Input]:
    middle = len(item.text) // 2
    space = item.text.rfind(" ", middle * 3 // 4, middle)
    cut = space if space > 0 else middle
    return item._replace(text=item.text[:cut]), item._replace(text=item.text[cut:])
