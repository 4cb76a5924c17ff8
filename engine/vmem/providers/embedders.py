"""Embedding models that run outside vmem: a server, a command or a Python function.

They share prefixes, batches, splitting, and distrust of the reply.
"""

import json
import os
import re
import runpy
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from vmem.errors import ProviderError
from vmem.model.ids import digest, short_id
from vmem.model.progress import OnProgress
from vmem.ports.providers import BadTextError, Vectors
from vmem.providers.http import TOO_LONG, JsonEndpoint, RefusedError
from vmem.providers.program import Program
from vmem.text.cleaning import clean
from vmem.text.display import one_line
from vmem.text.secrets import redact
from vmem.text.terms import count_tokens

_SEARCH = "Represent this sentence for searching relevant passages: "
_INSTRUCTED = "Instruct: Given a task or question, retrieve the notes that help with it\nQuery:"
_BY_NAME = {
    r"nomic-embed-text": ("search_query: ", "search_document: "),
    r"embedding-?gemma": ("task: search result | query: ", "title: none | text: "),
    r"qwen3-embedding": (_INSTRUCTED, ""),
    r"\be5-.*instruct": (f"{_INSTRUCTED} ", ""),
    r"\be5-(small|base|large)": ("query: ", "passage: "),
    r"bge-(small|base|large)-zh": ("为这个句子生成表示以用于检索相关文章：", ""),
    r"bge-(small|base|large)-en|mxbai-embed-large": (_SEARCH, ""),
}


def known_prefixes(model: str) -> tuple[str, str]:
    """Return what a model was trained to find before a query and a passage. Servers do not add it."""
    name = model.lower().replace("_", "-")
    return next((pair for pattern, pair in _BY_NAME.items() if re.search(pattern, name)), ("", ""))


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


_OLLAMA_URL = re.compile(r"https?://[^/]+:11434/v1(?:/embeddings)?/?")
_V1 = re.compile(r"/v1(?:/embeddings)?/?$")
_KEEP_ALIVE = "1h"


class OpenAiEmbedder(OutsideEmbedder):
    """Any server with OpenAI's embeddings: OpenAI, Ollama, llama-server and gateways."""

    def __init__(
        self,
        url: str,
        model: str,
        api_key_env: str | None = None,
        timeout: float = 60,
        dimensions: int | None = None,
        query_prefix: str | None = None,
        passage_prefix: str | None = None,
        batch_size: int = 64,
        max_tokens: int = MAX_TOKENS,
        keep_alive: str | None = None,
    ) -> None:
        if dimensions is not None and (not isinstance(dimensions, int) or dimensions < 2):
            raise ValueError("dimensions must be a whole number of at least 2")
        if keep_alive is None:
            keep_alive = _KEEP_ALIVE if _OLLAMA_URL.fullmatch(str(url).strip()) else ""
        if not isinstance(keep_alive, str):
            raise ValueError('keep_alive must be a duration such as "30m", or "" for the server\'s own')
        # Ollama unloads a model after five minutes, and heeds keep_alive only on its own endpoint.
        self._is_ollama = bool(keep_alive)
        base, path = (_V1.sub("", str(url).strip()), "/api/embed") if keep_alive else (url, "/embeddings")
        self._endpoint = JsonEndpoint(base, path, api_key_env, timeout)
        super().__init__(self._endpoint.address, model, query_prefix, passage_prefix, batch_size, max_tokens)
        # A server may ignore `dimensions`. The size that counts is the one that comes back.
        self._fields = {"model": model} | ({"dimensions": dimensions} if dimensions else {})
        self._fields |= {"keep_alive": keep_alive} if keep_alive else {"encoding_format": "float"}

    def _send(self, texts: list[str]) -> object:
        try:
            reply = self._endpoint.post({**self._fields, "input": texts})
        except RefusedError as refusal:
            if refusal.status == 413 or (refusal.status != 429 and TOO_LONG.search(refusal.detail)):
                raise TooLongError(refusal.message) from None
            if refusal.status in (400, 422) or "NaN" in refusal.detail:
                raise BadTextError(refusal.message) from None
            raise
        return self._in_order(reply)

    def _in_order(self, reply: Any) -> list[object]:
        try:
            if self._is_ollama:
                return list(reply["embeddings"])
            rows = reply["data"]
            by_place = {row.get("index", place): row["embedding"] for place, row in enumerate(rows)}
        except (LookupError, TypeError, AttributeError):
            error = reply.get("error") if isinstance(reply, dict) else None
            said = f" ({self._endpoint.quote(str(error))})" if error else ""
            raise ProviderError(
                "{source} did not answer with embeddings{said}. Check the url, which usually ends in /v1.",
                source=self._source,
                said=said,
            ) from None
        if by_place.keys() != set(range(len(rows))):
            raise ProviderError(
                "{source} numbered its vectors wrongly, so they cannot be matched to the texts. "
                "Set batch_size to 1.",
                source=self._source,
            )
        return [by_place[place] for place in range(len(rows))]


