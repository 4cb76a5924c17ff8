"""The one door to a chat provider: it redacts, counts, and keeps to the daily budget."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from vmem.errors import ProviderError, StoreError, UnbilledError
from vmem.model.clock import from_millis, now, to_millis
from vmem.ports.providers import ChatProvider, Completion
from vmem.ports.storage import VectorBackend
from vmem.text.cleaning import clean
from vmem.text.scripts import count_tokens
from vmem.text.secrets import redact

_AREA = "chat"
_LAST_SUCCESS = "last_success"
_DAYS_KEPT = timedelta(days=3)
# Code and JSON take up to twice the estimated tokens, and a chat template adds its own.
_ESTIMATE_MARGIN = 2
_TEMPLATE_TOKENS = 50

_log = logging.getLogger(__name__)


class BudgetSpentError(ProviderError):
    """The call was not made, because it could pass the daily cap."""


@dataclass(frozen=True, slots=True)
class ChatUsage:
    tokens_today: int
    calls_today: int
    daily_tokens: int
    last_success: datetime | None


class BudgetedChat:
    """A ChatProvider. Call it outside any transaction, so that other processes see its reservation."""

    def __init__(self, provider: ChatProvider | None, backend: VectorBackend, daily_tokens: int) -> None:
        self._provider = provider
        self._backend = backend
        self._daily_tokens = daily_tokens

    @property
    def available(self) -> bool:
        return self._provider is not None

    def usage(self) -> ChatUsage:
        tokens, calls = self._counts(_today())
        success = self._backend.local.get(_AREA, _LAST_SUCCESS)
        return ChatUsage(tokens, calls, self._daily_tokens, None if success is None else from_millis(success))

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion:
        if self._provider is None:
            raise ProviderError(
                'No chat provider is set. In the config, set "chat" to {"name": "openai", "options": '
                '{"url": …, "model": …}}, or name "command" or "host".'
            )
        instructions, material = redact(clean(instructions)), redact(clean(material))
        prompt_tokens = count_tokens(instructions) + count_tokens(material)
        reserved = prompt_tokens * _ESTIMATE_MARGIN + _TEMPLATE_TOKENS + max_tokens
        day = _today()
        self._reserve(day, reserved)
        # Any other failure keeps its reservation: a call that timed out may well have been paid for.
        try:
            completion = self._provider.complete(instructions, material, max_tokens)
        except UnbilledError:
            self._resolve(day, -reserved, succeeded=False)
            raise
        self._resolve(day, completion.tokens - reserved, succeeded=True)
        return completion

    def _reserve(self, day: str, tokens: int) -> None:
        with self._backend.transaction():
            spent, _ = self._counts(day)
            if spent + tokens > self._daily_tokens:
                wait = "" if tokens > self._daily_tokens else ", or wait until tomorrow"
                raise BudgetSpentError(
                    f"The chat budget is {self._daily_tokens:,} tokens a day; {spent:,} are spent, and the "
                    f"next call could take {tokens:,}. Raise learning.daily_tokens in the config{wait}."
                )
            self._add(day, tokens, calls=1)

    def _resolve(self, day: str, correction: int, *, succeeded: bool) -> None:
        try:
            with self._backend.transaction():
                self._add(day, correction, calls=0)
                if succeeded:
                    self._backend.local.put(_AREA, _LAST_SUCCESS, to_millis(now()))
        except StoreError as error:
            # The reply is paid for, so it is worth more than an exact count.
            _log.warning("A chat call stays counted at its worst case: %s", error)

    def _counts(self, day: str) -> tuple[int, int]:
        tokens, calls = self._backend.local.get(_AREA, day) or (0, 0)
        return tokens, calls

    def _add(self, day: str, tokens: int, calls: int) -> None:
        spent, made = self._counts(day)
        self._backend.local.put(_AREA, day, [max(0, spent + tokens), made + calls], now() + _DAYS_KEPT)


def _today() -> str:
    return now().astimezone().date().isoformat()
