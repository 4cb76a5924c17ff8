"""Decides which chat model, if any, may be given a session or a scope's notes."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Literal

from vmem.chat.budget import USUAL_CONTEXT_TOKENS, BudgetedChat
from vmem.chat.consent import LENDERS, Consents, Offer
from vmem.chat.tries import BackgroundChat, failures, forget_tries
from vmem.config.adapters import build_adapter
from vmem.config.layers import Config
from vmem.config.settings import Adapter
from vmem.errors import UnbilledError
from vmem.locks import locked
from vmem.model.clock import now
from vmem.model.scope import GLOBAL, follow_merges
from vmem.ports.providers import ChatProvider, Completion
from vmem.ports.storage import VectorBackend

Purpose = Literal["sessions", "triggers", "judging"]
CONFIGURED = "configured"
_BY_COMMAND = ("claude-code", "codex")
_USED_IN = "hosts"
_RECEIPTS_SEEN = 200
_TURN_SECONDS = 300


class ChatModels:
    """The configured model and the lent ones. With `force`, a person asked, so failures delay nothing."""

    def __init__(
        self, config: Config, backend: VectorBackend, consents: Consents, configured: ChatProvider | None
    ) -> None:
        self._settings = config.settings
        self._lock_file = config.paths.data / "lent-model.lock"
        self._backend = backend
        self._consents = consents
        self._reachable: dict[str, ChatProvider] = {CONFIGURED: configured} if configured else {}

    def attach(self, host: str, provider: ChatProvider) -> None:
        """Make a host's model reachable from this engine. It is used only once the person has agreed."""
        self._reachable[host] = provider

    def for_notes(self, purpose: Purpose, scope_id: str, *, force: bool = False) -> BackgroundChat | None:
        """Return a model that may read this scope's notes and can be asked now."""
        lenders = (host for host in self._consents.granted() if self._is_used_in(host, scope_id))
        return next(
            self._ready([CONFIGURED] if self._configured_agreed else [*lenders], purpose, force), None
        )

    def reader_of(self, host: str) -> str | None:
        """Name the model that is to read this host's sessions, whether or not it can be asked now."""
        if self._configured_agreed:
            return CONFIGURED
        return (
            host
            if self._settings.learning.summarizer.name in ("rules", "llm") and self._consents.answer(host)
            else None
        )

    def for_sessions(self, model: str, *, force: bool = False) -> BackgroundChat | None:
        """Return the model that `reader_of` named, if it can be asked now."""
        return next(self._ready([model], "sessions", force), None)

    def offers(self) -> list[Offer]:
        """Return the question for each host that is in use here and has had no answer."""
        hosts = [] if self._configured_agreed else [h for h in LENDERS if self._consents.answer(h) is None]
        return [self._consents.offer(host) for host in hosts if self._is_used_in(host, GLOBAL)]

    def note_use(self, host: str, scope_id: str) -> None:
        """Record that a project is used in a host. Call it inside a transaction."""
        if not self._backend.local.get(_USED_IN, key := f"{host}/{scope_id}"):
            self._backend.local.put(_USED_IN, key, scope_id, about=())

    def retry_unreachable(self) -> None:
        """Have the hosts' own servers try again what this process cannot ask their models."""
        for model in (CONFIGURED, *self._consents.granted()):
            if model not in (*self._reachable, *_BY_COMMAND):
                forget_tries(self._backend, model)

    @property
    def _configured_agreed(self) -> bool:
        is_set = CONFIGURED in self._reachable or self._settings.chat.name != "none"
        return is_set and self._settings.learning.summarizer.name == "llm"

    def _ready(self, models: list[str], purpose: Purpose, force: bool) -> Iterator[BackgroundChat]:
        for model in models:
            use = f"{model}/{purpose}"
            if (provider := self._provider(model)) is None:
                continue
            failure = failures(self._backend).get(use)
            if force or failure is None or failure.retry_at <= now():
                chat = BudgetedChat(provider, self._backend, self._settings.learning.daily_tokens, use)
                yield BackgroundChat(chat, self._backend, use, force=force)

    def _provider(self, model: str) -> ChatProvider | None:
        provider = self._reachable.get(model)
        if model == CONFIGURED:
            return provider
        if provider is None and model in _BY_COMMAND:
            provider = build_adapter("chat", Adapter(model, self._settings.learning.lent.get(model, {})))
        return provider and _LentChat(provider, self._lock_file, self._consents, model)

    def _is_used_in(self, host: str, scope_id: str) -> bool:
        """Check whether a session of the project ran in the host. Global notes go to every host in use."""
        scopes = self._backend.scopes.all()
        holds = partial(follow_merges, scopes=scopes)
        captured = {holds(used) for used in self._backend.local.all(_USED_IN, f"{host}/").values()}
        if scope_id in captured or (captured and scope_id == GLOBAL):
            return True
        receipts = self._backend.receipts.page(None if scope_id == GLOBAL else [scope_id], 0, _RECEIPTS_SEEN)
        return any(receipt.origin == host for receipt in receipts)


class _LentChat:
    """Lets one call at a time through to any lent model, across processes, while the consent stands."""

    def __init__(self, provider: ChatProvider, lock_file: Path, consents: Consents, host: str) -> None:
        self._provider = provider
        self._lock_file = lock_file
        self._consents = consents
        self._host = host
        self.context_tokens = getattr(provider, "context_tokens", USUAL_CONTEXT_TOKENS)

    def complete(self, instructions: str, material: str, max_tokens: int) -> Completion:
        busy = UnbilledError("Another vmem process is using the lent model.")
        with locked(self._lock_file, _TURN_SECONDS, busy):
            if not self._consents.answer(self._host):
                raise UnbilledError("{host} no longer lends its model.", host=self._host)
            return self._provider.complete(instructions, material, max_tokens)