MAX_OUTPUT_BYTES = 256_000_000


class CommandEmbedder(OutsideEmbedder):
    """A program that reads a JSON array of texts, and prints a JSON array of vectors."""

    def __init__(
        self,
        command: list[str],
        model: str = "command",
        timeout: float = 120,
        query_prefix: str | None = None,
        passage_prefix: str | None = None,
        batch_size: int = 512,
        max_tokens: int = MAX_TOKENS,
    ) -> None:
        self._program = Program("embedding", command, timeout, MAX_OUTPUT_BYTES)
        super().__init__(self._program.name, model, query_prefix, passage_prefix, batch_size, max_tokens)

    def _send(self, texts: list[str]) -> object:
        # ASCII, so that the program's own idea of its input's encoding does not matter.
        printed = self._program.run(f"{json.dumps(texts)}\n".encode())
        try:
            return json.loads(printed)
        except (ValueError, RecursionError):
            raise ProviderError(
                "{source} did not print JSON. It must print an array of vectors, and anything else to "
                "standard error.",
                source=self._source,
            ) from None


Embed = Callable[[list[str]], object]


class CallableEmbedder(OutsideEmbedder):
    """A Python function that takes a list of texts, and returns a vector for each.

    `function` is "package.module:name", "/path/to/file.py:name", or the function itself.
    """

    def __init__(
        self,
        function: str | Embed,
        model: str = "callable",
        query_prefix: str | None = None,
        passage_prefix: str | None = None,
        batch_size: int = 64,
        max_tokens: int = MAX_TOKENS,
    ) -> None:
        if not callable(function) and not _is_address(function):
            raise ValueError('function must look like "package.module:name" or "/full/path/file.py:name"')
        name = function if isinstance(function, str) else getattr(function, "__name__", model)
        source = f'The embedding function "{name}"'
        super().__init__(source, model, query_prefix, passage_prefix, batch_size, max_tokens)
        self._function = function
        self._one_at_a_time = threading.Lock()  # Tokenizers, for one, cannot be shared between threads.

    def _send(self, texts: list[str]) -> object:
        with self._one_at_a_time:
            try:
                if isinstance(self._function, str):
                    self._function = _load(self._function)
                return self._function(texts)
            except (Exception, SystemExit) as error:  # Someone else's code, which must stop no save.
                said = one_line(redact(f"{type(error).__name__}: {error}"), 300)
                raise ProviderError(
                    "{source} failed ({said}). Try it in the Python that vmem is installed in.",
                    source=self._source,
                    said=said,
                ) from error


def _is_address(function: object) -> bool:
    place, _, name = str(function).rpartition(":")
    # A relative path would run whatever file of that name the current repository holds.
    relative = place.endswith(".py") and not os.path.isabs(os.path.expanduser(place))  # noqa: PTH111, PTH117
    return isinstance(function, str) and bool(place and name) and not relative


def _load(address: str) -> Embed:
    place, _, name = address.rpartition(":")
    if place.endswith(".py"):
        function: Embed = runpy.run_path(os.path.expanduser(place))[name]  # noqa: PTH111
    else:
        function = resolve_name(address)
    return function
