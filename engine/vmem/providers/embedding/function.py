"""A Python function as the embedder: it takes a list of texts, and returns a vector for each."""

import os
import runpy
import threading
from collections.abc import Callable
from pkgutil import resolve_name

from vmem.errors import ProviderError
from vmem.providers.embedding.outside import MAX_TOKENS, OutsideEmbedder
from vmem.text.display import one_line
from vmem.text.secrets import redact

Embed = Callable[[list[str]], object]


class CallableEmbedder(OutsideEmbedder):
    """`function` is "package.module:name", "/path/to/file.py:name", or the function itself."""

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
