"""Builds the services that store and change memories.

Each module of this package adds one area's services to the class before it. They are built on first use,
so that a prompt pays only for what it needs.
"""

from __future__ import annotations

import getpass
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import Any

from vmem.chat.budget import BudgetedChat
from vmem.config.adapters import build_adapter
from vmem.config.layers import Config, load_layers
from vmem.config.settings import Adapter, Settings
from vmem.curation.catalog import Catalog
from vmem.curation.detection.pairs import PairFinder
from vmem.curation.editor import Editor
from vmem.curation.eraser import Eraser, PurgeHook
from vmem.curation.indexer import Indexer
from vmem.curation.outbox import Outbox
from vmem.curation.replacer import Replacer
from vmem.curation.saver import Saver
from vmem.curation.undo import Actions
from vmem.curation.visits import Visits
from vmem.errors import StoreError
from vmem.health.maintenance import Task
from vmem.journal.journal import Journal
from vmem.journal.reindex import update_index
from vmem.model.deadline import Deadline
from vmem.model.health import Check
from vmem.model.revision import Caller
from vmem.ports.providers import ChatProvider
from vmem.ports.storage import VectorBackend
from vmem.problems import Problems
from vmem.retrieval.embeddings import Embeddings
from vmem.scopes.directory import Scopes
from vmem.sessions.pauses import Pauses
from vmem.sessions.recaps import Recaps
from vmem.sessions.receipts import Receipts


class CoreServices:
    def __init__(
        self,
        config: Config,
        caller: Caller,
        backend: VectorBackend,
        embeddings: Embeddings,
        chat: ChatProvider | None = None,
    ) -> None:
        """`chat` takes the place of the configured chat provider."""
        settings = config.settings
        self._backend = backend
        self._settings = settings
        self._journal = journal = Journal(backend, caller, author_of(settings))
        self._pairs = PairFinder(backend, embeddings)
        self._indexer = Indexer(embeddings, self._pairs)
        if chat is None and settings.chat.name not in ("none", "host"):
            chat = build_adapter("chat", settings.chat)
        self.config = config
        self.caller = caller
        self.embeddings = embeddings
        self.chat = BudgetedChat(chat, backend, settings.learning.daily_tokens)
        self.problems = Problems(config.paths)
        self.scopes = Scopes(backend, journal, config.folder, settings.scope)
        self._outbox = Outbox(config, backend, journal, self._scopes_at, self._indexer)
        self.catalog = Catalog(backend, journal, self.scopes)
        self.saver = Saver(backend, journal, self.scopes, self._indexer, self._outbox)
        self.editor = Editor(backend, journal, self.catalog, self.scopes, self._indexer)
        self.pauses = Pauses(backend, journal, self.scopes)
        self.actions = Actions(backend, journal, self._indexer, self.pauses)
        self.receipts = Receipts(backend)
        self.recaps = Recaps(backend, journal, self.scopes)
        self.visits = Visits(backend)
        # An agent is not kept waiting for all of a large store. Maintenance does what is left.
        with suppress(StoreError):
            update_index(backend, Deadline.after(None if caller.actor == "person" else 2), wait=0.5)

    @cached_property
    def eraser(self) -> Eraser:
        return Eraser(
            self._backend, self._journal, self.catalog, self.scopes, self.pauses, self._purge_hooks()
        )

    @cached_property
    def replacer(self) -> Replacer:
        return Replacer(
            self._backend, self._journal, self.scopes, self.catalog, self.saver, self.editor, self._indexer
        )

    def _purge_hooks(self) -> list[PurgeHook]:
        """Return what the areas so far do about a purge, outside the database."""
        return [PurgeHook("waiting saves", before=lambda: self._outbox.deliver(wait=30))]

    def _lazily(self, port: str, adapter: Adapter) -> Callable[[], Any]:
        return cache(partial(build_adapter, port, adapter, chat=self.chat))

    def _scopes_at(self, folder: str | None, journal: Journal | None = None) -> Scopes:
        if folder is None:
            return self.scopes
        config = load_layers(self.config.paths, folder, self.config.overrides)
        return Scopes(self._backend, journal or self._journal, folder, config.settings.scope)

    def _tasks(self) -> list[Task]:
        """Return the background work of the areas so far."""
        return [
            Task(
                "Index",
                lambda run: update_index(self._backend, Deadline.after(None if run.insist else 1)),
                eager=True,
            ),
            Task("Outbox", lambda run: self._outbox.deliver(wait=30 if run.insist else 1), eager=True),
            Task("Purging", lambda _: self.eraser.finish()),
            Task(
                "Vectors",
                lambda run: run.count_embedded(self.embeddings.fill_all(run.on_progress, run.should_stop)),
            ),
            Task("Backup", lambda _: self._backend.back_up()),
        ]

    def _checks(self) -> dict[str, Callable[[], Iterable[Check]]]:
        """Return the doctor's checks of the areas so far, by name."""
        return {"Outbox": self._outbox.checks}


def author_of(settings: Settings) -> str:
    try:
        return settings.author or getpass.getuser()
    except (KeyError, OSError, ImportError):  # A container's user may have no name.
        return "me"
