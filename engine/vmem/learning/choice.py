"""Chooses the summarizer for a session."""

from functools import cached_property

from msgspec.structs import replace

from vmem.chat.budget import BudgetedChat
from vmem.chat.models import ChatModels
from vmem.config.adapters import build_adapter
from vmem.config.settings import Adapter
from vmem.model.transcript import Account, Transcript
from vmem.ports.learning import Summarizer
from vmem.ports.providers import ChatProvider


class SummarizerChoice:
    def __init__(self, configured: Adapter, chat: BudgetedChat, models: ChatModels) -> None:
        self._configured = configured
        self._chat = chat
        self._models = models

    def with_account(self, transcript: Transcript, *, may_wait: bool = False) -> Transcript:
        """With `may_wait`, a session whose account is out of this process's reach is left for another."""
        return replace(transcript, account=self._models.account_of(transcript, may_wait=may_wait))

    def checked(self, account: Account, *, may_wait: bool) -> Account:
        return self._models.checked(account, may_wait=may_wait)

    def needs_model(self, account: Account) -> bool:
        return self._models.reader_of(account) is not None

    def now(self, account: Account, *, force: bool = True) -> Summarizer | None:
        """Return the summarizer, or None if the sessions must wait for a model that cannot be asked now."""
        if not self.needs_model(account):
            return self._usual
        chat = self._models.for_sessions(account, force=force)
        return None if chat is None else _with_model(chat)

    def best(self, account: Account) -> Summarizer:
        """Return the summarizer for a person who asks for a model's reading, whatever the setting."""
        if self.needs_model(account) and (summarizer := self.now(account)):
            return summarizer
        return _with_model(self._chat) if self._chat.available else self._usual

    @cached_property
    def _usual(self) -> Summarizer:
        summarizer: Summarizer = build_adapter("summarizer", self._configured, chat=self._chat)
        return summarizer


def _with_model(chat: ChatProvider) -> Summarizer:
    summarizer: Summarizer = build_adapter("summarizer", Adapter("llm"), chat=chat)
    return summarizer
