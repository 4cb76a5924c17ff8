"""Builds the services that export, import and sync."""

from __future__ import annotations

import socket
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from vmem.config.adapters import build_adapter
from vmem.engine.knowledge import KnowledgeServices

if TYPE_CHECKING:
    from vmem.curation.eraser import PurgeHook
    from vmem.health.maintenance import Task
    from vmem.model.health import Check
    from vmem.sync.exchange import Exchange
    from vmem.sync.exporter import Exporter
    from vmem.sync.folder import FolderSync
    from vmem.sync.following.sharing import Sharing
    from vmem.sync.following.watcher import FollowedFiles
    from vmem.sync.importer import Importer


class SyncServices(KnowledgeServices):
    @cached_property
    def exchange(self) -> Exchange:
        from vmem.sync.exchange import Exchange
        from vmem.sync.notes import NoteReader
        from vmem.sync.projects import Projects

        def notes(scope: str | None, mapping: Mapping[str, str]) -> NoteReader:
            projects = Projects(self._backend, self._scopes_at, scope, mapping)
            return NoteReader(self._backend, self._journal, self.catalog, projects)

        return Exchange(
            self._backend,
            self.caller,
            self.scopes,
            self._exporter,
            self._importer,
            notes,
            self.followed_files,
        )

    @cached_property
    def followed_files(self) -> FollowedFiles:
        from vmem.sync.following.watcher import FollowedFiles

        return FollowedFiles(self._backend, self._journal, self.scopes)

    @cached_property
    def sharing(self) -> Sharing:
        from vmem.sync.following.sharing import Sharing

        return Sharing(self._backend, self._journal, self.catalog, self.scopes, self.followed_files)

    @cached_property
    def folder_sync(self) -> FolderSync:
        from vmem.sync.folder import FolderSync
        from vmem.sync.folder_settings import FolderSettings

        data = self.config.paths.data
        settings = FolderSettings(self._backend, data)
        return FolderSync(self._backend, data, settings, self.scopes, self._exporter, self._importer)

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
            self._scopes_at,
            self.conflicts,
            self.eraser,
            self.embeddings,
            self._indexer,
            build_adapter("merger", self._settings.sync.merger),
        )

    def _purge_hooks(self) -> list[PurgeHook]:
        from vmem.curation.eraser import PurgeHook

        return [
            *super()._purge_hooks(),
            PurgeHook("sync files", after=lambda _: self.folder_sync.rewrite_files()),
            PurgeHook("the shared file", after=lambda erased: self.sharing.still_holding(erased.texts)),
        ]

    def _tasks(self) -> list[Task]:
        from vmem.health.maintenance import Task

        sync = Task(
            "Sync",
            lambda run: self.folder_sync.run_if_requested(at_once=run.is_last, force=run.force),
            eager=True,
        )
        files = Task(
            "Rule files", lambda run: run.failures.extend(self.followed_files.propose(force=run.force))
        )
        return [*super()._tasks(), sync, files]

    def _checks(self) -> dict[str, Callable[[], Iterable[Check]]]:
        return super()._checks() | {"Sync": self.folder_sync.checks, "Rule files": self.followed_files.checks}
