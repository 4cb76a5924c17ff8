"""Any server with OpenAI's embeddings: OpenAI, Ollama, llama-server and gateways."""

import re
from typing import Any

from vmem.errors import ProviderError
from vmem.ports.providers import BadTextError
from vmem.providers.embedding.outside import MAX_TOKENS, OutsideEmbedder, TooLongError
from vmem.providers.http import TOO_LONG, JsonEndpoint, RefusedError

_OLLAMA_URL = re.compile(r"https?://[^/]+:11434/v1(?:/embeddings)?/?")
_V1 = re.compile(r"/v1(?:/embeddings)?/?$")
_KEEP_ALIVE = "1h"


class OpenAiEmbedder(OutsideEmbedder):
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
