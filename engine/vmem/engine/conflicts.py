"""Builds the services that find and resolve conflicts, and the chat model's other work on notes."""

from __future__ import annotations

from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING

from vmem.engine.chat import ChatServices
from vmem.engine.delivery import DeliveryServices

if TYPE_CHECKING:
    from vmem.conflicts.pairs import Resolver
    from vmem.conflicts.service import Conflicts
    from vmem.health.maintenance import Run, Task


class ConflictServices(DeliveryServices, ChatServices):
    @cached_property
    def conflicts(self) -> Conflicts:
        from vmem.conflicts.service import Conflicts

        return Conflicts(self._backend, self._journal, self._resolvers, self._indexer)

    @cached_property
    def _resolvers(self) -> dict[str, Resolver]:
        from vmem.conflicts.documents import DocumentResolver
        from vmem.conflicts.edits import EditResolver
        from vmem.conflicts.pairs import PairResolver
        from vmem.curation.detection.pairs import PAIR_KINDS
        from vmem.model.conflict import EDIT
        from vmem.model.document import DOCUMENT

        pairs = PairResolver(self._backend, self.editor)
        resolvers: dict[str, Resolver] = dict.fromkeys(PAIR_KINDS, pairs)
        resolvers[EDIT] = EditResolver(self._backend, self._journal, self.editor, pairs)
        resolvers[DOCUMENT] = DocumentResolver(self._backend, self.editor)
        return resolvers

    def _judge(self, run: Run) -> None:
        from vmem.conflicts.judge import Judge

        Judge(self._backend, self._pairs, self._resolvers, self.chat_models).run(
            run.should_stop, force=run.force
        )

    def _write_triggers(self, run: Run) -> None:
        from vmem.injection.trigger_writer import TriggerWriter
        from vmem.model.scope import GLOBAL
        from vmem.scopes.project import known_checkouts

        def checkouts() -> dict[str, PurePath]:
            found, root = known_checkouts(self._backend), self.scopes.project_root()
            # A server's maintenance runs from the file system's root, which is no project.
            here = self.scopes.find().id if root != root.parent else GLOBAL
            return found if here == GLOBAL else {here: root} | found

        writer = TriggerWriter(self._backend, self._journal, self.editor, self.chat_models, checkouts)
        writer.run(run.should_stop, force=run.force)

    def _tasks(self) -> list[Task]:
        from vmem.conflicts.retire import retire_old_conflicts
        from vmem.health.maintenance import Task

        return [
            *super()._tasks(),
            Task("Conflicts", lambda run: self._pairs.catch_up(run.should_stop)),
            Task(
                "Old conflicts",
                lambda _: retire_old_conflicts(self._backend, self._journal.as_system(), self._resolvers),
            ),
            Task("Triggers", self._write_triggers),
            Task("Judge", self._judge),
            Task("Advice", lambda run: self.conflicts.seek_advice(self.chat, run.should_stop)),
        ]
