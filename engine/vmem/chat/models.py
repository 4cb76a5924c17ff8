"""Decides which chat model, if any, may be given a session or a scope's notes."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

import msgspec
from msgspec.structs import replace

from vmem.chat.accounts import Accounts
from vmem.chat.budget import (
    USUAL_CONTEXT_TOKENS,
    BackgroundChat,
    BudgetedChat,
    failures,
    forget_tries,
)
from vmem.chat.consent import ConsentOffer, Consents
from vmem.config.adapters import build_adapter
from vmem.config.layers import Config
from vmem.config.paths import find_program
from vmem.config.settings import Adapter
from vmem.errors import Message, UnbilledError, stored_message
from vmem.locks import locked
from vmem.model.clock import now
from vmem.model.health import Check
from vmem.model.scope import GLOBAL, follow_merges
from vmem.model.transcript import Account, Transcript
from vmem.ports.hosts import Host, all_hosts, find_host
from vmem.ports.providers import ChatProvider, Completion
from vmem.ports.storage import VectorBackend

Purpose = Literal["sessions", "triggers", "judging"]
CONFIGURED = "configured"
_USED_IN = "hosts"
_ACCOUNTS = "accounts"
_WITHHELD = "withheld"
_WITHHELD_SHOWN_FOR = timedelta(days=3)
_RECEIPTS_SEEN = 200
_TURN_SECONDS = 300
_SPENT = {
    "sessions": "{model}: {tokens} tokens today on reading sessions.",
    "triggers": "{model}: {tokens} tokens today on the triggers of notes.",
    "judging": "{model}: {tokens} tokens today on comparing notes.",
    "other": "{model}: {tokens} tokens today on advice and reranking.",
}
_REASONS = {
    "unknown": "{model} was not given a session, since vmem cannot tell which provider and account it used.",
    "several": "{model} was not given a session, since more than one provider or account may have heard it.",
    "unreachable": "{model} was not given a session, since vmem cannot reach the account that it used.",
}


@runtime_checkable
class PluginChat(Protocol):
    def through(self, account: Account) -> ChatProvider | None:
        """Return the host's model at this account, if the plugin can ask it now."""


