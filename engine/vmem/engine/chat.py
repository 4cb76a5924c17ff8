"""Builds the services that choose a chat model."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from vmem.engine.core import CoreServices

if TYPE_CHECKING:
    from vmem.chat.consent import Consents
    from vmem.chat.models import ChatModels
    from vmem.model.health import Check


class ChatServices(CoreServices):
    @cached_property
    def consents(self) -> Consents:
        from vmem.chat.consent import Consents

        return Consents(self.config.paths, self.caller, self._settings.learning.daily_tokens)

    @cached_property
    def chat_models(self) -> ChatModels:
        from vmem.chat.models import ChatModels

        return ChatModels(self.config, self._backend, self.consents, self.chat.provider)

    def _checks(self) -> dict[str, Callable[[], Iterable[Check]]]:
        from vmem.chat.checks import chat_checks

        def checks() -> Iterable[Check]:
            lenders = self.consents.granted()
            return chat_checks(self._backend, self.chat.usage(), self._settings.chat.name, lenders)

        return {"Chat": checks} | super()._checks()
