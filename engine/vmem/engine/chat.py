"""Builds the services that choose a chat model."""

from collections.abc import Callable, Iterable
from functools import cached_property

from vmem.chat.checks import chat_checks
from vmem.chat.consent import Consents
from vmem.chat.models import ChatModels
from vmem.engine.core import CoreServices
from vmem.model.health import Check


class ChatServices(CoreServices):
    @cached_property
    def consents(self) -> Consents:
        return Consents(self.config.paths, self.caller, self._settings.learning.daily_tokens)

    @cached_property
    def chat_models(self) -> ChatModels:
        return ChatModels(self.config, self._backend, self.consents, self.chat.provider)

    def _checks(self) -> dict[str, Callable[[], Iterable[Check]]]:
        def checks() -> Iterable[Check]:
            lenders = self.consents.granted()
            return chat_checks(self._backend, self.chat.usage(), self._settings.chat.name, lenders)

        return {"Chat": checks} | super()._checks()