class ChatModels:
    """The configured model and the lent ones. With `force`, a person asked, so failures delay nothing."""

    def __init__(
        self, config: Config, backend: VectorBackend, consents: Consents, configured: ChatProvider | None
    ) -> None:
        self._settings = config.settings
        self._lock_file = config.paths.data / "lent-model.lock"
        self._backend = backend
        self._consents = consents
        self._accounts = Accounts(config.paths)
        self._configured = configured
        self._attached: dict[str, ChatProvider] = {}

    def attach(self, host: str, provider: ChatProvider) -> None:
        """Make a host's model reachable from this engine. It is used only once the person has agreed."""
        self._attached[host] = provider

    def for_notes(self, purpose: Purpose, scope_id: str, *, force: bool = False) -> BackgroundChat | None:
        """Return a model that can be asked now, at an account that has heard a session of this scope."""
        if self._configured_agreed:
            return self._ready(CONFIGURED, self._configured, purpose, force)
        scopes = self._backend.scopes.all()
        for key, stored in self._backend.local.all(_ACCOUNTS).items():
            if scope_id in (GLOBAL, follow_merges(key.partition("/")[0], scopes)):
                account = msgspec.convert(stored, Account)
                if chat := self._ready(account.host, self._lent(account), purpose, force):
                    return chat
        return None

    def account_of(self, transcript: Transcript, *, may_wait: bool) -> Account:
        """Return the account that heard a session. Health is told if the session is withheld from it."""
        if not (host := _host(transcript.host)).lends_model:
            return Account(transcript.host)
        account = self.checked(self._accounts.of(transcript, host), may_wait=may_wait)
        if not self._is_lent(host.name):
            return account
        if account.withheld:
            with self._backend.transaction():
                key, expires = f"{host.name}/{account.withheld}", now() + _WITHHELD_SHOWN_FOR
                self._backend.local.put(_WITHHELD, key, True, expires, about=())
        elif host.hooks:  # Another process, with other variables, is not to guess anew.
            self._accounts.record(transcript.session_id, account, was_seen=False)
        return account

    def checked(self, account: Account, *, may_wait: bool) -> Account:
        """Withhold a session whose account this process cannot reach, unless it may wait for one that can."""
        host = _host(account.host)
        if account.withheld or not self._is_lent(account.host) or self._lent(account):
            return account
        can_wait = Path(account.folder).is_dir() if host.has_plugin else may_wait
        return account if can_wait else replace(account, withheld="unreachable")

    def reader_of(self, account: Account) -> str | None:
        """Name the model that is to read a session of this account, whether or not it can be asked now."""
        if self._configured_agreed:
            return CONFIGURED
        return account.host if self._is_lent(account.host) and not account.withheld else None

    def for_sessions(self, account: Account, *, force: bool = False) -> BackgroundChat | None:
        """Return the model that `reader_of` names, if it can be asked now."""
        if self._configured_agreed:
            return self._ready(CONFIGURED, self._configured, "sessions", force)
        return self._ready(account.host, self._lent(account), "sessions", force)

    def offers(self) -> list[ConsentOffer]:
        """Return the question for each host that is in use here and has had no answer."""
        used = {key.partition("/")[0] for key in self._backend.local.all(_USED_IN)}
        used |= {receipt.origin for receipt in self._backend.receipts.page(None, 0, _RECEIPTS_SEEN)}
        hosts = (
            []
            if self._configured_agreed
            else [h.name for h in all_hosts() if h.lends_model and h.name in used]
        )
        return [self._consents.offer(host) for host in hosts if self._consents.answer(host) is None]

    def note_use(self, account: Account, scope_id: str) -> None:
        """Record that a project is used in a host, and at which account. Call it inside a transaction."""
        self._backend.local.put(_USED_IN, f"{account.host}/{scope_id}", scope_id, about=())
        if account.identity:
            key = f"{scope_id}/{account.identity}"
            self._backend.local.put(_ACCOUNTS, key, replace(account, withheld=""), about=())

    def retry_unreachable(self) -> None:
        """Have the hosts' own servers try again what this process cannot ask their models."""
        plugins = [host for host in self._consents.granted() if _host(host).has_plugin]
        for model in (*([] if self._configured else [CONFIGURED]), *plugins):
            if model not in self._attached:
                forget_tries(self._backend, model)

    def checks(self) -> Iterator[Check]:
        """Yield the doctor's checks: what was spent, on what, and what is failing or withheld."""
        usage = BudgetedChat(None, self._backend, self._settings.learning.daily_tokens).usage()
        configured, lenders = self._settings.chat.name, self._consents.granted()
        names = {CONFIGURED: configured} | {host.name: host.title for host in all_hosts()}
        in_use = [*([CONFIGURED] if configured != "none" else []), *lenders]
        if not in_use and not usage.calls_today:
            return
        total = Message(
            "{spent} of {budget} tokens today. Calls: {calls}. Models: {models}.",
            spent=f"{usage.tokens_today:,}",
            budget=f"{usage.daily_tokens:,}",
            calls=usage.calls_today,
            models=", ".join(names.get(model, model) for model in in_use) or "-",
        )
        yield Check("Chat", "green", total)
        for use, tokens in sorted(usage.by_use.items()):
            model, _, purpose = use.partition("/")
            yield Check(
                "Chat", "green", Message(_SPENT[purpose], model=names.get(model, model), tokens=f"{tokens:,}")
            )
        for use, failure in sorted(failures(self._backend).items()):
            if (model := use.partition("/")[0]) in in_use:
                detail = Message(
                    "{model} is failing. Failures in a row: {count}. {error}",
                    model=names.get(model, model),
                    count=failure.count,
                    error=stored_message(failure.error, failure.parts),
                )
                yield Check("Chat", "yellow", detail, "Its work is kept. `vmem maintain` tries again.")
        for key in self._backend.local.all(_WITHHELD):
            if (model := key.partition("/")[0]) in lenders:
                detail = Message(_REASONS[key.partition("/")[2]], model=names[model])
                yield Check(
                    "Chat",
                    "yellow",
                    detail,
                    "The rules read it instead. `vmem summarize` can use a model that you set.",
                )
        for host in (_host(name) for name in lenders if name not in self._attached):
            program = self._options(host.name).get("program", host.program)
            if not (host.has_plugin or find_program(str(program))):
                detail = Message(
                    "{host} lends its model, but {program} is not on PATH. A desktop app cannot be asked.",
                    host=host.title,
                    program=program,
                )
                mend = Message(
                    "Install its command-line program, or set learning.lent.{host}.program.", host=host.name
                )
                yield Check("Chat", "yellow", detail, mend)

    @property
    def _configured_agreed(self) -> bool:
        is_set = self._configured is not None or self._settings.chat.name != "none"
        return is_set and self._settings.learning.summarizer.name == "llm"

    def _is_lent(self, host: str) -> bool:
        """Check whether the host's own model is the one to read its sessions."""
        is_wanted = (
            self._settings.learning.summarizer.name in ("rules", "llm") and not self._configured_agreed
        )
        return is_wanted and bool(self._consents.answer(host))

    def _options(self, host: str) -> dict[str, Any]:
        return self._settings.learning.lent.get(host, {})

    def _ready(
        self, model: str, provider: ChatProvider | None, purpose: Purpose, force: bool
    ) -> BackgroundChat | None:
        use = f"{model}/{purpose}"
        failure = provider and failures(self._backend).get(use)
        if provider is None or (failure and failure.retry_at > now() and not force):
            return None
        chat = BudgetedChat(provider, self._backend, self._settings.learning.daily_tokens, use)
        return BackgroundChat(chat, self._backend, use, force=force)

    def _lent(self, account: Account) -> ChatProvider | None:
        """Return the host's model at this very account, if it is lent and this process can reach it."""
        if not (account.identity and self._consents.answer(name := account.host)):
            return None
        provider = self._attached.get(name)
        if isinstance(provider, PluginChat):
            provider = provider.through(account)
        elif provider is None and _host(name).reaches(account):
            provider = build_adapter("chat", Adapter(name, self._options(name)), account=account)
        return provider and _LentChat(provider, self._lock_file, self._consents, name)


def _host(name: str) -> Host:
    return find_host(name) or Host()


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
