"""Wiring. Each service is built when it is first used, so that a prompt pays only for what it needs."""

from __future__ import annotations

import getpass
import socket
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

from vmem.config.adapters import build_adapter
from vmem.config.layers import Config, load_layers
from vmem.config.settings import Adapter, Settings
from vmem.conflicts.edits import EditSettler
from vmem.conflicts.pairs import PAIR_KINDS, PairFinder
from vmem.conflicts.service import Conflicts
from vmem.conflicts.settling import PairSettler, Settler
from vmem.curation.catalog import Catalog
from vmem.curation.editor import Editor
from vmem.curation.eraser import Eraser
from vmem.curation.follow_up import FollowUp
from vmem.curation.outbox import Outbox
from vmem.curation.references import References
from vmem.curation.saver import Saver
from vmem.curation.visits import Visits
from vmem.health.doctor import Doctor
from vmem.health.maintenance import Chore, Maintenance
from vmem.health.problems import Problems
from vmem.injection.context import Context
from vmem.injection.pauses import Pauses
from vmem.injection.receipts import Receipts
from vmem.journal.actions import Actions
from vmem.journal.journal import Journal
from vmem.knowledge.settling import DocumentSettler
from vmem.learning.capture import Capture
from vmem.learning.chat import BudgetedChat
from vmem.learning.checks import learning_checks
from vmem.learning.inbox import Inbox
from vmem.learning.learner import Learner
from vmem.learning.queue import CaptureQueue
from vmem.learning.recaps import Recaps
from vmem.learning.reflection import Reflection
from vmem.learning.resemblance import Resemblance
from vmem.learning.timeline import Timeline
from vmem.model.conflict import EDIT
from vmem.model.document import DOCUMENT
from vmem.model.revision import Caller
from vmem.ports.providers import ChatProvider
from vmem.ports.storage import VectorBackend
from vmem.retrieval.decay import Decay
from vmem.retrieval.embeddings import Embeddings
from vmem.retrieval.gate import RelevanceGate
from vmem.retrieval.rerankers import RawScoreReranker
from vmem.retrieval.searcher import Searcher
from vmem.scopes.directory import Scopes

if TYPE_CHECKING:
    from vmem.knowledge.collections import Collections
    from vmem.knowledge.library import Library
    from vmem.retrieval.calibrating import Calibrator
    from vmem.sync.exchange import Exchange
    from vmem.sync.exporting import Exporter
    from vmem.sync.folder import FolderSync
    from vmem.sync.importing import Importer


