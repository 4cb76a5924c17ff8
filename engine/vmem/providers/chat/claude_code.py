"""Claude Code's model, through its command, with no tools, hooks, project files or transcript."""

import re

import msgspec

from vmem.errors import ProviderError
from vmem.ports.providers import Completion
from vmem.providers.chat.command import CommandChat
from vmem.text.display import one_line
from vmem.text.secrets import redact

_SYSTEM_PROMPT = "Follow the instructions at the start of the message. Answer with JSON only."
# Claude Code attaches the file that `@path` names, even with no tools.
_INERT_AT = "\N{FULLWIDTH COMMERCIAL AT}"
_RESULT = re.compile(r'"result":"([^"]+)"')


class _Usage(msgspec.Struct):
    input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    output_tokens: int = 0


class _Result(msgspec.Struct):
    result: str = ""
    is_error: bool = False
    usage: _Usage = msgspec.field(default_factory=_Usage)


class ClaudeCodeChat(CommandChat):
    def __init__(
        self,
        model: str = "haiku",
        program: str = "claude",
        timeout: float = 180,
        context_tokens: int = 48_000,
    ) -> None:
        isolated = ["--safe-mode", "--tools", "", "--no-session-persistence"]
        answer = ["--system-prompt", _SYSTEM_PROMPT, "--output-format", "json", "--model", model]
        super().__init__([program, "-p", *isolated, *answer], timeout, context_tokens)

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion:
        try:
            printed = super().complete(instructions, material.replace("@", _INERT_AT), max_tokens)
        except ProviderError as error:
            if said := _RESULT.search(str(error)):  # It fails with the same JSON, most of which is noise.
                raise _failure(said[1]) from None
            raise
        try:
            found = msgspec.json.decode(printed.text, type=_Result | list[_Result])
            last = found[-1] if isinstance(found, list) else found  # A list, if the user set `verbose`.
        except (msgspec.DecodeError, IndexError):
            raise ProviderError("Claude Code did not print its result as JSON. Update it.") from None
        if last.is_error or not last.result.strip():
            raise _failure(last.result)
        tokens = sum(msgspec.structs.astuple(last.usage))
        return Completion(last.result.replace(_INERT_AT, "@"), tokens or printed.tokens)


def _failure(said: str) -> ProviderError:
    return ProviderError(
        "Claude Code's model failed, and said: {said}", said=one_line(redact(said), 300) or "nothing"
    )
