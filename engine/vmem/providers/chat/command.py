"""A program as the chat model: the prompt goes to its standard input, and what it prints is the reply."""

import os

from vmem.chat.budget import USUAL_CONTEXT_TOKENS
from vmem.config.guard import INSIDE_SUMMARIZER
from vmem.errors import ProviderError, UnbilledError
from vmem.ports.providers import Completion
from vmem.providers.program import Program
from vmem.text.cleaning import clean
from vmem.text.terms import count_tokens

MAX_OUTPUT_BYTES = 2_000_000


class CommandChat:
    def __init__(
        self, command: list[str], timeout: float = 120, context_tokens: int = USUAL_CONTEXT_TOKENS
    ) -> None:
        self.context_tokens = int(context_tokens)
        self._program = Program("chat", command, timeout, MAX_OUTPUT_BYTES)

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion:
        """Run the program. It cannot be told `max_tokens`, so what it prints is counted afterwards."""
        name = self._program.name
        if os.environ.get(INSIDE_SUMMARIZER):
            raise UnbilledError(
                "{name} is not run from inside itself ({variable} is set).",
                name=name,
                variable=INSIDE_SUMMARIZER,
            )
        prompt = clean(f"{instructions}\n\n{material}")
        text = self._program.run(f"{prompt}\n".encode()).strip()
        if not text:
            raise ProviderError(
                "{name} printed nothing. It must read standard input and print a reply.", name=name
            )
        return Completion(text, count_tokens(prompt) + count_tokens(text))
