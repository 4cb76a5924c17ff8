"""The one way to a chat provider: it redacts, keeps to the daily budget, and rests a model that fails."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from vmem.chat.replies import LimitedError
from vmem.errors import ProviderError, StoreError, UnbilledError, message_parts
from vmem.model.clock import from_millis, now, to_millis
from vmem.model.ids import digest
from vmem.ports.providers import ChatProvider, Completion
from vmem.ports.storage import VectorBackend
from vmem.text.cleaning import clean
from vmem.text.secrets import redact
from vmem.text.terms import count_tokens

USUAL_CONTEXT_TOKENS = 32_000
_AREA = "chat"
_LAST_SUCCESS = "last_success"
_DAYS_KEPT = timedelta(days=8)
# Code and JSON take up to twice the estimated tokens, and a chat template adds its own.
_ESTIMATE_MARGIN = 2
_TEMPLATE_TOKENS = 50

_log = logging.getLogger(__name__)


class BudgetSpentError(ProviderError):
    """The call was not made, because it could pass the daily cap."""


class ChatUsage(Struct, frozen=True):
    tokens_today: int
    calls_today: int
    daily_tokens: int
    last_success: datetime | None
    by_use: Mapping[str, int] = field(default_factory=dict)
    """Today's tokens for each `model/purpose`."""


