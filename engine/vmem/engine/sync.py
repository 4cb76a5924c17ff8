"""Builds the services that export, import and sync."""

from __future__ import annotations

import socket
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from vmem.config.adapters import build_adapter
from vmem.engine.knowledge import KnowledgeServices
from vmem.health.maintenance import Task
from vmem.model.health import Check

if TYPE_CHECKING:
    from vmem.sync.exchange import Exchange
    from vmem.sync.exporter import Exporter
    from vmem.sync.folder import FolderSync
    from vmem.sync.importer import Importer


class SyncServices(KnowledgeServices):
    @cached_property
    def exchange(self) -> Exchange:
        from vmem.sync.exchange import Exchange
        from vmem.sync.notes import NoteReader

        notes = partial(NoteReader, self._backend, self._journal, self.catalog, self.scopes)
        return Exchange(self._backend, self.caller, self.scopes, self._exporter, self._importer, notes)

    @cached_property
    def folder_sync(self) -> FolderSync:
        from vmem.sync.folder import FolderSync

        return FolderSync(self._backend, self.config.paths.data, self._exporter, self._importer)

    @cached_property
    def _exporter(self) -> Exporter:
        from vmem.sync.exporter import Exporter

        machine = self._settings.sync.machine or socket.gethostname()
        return Exporter(self._backend, self._journal, self.embeddings, machine)

    @cached_property
    def _importer(self) -> Importer:
        from vmem.sync.importer import Importer

        return Importer(
            self._backend,
            self._journal,
            self.scopes,
            self.conflicts,
            self.eraser,
            self.embeddings,
            self._indexer,
            build_adapter("merger", self._settings.sync.merger),
        )

    def _tasks(self) -> list[Task]:
        sync = Task(
            "Sync",
            lambda run: self.folder_sync.run_if_requested(at_once=run.is_last, insist=run.insist),
            eager=True,
        )
        return [*super()._tasks(), sync]

    def _checks(self) -> dict[str, Callable[[], Iterable[Check]]]:
        return super()._checks() | {"Sync": self.folder_sync.checks}
