"""Builds the services for documents and collections."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from vmem.config.adapters import build_adapter
from vmem.engine.learning import LearningServices
from vmem.model.clock import Deadline

if TYPE_CHECKING:
    from vmem.curation.eraser import PurgeHook
    from vmem.curation.references import References
    from vmem.health.maintenance import Run, Task
    from vmem.knowledge.collections import Collections
    from vmem.knowledge.ingest import Cutter
    from vmem.knowledge.library import Library

_REFRESH_SECONDS = 30


class KnowledgeServices(LearningServices):
    _next_refresh = Deadline(0)

    @cached_property
    def library(self) -> Library:
        from vmem.knowledge.ingest import Ingest
        from vmem.knowledge.library import Library

        def ingest() -> Ingest:
            return Ingest(self._backend, self.embeddings, self._cutter(), self._journal.author)

        return Library(self._backend, self._journal, self.scopes, self.embeddings, self.searcher, ingest)

    @cached_property
    def collections(self) -> Collections:
        from vmem.knowledge.collections import Collections

        return Collections(self._backend, self._journal, self.scopes, self.searcher, lambda: self.injection)

    @cached_property
    def references(self) -> References:
        from vmem.curation.references import References

        return References([self.recaps.references, self.library.references], self.scopes, self.caller)

    def _cutter(self) -> Cutter:
        from vmem.knowledge.ingest import Cutter

        chunker = self._settings.knowledge.chunker
        return Cutter(build_adapter("chunker", chunker), repr(chunker))

    def _refresh_documents(self, run: Run) -> None:
        from vmem.knowledge.refresh import Refresher

        if run.force or self._next_refresh.passed():
            self._next_refresh = Deadline.after(_REFRESH_SECONDS)
            Refresher(self._backend, self._journal, self._cutter).run(run.should_stop)

    def _tasks(self) -> list[Task]:
        from vmem.health.maintenance import Task

        # First, so that the tasks that embed and compare meet the new passages in the same pass.
        return [Task("Documents", self._refresh_documents), *super()._tasks()]

    def _purge_hooks(self) -> list[PurgeHook]:
        from vmem.curation.eraser import PurgeHook
        from vmem.knowledge.staging import Staging

        staged = PurgeHook("staged documents", after=lambda _: Staging(self._backend).drop_purged())
        return [*super()._purge_hooks(), staged]
