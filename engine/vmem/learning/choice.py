"""Chooses the summarizer for a host's sessions."""

from functools import cached_property

from vmem.chat.budget import BudgetedChat
from vmem.chat.models import ChatModels
from vmem.config.adapters import build_adapter
from vmem.config.settings import Adapter
from vmem.ports.learning import Summarizer
from vmem.ports.providers import ChatProvider


class SummarizerChoice:
    def __init__(self, configured: Adapter, chat: BudgetedChat, models: ChatModels) -> None:
        self._configured = configured
        self._chat = chat
        self._models = models

    def needs_model(self, host: str) -> bool:
        return self._models.reader_of(host) is not None

    def now(self, host: str, *, force: bool = True) -> Summarizer | None:
        """Return the summarizer, or None if the sessions must wait for a model that cannot be asked now."""
        if (model := self._models.reader_of(host)) is None:
            return self._usual
        chat = self._models.for_sessions(model, force=force)
        return None if chat is None else _with_model(chat)

    def best(self, host: str) -> Summarizer:
        """Return the summarizer for a person who asks for a model's reading, whatever the setting."""
        if self.needs_model(host) and (summarizer := self.now(host)):
            return summarizer
        return _with_model(self._chat) if self._chat.available else self._usual

    @cached_property
    def _usual(self) -> Summarizer:
        summarizer: Summarizer = build_adapter("summarizer", self._configured, chat=self._chat)
        return summarizer


def _with_model(chat: ChatProvider) -> Summarizer:
    summarizer: Summarizer = build_adapter("summarizer", Adapter("llm"), chat=chat)
    return summarizer
