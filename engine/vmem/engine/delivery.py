"""Builds the services that search memories and give them to an agent."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from vmem.config.adapters import build_adapter
from vmem.engine.core import CoreServices
from vmem.model.ids import digest, short_id

if TYPE_CHECKING:
    from vmem.curation.eraser import PurgeHook
    from vmem.health.maintenance import Task
    from vmem.injection.context import Context
    from vmem.injection.triggers import Triggers
    from vmem.retrieval.calibrator import Calibrator
    from vmem.retrieval.searcher import Searcher
    from vmem.sessions.ledger import Ledger


class DeliveryServices(CoreServices):
    @cached_property
    def searcher(self) -> Searcher:
        from vmem.retrieval.decay import Decay
        from vmem.retrieval.gate import RelevanceGate
        from vmem.retrieval.rerankers import RawScoreReranker
        from vmem.retrieval.searcher import Searcher

        retrieval = self._settings.retrieval
        return Searcher(
            self._backend,
            self.embeddings,
            build_adapter("retriever", retrieval.retriever),
            build_adapter("reranker", retrieval.reranker, chat=self.chat, base=RawScoreReranker()),
            RelevanceGate(self._settings.injection.gate),
            Decay(retrieval.decay, retrieval.half_life_days),
            retrieval.shortlist,
            with_contradictions=self.caller.actor == "agent",
        )

    @cached_property
    def injection(self) -> Context:
        from vmem.injection.context import Context

        return Context(
            self._backend,
            self.config,
            self.scopes,
            lambda: self.searcher,
            build_adapter("injector", self._settings.injection.injector),
            self.pauses,
            self._ledger,
            self.recaps,
            self._journal.author,
            self.caller.origin,
        )

    @cached_property
    def triggers(self) -> Triggers:
        from vmem.injection.triggers import Triggers

        return Triggers(self.injection)

    @cached_property
    def _ledger(self) -> Ledger:
        from vmem.sessions.ledger import Ledger

        # A data folder can serve several stores, and a delivery must reach its own.
        folder = self.config.paths.data / "deliveries" / short_id(digest(repr(self._settings.backend)))
        return Ledger(self._backend, self.receipts, folder)

    def _purge_hooks(self) -> list[PurgeHook]:
        from vmem.curation.eraser import PurgeHook

        flush = self._ledger.flush
        return [*super()._purge_hooks(), PurgeHook("receipts that wait", flush, lambda _: flush())]

    def _tasks(self) -> list[Task]:
        from vmem.health.maintenance import Task

        return [*super()._tasks(), Task("Receipts", lambda _: self._ledger.flush(), eager=True)]

    @cached_property
    def calibrator(self) -> Calibrator:
        from vmem.retrieval.calibrator import Calibrator

        return Calibrator(self._backend, self.embeddings)
