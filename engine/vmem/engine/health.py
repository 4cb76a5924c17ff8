"""Builds the doctor and the maintenance, from the checks and tasks of every area."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from vmem.engine.sync import SyncServices

if TYPE_CHECKING:
    from vmem.health.doctor import Doctor
    from vmem.health.maintenance import Maintenance
    from vmem.health.tidy import Tidy


class HealthServices(SyncServices):
    @cached_property
    def doctor(self) -> Doctor:
        from vmem.health.doctor import Doctor
        from vmem.health.locks import MaintenanceLock

        return Doctor(
            self.config,
            self._backend,
            self.embeddings,
            self.scopes,
            self.pauses,
            self.problems,
            {**self._checks(), "Maintenance": MaintenanceLock(self.config.paths.data).checks},
        )

    @cached_property
    def tidy(self) -> Tidy:
        from vmem.health.tidy import Tidy

        return Tidy(self._backend, self.caller, self.scopes, self.editor, self.triggers)

    @cached_property
    def maintenance(self) -> Maintenance:
        from vmem.health.maintenance import Maintenance

        # Queued work goes first, since it brings what the other tasks work on.
        tasks = sorted(self._tasks(), key=lambda task: not task.eager)
        return Maintenance(
            self.config.paths.data, self._backend, self.embeddings, self.receipts, self.problems, tasks
        )
