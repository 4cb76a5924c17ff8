"""Chat models: a program that reads the prompt and prints the reply, or a server with OpenAI's API."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from vmem.chat.budget import USUAL_CONTEXT_TOKENS
from vmem.chat.replies import refusal
from vmem.config.paths import INSIDE_SUMMARIZER
from vmem.errors import Message, ProviderError, UnbilledError
from vmem.ports.providers import Completion
from vmem.providers.http import JsonEndpoint, RefusedError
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


_OWN_FIELDS = {"model", "messages", "stream", "n", "max_tokens", "max_completion_tokens"}
# A server without TLS is likely Ollama, which silently cuts a prompt to this by default.
_SMALL_CONTEXT_TOKENS = 4096
_LESS_THINKING = Message(
    'Turn its thinking down, as with "extra": {"reasoning_effort": "none"}, or use another model.'
)


class OpenAiChat:
    """`extra` holds further fields for each request, such as `reasoning_effort`."""

    def __init__(
        self,
        url: str,
        model: str,
        api_key_env: str | None = None,
        timeout: float = 120,
        extra: Mapping[str, Any] | None = None,
        context_tokens: int | None = None,
    ) -> None:
        if not isinstance(model, str) or not model.strip():
            raise ValueError("model must be the name of a model")
        if extra is not None and (not isinstance(extra, Mapping) or _OWN_FIELDS & extra.keys()):
            raise ValueError(f"extra must be an object without {', '.join(sorted(_OWN_FIELDS))}")
        self._endpoint = JsonEndpoint(url, "/chat/completions", api_key_env, timeout)
        self._model = model
        usual = USUAL_CONTEXT_TOKENS if url.lower().startswith("https:") else _SMALL_CONTEXT_TOKENS
        self.context_tokens = int(context_tokens or usual)
        self._extra = dict(extra or {})
        # Ollama ignores max_completion_tokens, which would lift the cap, so the older name is tried first.
        self._limit_field = "max_tokens"
        self._sampling = {"temperature": 0}

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
        reply = self._post(messages, max_tokens)
        text = self._text(reply)
        estimate = sum(map(count_tokens, (instructions, material, text)))
        return Completion(text, _counted_tokens(reply) or estimate)

    def _post(self, messages: list[dict[str, str]], max_tokens: int) -> Any:
        while True:
            body = {"model": self._model, "messages": messages, self._limit_field: max_tokens}
            try:
                return self._endpoint.post({**body, "stream": False, **self._sampling, **self._extra})
            except RefusedError as refusal:
                if refusal.status not in (400, 422) or not self._adapt(refusal.detail):
                    raise

    def _adapt(self, complaint: str) -> bool:
        """Give up a field that was refused, as OpenAI's reasoning models do. Return whether one was."""
        if self._limit_field == "max_tokens" and "max_tokens" in complaint and "support" in complaint:
            self._limit_field = "max_completion_tokens"
        elif self._sampling and "temperature" in complaint:
            self._sampling = {}
        else:
            return False
        return True

    def _text(self, reply: Any) -> str:
        try:
            choice = reply["choices"][0]
            message = choice["message"]
            content = message.get("content") or ""
            if not isinstance(content, str):
                content = "".join(part["text"] for part in content if part["type"] == "text")
        except (LookupError, TypeError, AttributeError):
            error = reply.get("error") if isinstance(reply, dict) else None
            said = f" ({self._endpoint.quote(str(error))})" if error else ""
            raise ProviderError(
                "{address} did not answer with a chat completion{said}. Check url and model.",
                address=self._endpoint.address,
                said=said,
            ) from None
        if not content.strip() and (message.get("reasoning_content") or message.get("reasoning")):
            raise ProviderError(
                "The model {model} thought, but gave no answer. {fix}",
                model=self._model,
                fix=_LESS_THINKING,
            )
        if choice.get("finish_reason") == "length":
            raise ProviderError(
                "The model {model} ran out of tokens before it finished. {fix}",
                model=self._model,
                fix=_LESS_THINKING,
            )
        if not content.strip():
            raise ProviderError(
                "The model {model} gave an empty answer. If that lasts, use another.", model=self._model
            )
        return content


def _counted_tokens(reply: dict[str, Any]) -> int:
    """Return the server's count, or zero if it gives none."""
    usage = reply.get("usage")
    if not isinstance(usage, dict):
        return 0
    total, prompt, completion = (
        count if isinstance(count := usage.get(f"{name}_tokens"), int) else 0
        for name in ("total", "prompt", "completion")
    )
    return max(0, total, prompt + completion)
