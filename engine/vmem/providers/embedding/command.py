"""A program as the embedder: it reads a JSON array of texts, and prints a JSON array of vectors."""

import json

from vmem.errors import ProviderError
from vmem.providers.embedding.outside import MAX_TOKENS, OutsideEmbedder
from vmem.providers.program import Program

MAX_OUTPUT_BYTES = 256_000_000


class CommandEmbedder(OutsideEmbedder):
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
