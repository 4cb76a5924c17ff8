"""Builds the services that store and change memories.

Each module of this package adds one area's services to the class before it. They are built on first use,
so that a prompt pays only for what it needs.
"""

from __future__ import annotations

import getpass
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

from vmem.config.adapters import build_adapter
from vmem.config.layers import Config, load_layers
from vmem.config.settings import Adapter, Settings
from vmem.curation.catalog import Catalog
from vmem.curation.outbox import Outbox
from vmem.errors import StoreError
from vmem.journal.journal import Journal
from vmem.journal.reindex import update_index
from vmem.model.clock import Deadline
from vmem.model.revision import Caller
from vmem.problems import Problems
from vmem.scopes.directory import Scopes

if TYPE_CHECKING:
    from vmem.chat.budget import BudgetedChat
    from vmem.curation.detection.pairs import PairFinder
    from vmem.curation.editor import Editor
    from vmem.curation.eraser import Eraser, PurgeHook
    from vmem.curation.indexer import Indexer
    from vmem.curation.replacer import Replacer
    from vmem.curation.saver import Saver
    from vmem.curation.undo import Actions
    from vmem.curation.visits import Visits
    from vmem.health.maintenance import Task
    from vmem.model.health import Check
    from vmem.ports.providers import ChatProvider
    from vmem.ports.storage import VectorBackend
    from vmem.retrieval.embeddings import Embeddings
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
        """Build what every call needs. `chat` takes the place of the configured chat provider."""
        settings = config.settings
        self._backend = backend
        self._settings = settings
        self._journal = journal = Journal(backend, caller, author_of(settings))
        if chat is None and settings.chat.name not in ("none", "host"):
            chat = build_adapter("chat", settings.chat)
        self._chat_provider = chat
        self.config = config
        self.caller = caller
        self.embeddings = embeddings
        self.problems = Problems(config.paths)
        self.scopes = Scopes(backend, journal, config.folder, settings.scope, config.scope_file)
        self.catalog = Catalog(backend, journal, self.scopes)
        self._outbox = Outbox(config, backend, journal, self._scopes_at, lambda ids: self._indexer.run(ids))
        # An agent is not kept waiting for all of a large store. Maintenance does what is left.
        with suppress(StoreError):
            update_index(backend, Deadline.after(None if caller.actor == "person" else 2), wait=0.5)

    @cached_property
    def chat(self) -> BudgetedChat:
        from vmem.chat.budget import BudgetedChat

        return BudgetedChat(self._chat_provider, self._backend, self._settings.learning.daily_tokens)

    @cached_property
    def saver(self) -> Saver:
        from vmem.curation.saver import Saver

        return Saver(self._backend, self._journal, self.scopes, self._indexer, self._outbox)

    @cached_property
    def editor(self) -> Editor:
        from vmem.curation.editor import Editor

        return Editor(self._backend, self._journal, self.catalog, self.scopes, self._indexer)

    @cached_property
    def actions(self) -> Actions:
        from vmem.curation.undo import Actions

        return Actions(self._backend, self._journal, self._indexer, self.pauses)

    @cached_property
    def pauses(self) -> Pauses:
        from vmem.sessions.pauses import Pauses

        return Pauses(self._backend, self._journal, self.scopes)

    @cached_property
    def receipts(self) -> Receipts:
        from vmem.sessions.receipts import Receipts

        return Receipts(self._backend)

    @cached_property
    def recaps(self) -> Recaps:
        from vmem.sessions.recaps import Recaps

        return Recaps(self._backend, self._journal, self.scopes)

    @cached_property
    def visits(self) -> Visits:
        from vmem.curation.visits import Visits

        return Visits(self._backend)

    @cached_property
    def eraser(self) -> Eraser:
        from vmem.curation.eraser import Eraser

        return Eraser(
            self._backend, self._journal, self.catalog, self.scopes, self.pauses, self._purge_hooks()
        )

    @cached_property
    def replacer(self) -> Replacer:
        from vmem.curation.replacer import Replacer

        return Replacer(
            self._backend, self._journal, self.scopes, self.catalog, self.saver, self.editor, self._indexer
        )

    @cached_property
    def _pairs(self) -> PairFinder:
        from vmem.curation.detection.pairs import PairFinder

        return PairFinder(self._backend, self.embeddings)

    @cached_property
    def _indexer(self) -> Indexer:
        from vmem.curation.indexer import Indexer

        return Indexer(self.embeddings, self._pairs)

    def _purge_hooks(self) -> list[PurgeHook]:
        """Return what the areas so far do about a purge, outside the database."""
        from vmem.curation.eraser import PurgeHook
        from vmem.health.logs import strike_from_logs

        return [
            PurgeHook("waiting saves", before=lambda: self._outbox.deliver(wait=30)),
            PurgeHook("the log", after=lambda erased: strike_from_logs(self.config.paths, erased.texts)),
        ]

    def _lazily(self, port: str, adapter: Adapter) -> Callable[[], Any]:
        return cache(partial(build_adapter, port, adapter, chat=self.chat))

    def _scopes_at(self, folder: str | None, journal: Journal | None = None) -> Scopes:
        if folder is None:
            return self.scopes
        config = load_layers(self.config.paths, folder, self.config.overrides)
        return Scopes(
            self._backend, journal or self._journal, folder, config.settings.scope, config.scope_file
        )

    def _tasks(self) -> list[Task]:
        """Return the background work of the areas so far."""
        from vmem.health.maintenance import Task

        return [
            Task(
                "Index",
                lambda run: update_index(self._backend, Deadline.after(None if run.force else 1)),
                eager=True,
            ),
            Task("Outbox", lambda run: self._outbox.deliver(wait=30 if run.force else 1), eager=True),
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
