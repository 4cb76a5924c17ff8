"""Limits how often background work asks a model that keeps failing."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from vmem.chat.budget import BudgetedChat, BudgetSpentError
from vmem.chat.replies import LimitedError
from vmem.errors import ProviderError, StoreError, UnbilledError, message_parts
from vmem.model.clock import now
from vmem.model.ids import digest
from vmem.ports.providers import Completion
from vmem.ports.storage import VectorBackend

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
