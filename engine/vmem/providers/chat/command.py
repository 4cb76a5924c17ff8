"""A program as the chat model: the prompt goes to its standard input, and what it prints is the reply."""

import os
from collections.abc import Callable, Mapping

from vmem.chat.budget import USUAL_CONTEXT_TOKENS
from vmem.chat.replies import refusal
from vmem.config.paths import INSIDE_SUMMARIZER
from vmem.errors import ProviderError, UnbilledError
from vmem.ports.providers import Completion
from vmem.providers.program import Program, ProgramFailedError
from vmem.text.cleaning import clean
from vmem.text.display import one_line
from vmem.text.secrets import redact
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
        return self.run(f"{instructions}\n\n{material}")

    def run(
        self,
        prompt: str,
        environment: Mapping[str, str] = os.environ,
        complaint_in: Callable[[str], str] = lambda _: "",
    ) -> Completion:
        """Return what the program prints. `complaint_in` finds the cause in what a failed run printed."""
        name = self._program.name
        if os.environ.get(INSIDE_SUMMARIZER):
            raise UnbilledError(
                "{name} is not run from inside itself ({variable} is set).",
                name=name,
                variable=INSIDE_SUMMARIZER,
            )
        try:
            text = self._program.run(f"{clean(prompt)}\n".encode(), environment).strip()
        except ProgramFailedError as error:
            said = one_line(redact(complaint_in(error.printed)), 300)
            failure = (
                ProviderError("{name} failed, and said: {said}", name=name, said=said) if said else error
            )
            raise (refusal(said) if said else refusal(error.said, error.message)) or failure from None
        if not text:
            raise ProviderError(
                "{name} printed nothing. It must read standard input and print a reply.", name=name
            )
        return Completion(text, count_tokens(prompt) + count_tokens(text))
