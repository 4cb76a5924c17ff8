"""Builds the services that search memories and give them to an agent."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from vmem.config.adapters import build_adapter
from vmem.engine.core import CoreServices
from vmem.injection.context import Context
from vmem.retrieval.decay import Decay
from vmem.retrieval.gate import RelevanceGate
from vmem.retrieval.rerankers import RawScoreReranker
from vmem.retrieval.searcher import Searcher

if TYPE_CHECKING:
    from vmem.retrieval.calibrator import Calibrator


class DeliveryServices(CoreServices):
    @cached_property
    def searcher(self) -> Searcher:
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
        injection = self._settings.injection
        return Context(
            self._backend,
            self.scopes,
            self.searcher,
            build_adapter("injector", injection.injector),
            self.pauses,
            self.receipts,
            self.recaps,
            injection.budget_tokens,
            self.caller.origin,
            self._settings.knowledge.budget_share,
        )

    @cached_property
    def calibrator(self) -> Calibrator:
        from vmem.retrieval.calibrator import Calibrator

        return Calibrator(self._backend, self.embeddings)
