"""Builds the services that find and resolve conflicts."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from vmem.conflicts.documents import DocumentResolver
from vmem.conflicts.edits import EditResolver
from vmem.conflicts.pairs import PairResolver, Resolver
from vmem.conflicts.service import Conflicts
from vmem.curation.detection.pairs import PAIR_KINDS
from vmem.engine.delivery import DeliveryServices
from vmem.health.maintenance import Task
from vmem.model.conflict import EDIT
from vmem.model.document import DOCUMENT

if TYPE_CHECKING:
    pass


class ConflictServices(DeliveryServices):
    @cached_property
    def conflicts(self) -> Conflicts:
        pairs = PairResolver(self._backend, self.editor)
        resolvers: dict[str, Resolver] = dict.fromkeys(PAIR_KINDS, pairs)
        resolvers[EDIT] = EditResolver(self._backend, self._journal, self.editor, pairs)
        resolvers[DOCUMENT] = DocumentResolver(self._backend, self.editor)
        return Conflicts(self._backend, self._journal, resolvers, self._indexer)

    def _tasks(self) -> list[Task]:
        return [
            *super()._tasks(),
            Task("Conflicts", lambda run: self._pairs.catch_up(run.should_stop)),
            Task("Advice", lambda run: self.conflicts.seek_advice(self.chat, run.should_stop)),
        ]