class BudgetedChat:
    """A ChatProvider. Call it outside any transaction, so that other processes see its reservation."""

    def __init__(
        self,
        provider: ChatProvider | None,
        backend: VectorBackend,
        daily_tokens: int,
        use: str = "configured/other",
    ) -> None:
        """`use` is the `model/purpose` that its calls are counted under."""
        self.provider = provider
        self._backend = backend
        self._daily_tokens = daily_tokens
        self._use = use

    @property
    def available(self) -> bool:
        return self.provider is not None

    @property
    def context_tokens(self) -> int:
        """The most that one call's prompt and reply should take, so that it fits the model and the budget."""
        context = getattr(self.provider, "context_tokens", USUAL_CONTEXT_TOKENS)
        return min(context, max(self._daily_tokens // (2 * _ESTIMATE_MARGIN), 4096))

    def usage(self) -> ChatUsage:
        local, day = self._backend.local, _today()
        tokens, calls = self._counts(day)
        success = local.get(_AREA, _LAST_SUCCESS)
        by_use = local.get(_AREA, f"{day}:uses") or {}
        return ChatUsage(tokens, calls, self._daily_tokens, success and from_millis(success), by_use)

    def spent(self, days: int) -> tuple[int, int]:
        """Return the tokens and the calls of today and the days before it, for up to a week."""
        today = now().astimezone().date()
        counts = [self._counts((today - timedelta(days=ago)).isoformat()) for ago in range(days)]
        return sum(tokens for tokens, _ in counts), sum(calls for _, calls in counts)

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion:
        if self.provider is None:
            raise UnbilledError(
                "No chat model is set. Run `vmem install HOST --learn`, or in the config set "
                '"chat" to {"name": "openai", "options": {"url": …, "model": …}}.'
            )
        instructions, material = redact(clean(instructions)), redact(clean(material))
        prompt_tokens = count_tokens(instructions) + count_tokens(material)
        reserved = prompt_tokens * _ESTIMATE_MARGIN + _TEMPLATE_TOKENS + max_tokens
        day = _today()
        self._reserve(day, reserved)
        # Any other failure keeps its reservation: a call that timed out may well have been paid for.
        try:
            completion = self.provider.complete(instructions, material, max_tokens)
        except UnbilledError:
            self._correct(day, -reserved, succeeded=False)
            raise
        self._correct(day, completion.tokens - reserved, succeeded=True)
        return completion

    def _reserve(self, day: str, tokens: int) -> None:
        with self._backend.transaction():
            spent, _ = self._counts(day)
            if spent + tokens > self._daily_tokens:
                raise BudgetSpentError(
                    "The chat budget is {budget} tokens a day; {spent} are spent, and the next call "
                    "could take {tokens}. Raise learning.daily_tokens in the config"
                    + ("." if tokens > self._daily_tokens else ", or wait until tomorrow."),
                    budget=f"{self._daily_tokens:,}",
                    spent=f"{spent:,}",
                    tokens=f"{tokens:,}",
                )
            self._add(day, tokens, calls=1)

    def _correct(self, day: str, correction: int, *, succeeded: bool) -> None:
        try:
            with self._backend.transaction():
                self._add(day, correction, calls=0)
                if succeeded:
                    self._backend.local.put(_AREA, _LAST_SUCCESS, to_millis(now()), about=())
        except StoreError as error:
            # The reply is paid for, so it is worth more than an exact count.
            _log.warning("A chat call stays counted at its worst case: %s", error)

    def _counts(self, day: str) -> tuple[int, int]:
        tokens, calls = self._backend.local.get(_AREA, day) or (0, 0)
        return tokens, calls

    def _add(self, day: str, tokens: int, calls: int) -> None:
        local, expires = self._backend.local, now() + _DAYS_KEPT
        spent, made = self._counts(day)
        local.put(_AREA, day, [max(0, spent + tokens), made + calls], expires, about=())
        uses = local.get(_AREA, f"{day}:uses") or {}
        local.put(
            _AREA,
            f"{day}:uses",
            uses | {self._use: max(0, uses.get(self._use, 0) + tokens)},
            expires,
            about=(),
        )


def _today() -> str:
    return now().astimezone().date().isoformat()


MAX_TRIES = 3
_FAILURES = "chat-failures"
_TRIES = "chat-tries"
_KEPT_FOR = timedelta(days=30)
_LONGEST_REST = timedelta(hours=6)

Answer = TypeVar("Answer")


class GivenUpError(ProviderError):
    """The call was not made, because this very request has failed too often. Others may still work."""


class Failure(Struct, frozen=True):
    """The latest of a model's failures in a row."""

    count: int
    error: str
    at: datetime
    until: datetime | None = None
    """When the provider said to come back."""
    parts: list[Any] | None = None
    """The error's template and values, for translation."""

    @property
    def retry_at(self) -> datetime:
        return self.until or self.at + min(timedelta(minutes=4 ** min(self.count - 1, 5)), _LONGEST_REST)


def failures(backend: VectorBackend) -> dict[str, Failure]:
    """Return the failure of each `model/purpose` whose last call failed."""
    return msgspec.convert(backend.local.all(_FAILURES), dict[str, Failure])


def forget_tries(backend: VectorBackend, model: str) -> None:
    """Let a model be asked everything again, at once."""
    with backend.transaction():
        for key in backend.local.all(_TRIES, f"{model}/"):
            backend.local.remove(_TRIES, key)
        for use, stored in backend.local.all(_FAILURES, f"{model}/").items():
            backend.local.put(_FAILURES, use, stored | {"until": now()}, now() + _KEPT_FOR)


class BackgroundChat:
    """A ChatProvider for one purpose, whose failures are counted and shown in Health."""

    def __init__(self, chat: BudgetedChat, backend: VectorBackend, use: str, *, force: bool) -> None:
        self._chat = chat
        self._backend = backend
        self.use = use
        self._force = force
        self.context_tokens = chat.context_tokens

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion:
        return self._try(instructions, material, max_tokens, lambda completion: completion)

    def ask(
        self, instructions: str, material: str, max_tokens: int, parse: Callable[[str], Answer]
    ) -> Answer:
        """Return the parsed reply. A ProviderError from `parse` counts as the model's failure."""
        return self._try(instructions, material, max_tokens, lambda completion: parse(completion.text))

    def _try(
        self, instructions: str, material: str, max_tokens: int, parse: Callable[[Completion], Answer]
    ) -> Answer:
        local, request = self._backend.local, f"{self.use}/{digest(instructions, material)}"
        tries = local.get(_TRIES, request) or 0
        if tries >= MAX_TRIES and not self._force:
            raise GivenUpError("The chat model failed {count} times at one request.", count=tries)
        # Counted beforehand, since a process that ends during the call has still paid for it.
        self._set_tries(request, tries + 1)
        try:
            answer = parse(self._chat.complete(instructions, material, max_tokens))
        except ProviderError as error:
            if isinstance(error, BudgetSpentError | UnbilledError):
                self._set_tries(request, tries)
            if not isinstance(error, BudgetSpentError):
                until = error.until if isinstance(error, LimitedError) else None
                with self._backend.transaction():
                    count = (local.get(_FAILURES, self.use) or {}).get("count", 0) + 1
                    failure = Failure(count, str(error), now(), until, message_parts(error.message))
                    local.put(_FAILURES, self.use, failure, now() + _KEPT_FOR)
            raise
        with suppress(StoreError), self._backend.transaction():  # The reply is worth more than the count.
            local.remove(_TRIES, request)
            local.remove(_FAILURES, self.use)
        return answer

    def _set_tries(self, request: str, tries: int) -> None:
        with self._backend.transaction():
            self._backend.local.put(_TRIES, request, tries, now() + _KEPT_FOR, about=())
