"""Builds the services for documents and collections."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from vmem.config.adapters import build_adapter
from vmem.curation.references import References
from vmem.engine.learning import LearningServices

if TYPE_CHECKING:
    from vmem.knowledge.collections import Collections
    from vmem.knowledge.library import Library


class KnowledgeServices(LearningServices):
    @cached_property
    def library(self) -> Library:
        from vmem.knowledge.ingest import Ingest
        from vmem.knowledge.library import Library

        def ingest() -> Ingest:
            chunker = self._settings.knowledge.chunker
            return Ingest(
                self._backend,
                self.embeddings,
                build_adapter("chunker", chunker),
                repr(chunker),
                self._journal.author,
            )

        return Library(self._backend, self._journal, self.scopes, self.embeddings, self.searcher, ingest)

    @cached_property
    def collections(self) -> Collections:
        from vmem.knowledge.collections import Collections

        return Collections(self._backend, self._journal, self.scopes, self.searcher, lambda: self.injection)

    @cached_property
    def references(self) -> References:
        return References([self.recaps.references, self.library.references], self.scopes, self.caller)