class Services:
    def __init__(
        self,
        config: Config,
        caller: Caller,
        backend: VectorBackend,
        embeddings: Embeddings,
        chat: ChatProvider | None = None,
    ) -> None:
        """`chat` takes the place of the configured chat provider."""
        settings, retrieval = config.settings, config.settings.retrieval
        self._backend = backend
        self._settings = settings
        self._journal = journal = Journal(backend, caller, author_of(settings))
        self._pairs = PairFinder(backend, embeddings)
        self._follow_up = FollowUp(embeddings, self._pairs)
        if chat is None and settings.chat.name not in ("none", "host"):
            chat = build_adapter("chat", settings.chat)
        self.config = config
        self.caller = caller
        self.embeddings = embeddings
        self.chat = BudgetedChat(chat, backend, settings.learning.daily_tokens)
        self.problems = Problems(config.paths)
        self.scopes = Scopes(backend, journal, config.folder, settings.scope)
        self.outbox = Outbox(config, backend, journal, self._scopes_at, self._follow_up)
        self.catalog = Catalog(backend, journal, self.scopes)
        self.saver = Saver(backend, journal, self.scopes, self._follow_up, self.outbox)
        self.editor = Editor(backend, journal, self.catalog, self.scopes, self._follow_up)
        self.actions = Actions(backend, journal, self._follow_up)
        self.pauses = Pauses(backend, self.scopes)
        self.receipts = Receipts(backend)
        self.recaps = Recaps(backend, journal, self.scopes)
        self.visits = Visits(backend)
        self.searcher = Searcher(
            backend,
            embeddings,
            build_adapter("retriever", retrieval.retriever),
            build_adapter("reranker", retrieval.reranker, chat=self.chat, base=RawScoreReranker()),
            RelevanceGate(settings.injection.gate),
            Decay(retrieval.decay, retrieval.half_life_days),
            retrieval.shortlist,
            with_rivals=caller.actor == "agent",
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
    def eraser(self) -> Eraser:
        return Eraser(self._backend, self._journal, self.catalog, self.scopes, self.pauses, self.recaps)

    @cached_property
    def references(self) -> References:
        return References([self.recaps.references, self.library.references], self.scopes, self.caller)

    @cached_property
    def conflicts(self) -> Conflicts:
        pairs = PairSettler(self._backend, self.editor)
        settlers: dict[str, Settler] = dict.fromkeys(PAIR_KINDS, pairs)
        settlers[EDIT] = EditSettler(self._backend, self._journal, self.editor, pairs)
        settlers[DOCUMENT] = DocumentSettler(self._backend, self.editor)
        return Conflicts(self._backend, self._journal, settlers, self._follow_up)

    @cached_property
    def inbox(self) -> Inbox:
        return Inbox(
            self._backend,
            self._journal,
            self.scopes,
            self.catalog,
            self.saver,
            self.editor,
            self.searcher,
            self._follow_up,
        )

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self._backend, self.catalog, self.recaps)

    @cached_property
    def learner(self) -> Learner:
        learning = self._settings.learning
        capture = Capture(
            self._backend,
            self._journal,
            self.pauses,
            self.recaps,
            self.inbox,
            Resemblance(self.embeddings, self.searcher),
            self._follow_up,
            auto_approve=learning.auto_approve,
        )
        usual = self._lazily("summarizer", learning.summarizer)
        best = self._lazily("summarizer", Adapter("llm")) if self.chat.available else usual
        return Learner(
            self._backend,
            CaptureQueue(self.config.paths),
            capture,
            self._scopes_at,
            usual,
            best,
            self.problems,
        )

    @cached_property
    def reflection(self) -> Reflection:
        return Reflection(
            self._backend,
            self._journal,
            self.editor,
            Resemblance(self.embeddings, self.searcher),
            self._lazily("promoter", self._settings.learning.promoter),
            self._lazily("invalidator", self._settings.learning.invalidator),
        )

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
    def calibrator(self) -> Calibrator:
        from vmem.retrieval.calibrating import Calibrator

        return Calibrator(self._backend, self.embeddings)

    @cached_property
    def doctor(self) -> Doctor:
        more = {
            "Capture": lambda: learning_checks(self._settings, self.learner, self.chat),
            "Outbox": self.outbox.checks,
            "Sync": self.folder_sync.checks,
        }
        return Doctor(
            self.config, self._backend, self.embeddings, self.scopes, self.pauses, self.problems, more
        )

    @cached_property
    def maintenance(self) -> Maintenance:
        # Only a process inside the host can reach the host's model, so others leave the queue to it.
        needs_host = self._settings.chat.name == "host" and self._settings.learning.summarizer.name == "llm"
        can_capture = self.chat.available or not needs_host
        chores = [
            Chore("Outbox", lambda _: self.outbox.deliver(), eager=True),
            Chore("Purging", lambda _: self.eraser.finish()),
            Chore(
                "Queue",
                lambda run: can_capture and self.learner.drain(run.should_stop, insist=run.insist),
                eager=True,
            ),
            Chore(
                "Sync",
                lambda run: self.folder_sync.run_if_requested(at_once=run.is_last, insist=run.insist),
                eager=True,
            ),
            Chore(
                "Vectors",
                lambda run: run.count_embedded(self.embeddings.fill_all(run.on_progress, run.should_stop)),
            ),
            Chore("Backup", lambda _: self._backend.back_up()),
            Chore("Conflicts", lambda run: self._pairs.catch_up(run.should_stop)),
            Chore("Promoter", lambda run: self.reflection.promote(run.should_stop)),
            Chore("Invalidator", lambda run: self.reflection.invalidate(run.should_stop, insist=run.insist)),
            Chore("Advice", lambda run: self.conflicts.seek_advice(self.chat, run.should_stop)),
        ]
        return Maintenance(
            self.config.paths.data, self._backend, self.embeddings, self.receipts, self.problems, chores
        )

    @cached_property
    def _exporter(self) -> Exporter:
        from vmem.sync.exporting import Exporter

        machine = self._settings.sync.machine or socket.gethostname()
        return Exporter(self._backend, self._journal, self.embeddings, machine)

    @cached_property
    def _importer(self) -> Importer:
        from vmem.sync.importing import Importer

        return Importer(
            self._backend,
            self._journal,
            self.scopes,
            self.conflicts,
            self.eraser,
            self.embeddings,
            self._follow_up,
            build_adapter("merger", self._settings.sync.merger),
        )

    def _lazily(self, port: str, adapter: Adapter) -> Callable[[], Any]:
        return cache(partial(build_adapter, port, adapter, chat=self.chat))

    def _scopes_at(self, folder: str | None) -> Scopes:
        if folder is None:
            return self.scopes
        config = load_layers(self.config.paths, folder, self.config.overrides)
        return Scopes(self._backend, self._journal, folder, config.settings.scope)


def author_of(settings: Settings) -> str:
    try:
        return settings.author or getpass.getuser()
    except (KeyError, OSError, ImportError):  # A container's user may have no name.
        return "me"
