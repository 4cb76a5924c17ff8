"""Builds the services that learn from sessions."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from vmem.config.settings import Adapter
from vmem.engine.chat import ChatServices
from vmem.engine.conflicts import ConflictServices
from vmem.health.maintenance import Task
from vmem.learning.capture import Capture
from vmem.learning.checks import learning_checks
from vmem.learning.inbox import Inbox
from vmem.learning.learner import Learner
from vmem.learning.queue import CaptureQueue
from vmem.learning.reflection import Reflection
from vmem.learning.resemblance import Resemblance
from vmem.learning.timeline import Timeline
from vmem.model.health import Check

if TYPE_CHECKING:
    pass


class LearningServices(ConflictServices, ChatServices):
    @cached_property
    def inbox(self) -> Inbox:
        return Inbox(
            self._backend,
            self._journal,
            self.scopes,
            self.catalog,
            self.saver,
            self.editor,
            self.searcher,
            self._indexer,
        )

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self._backend, self.catalog, self.recaps)

    @cached_property
    def learner(self) -> Learner:
        learning = self._settings.learning
        capture = Capture(
            self._backend,
            self._journal,
            self.pauses,
            self.recaps,
            self.inbox,
            Resemblance(self.embeddings, self.searcher),
            self._indexer,
            self.chat_models,
            auto_approve=learning.auto_approve,
        )
        usual = self._lazily("summarizer", learning.summarizer)
        best = self._lazily("summarizer", Adapter("llm")) if self.chat.available else usual
        return Learner(
            self._backend,
            CaptureQueue(self.config.paths),
            capture,
            self._scopes_at,
            usual,
            best,
            self.problems,
        )

    @cached_property
    def reflection(self) -> Reflection:
        return Reflection(
            self._backend,
            self._journal,
            self.editor,
            Resemblance(self.embeddings, self.searcher),
            self._lazily("promoter", self._settings.learning.promoter),
            self._lazily("invalidator", self._settings.learning.invalidator),
        )

    def _tasks(self) -> list[Task]:
        # Only a process inside the host can reach the host's model, so others leave the queue to it.
        needs_host = self._settings.chat.name == "host" and self._settings.learning.summarizer.name == "llm"
        can_capture = self.chat.available or not needs_host
        return [
            *super()._tasks(),
            Task(
                "Queue",
                lambda run: can_capture and self.learner.drain(run.should_stop, insist=run.insist),
                eager=True,
            ),
            Task("Promoter", lambda run: self.reflection.promote(run.should_stop)),
            Task("Invalidator", lambda run: self.reflection.invalidate(run.should_stop, insist=run.insist)),
        ]

    def _checks(self) -> dict[str, Callable[[], Iterable[Check]]]:
        return {"Capture": lambda: learning_checks(self.learner)} | super()._checks()
