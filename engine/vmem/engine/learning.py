"""Builds the services that learn from sessions."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from vmem.engine.chat import ChatServices
from vmem.engine.conflicts import ConflictServices

if TYPE_CHECKING:
    from vmem.curation.eraser import PurgeHook
    from vmem.health.maintenance import Run, Task
    from vmem.learning.conversations import Conversations
    from vmem.learning.inbox import Inbox
    from vmem.learning.intake import Intake
    from vmem.learning.learner import Learner
    from vmem.learning.reflection import Reflection
    from vmem.learning.timeline import Timeline
    from vmem.model.health import Check
    from vmem.sessions.archive import Archive


class LearningServices(ConflictServices, ChatServices):
    @cached_property
    def inbox(self) -> Inbox:
        from vmem.learning.inbox import Inbox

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
        from vmem.learning.timeline import Timeline

        return Timeline(self._backend, self.catalog, self.recaps)

    @cached_property
    def conversations(self) -> Conversations:
        from vmem.learning.conversations import Conversations

        return Conversations(self._backend, self._archive, self.recaps, self.eraser, self.caller)

    @cached_property
    def learner(self) -> Learner:
        from vmem.learning.capture import Capture
        from vmem.learning.choice import SummarizerChoice
        from vmem.learning.learner import Learner
        from vmem.learning.queue import CaptureQueue
        from vmem.learning.resemblance import Resemblance
        from vmem.learning.sieve import Sieve

        learning = self._settings.learning
        capture = Capture(
            self._backend,
            self._journal,
            self._intake,
            self._archive,
            self.recaps,
            self.inbox,
            self._indexer,
            self.chat_models,
            auto_approve=learning.auto_approve,
        )
        return Learner(
            self._backend,
            CaptureQueue(self.config.paths),
            capture,
            self._scopes_at,
            SummarizerChoice(learning.summarizer, self.chat, self.chat_models),
            lambda: Sieve(self._backend, Resemblance(self.embeddings, self.searcher), self.searcher),
            self.problems,
            timedelta(seconds=learning.quiet_seconds),
        )

    @cached_property
    def reflection(self) -> Reflection:
        from vmem.learning.reflection import Reflection
        from vmem.learning.resemblance import Resemblance

        return Reflection(
            self._backend,
            self._journal,
            self.editor,
            Resemblance(self.embeddings, self.searcher),
            self._lazily("promoter", self._settings.learning.promoter),
            self._lazily("invalidator", self._settings.learning.invalidator),
        )

    @cached_property
    def _archive(self) -> Archive:
        from vmem.sessions.archive import Archive

        return Archive(self.config.paths.data, self._settings.learning.keep_sessions_days)

    @cached_property
    def _intake(self) -> Intake:
        from vmem.learning.intake import Intake

        return Intake(self._backend, self.pauses, self._archive)

    def _purge_hooks(self) -> list[PurgeHook]:
        from vmem.curation.eraser import PurgeHook

        past = PurgeHook("past sessions", after=self._intake.follow_purge, rewordings=self._intake.rewordings)
        return [*super()._purge_hooks(), past]

    def _tasks(self) -> list[Task]:
        from vmem.health.maintenance import Task
        from vmem.learning.retirement import retire_old_candidates

        def drain(run: Run) -> None:
            if run.force:
                self.chat_models.retry_unreachable()
            # A process that is about to end would pay for a reply that it never reads.
            self.learner.drain(run.should_stop, force=run.force, ask=not run.is_last)

        return [
            *super()._tasks(),
            Task("Queue", drain, eager=True),
            Task("Past sessions", lambda _: self._archive.drop_old()),
            Task("Teammates' purges", lambda _: self._intake.follow_others_purges()),
            Task("Old candidates", lambda _: retire_old_candidates(self._backend, self._journal.as_system())),
            Task("Promoter", lambda run: self.reflection.promote(run.should_stop)),
            Task("Invalidator", lambda run: self.reflection.invalidate(run.should_stop, force=run.force)),
        ]

    def _checks(self) -> dict[str, Callable[[], Iterable[Check]]]:
        from vmem.learning.checks import learning_checks

        return {"Capture": lambda: learning_checks(self.learner, self._archive)} | super()._checks()
