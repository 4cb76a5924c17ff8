"""The Engine: it opens a store, builds each service on first use, and offers the commonest calls."""

from __future__ import annotations

import getpass
import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from msgspec.structs import replace

from vmem.config.adapters import build_adapter
from vmem.config.layers import Config, load_config, load_layers
from vmem.config.settings import Settings
from vmem.curation.catalog import Catalog
from vmem.engine import wiring
from vmem.errors import InvalidInputError, StoreError, VmemError
from vmem.health.logs import start_logging
from vmem.journal.journal import Journal
from vmem.journal.reindex import update_index
from vmem.model.authorship import shell_actor, shell_caller
from vmem.model.clock import Deadline
from vmem.model.health import Stats, Worth
from vmem.model.ids import digest, short_id
from vmem.model.injection import AgentAction, Block
from vmem.model.memory import Draft, Kind, Saved
from vmem.model.progress import OnProgress, ignore_progress
from vmem.model.query import Filters, Hit, Selection
from vmem.model.revision import Caller
from vmem.policy import GuardedEngine, check_overrides
from vmem.ports.providers import ChatProvider, EmbeddingProvider
from vmem.ports.storage import VectorBackend
from vmem.problems import Problems
from vmem.retrieval.embeddings import Embeddings
from vmem.scopes.directory import Scopes
from vmem.spool import Spool, adopt_older

if TYPE_CHECKING:
    from vmem.curation.detection import Indexer, PairFinder
    from vmem.curation.editor import Editor, Replacer
    from vmem.curation.eraser import Eraser
    from vmem.curation.saver import Saver
    from vmem.curation.undo import Actions, Visits

log = logging.getLogger(__name__)
_NO_FILTERS = Filters()


class Engine:
    """One store, seen from one folder by one caller. Safe to share between threads.

    A service is imported and built when it is first used, so that a prompt pays only for what it needs.
    """

    # Searching, and giving notes to an agent
    searcher = cached_property(wiring.searcher)
    injection = cached_property(wiring.injection)
    triggers = cached_property(wiring.triggers)
    calibrator = cached_property(wiring.calibrator)
    pauses = cached_property(wiring.pauses)
    receipts = cached_property(wiring.receipts)
    recaps = cached_property(wiring.recaps)
    _ledger = cached_property(wiring.ledger)

    # Chat models and conflicts
    _resolvers = cached_property(wiring.resolvers)
    chat = cached_property(wiring.chat)
    consents = cached_property(wiring.consents)
    chat_models = cached_property(wiring.chat_models)
    conflicts = cached_property(wiring.conflicts)

    # Learning from sessions
    inbox = cached_property(wiring.inbox)
    learner = cached_property(wiring.learner)
    reflection = cached_property(wiring.reflection)
    timeline = cached_property(wiring.timeline)
    conversations = cached_property(wiring.conversations)
    _archive = cached_property(wiring.archive)
    _intake = cached_property(wiring.intake)

    # Documents
    library = cached_property(wiring.library)
    collections = cached_property(wiring.collections)
    references = cached_property(wiring.references)

    # Exports, imports and sync
    exchange = cached_property(wiring.exchange)
    _importer = cached_property(wiring.importer)
    _exporter = cached_property(wiring.exporter)
    claude_memory = cached_property(wiring.claude_memory)
    followed_files = cached_property(wiring.followed_files)
    sharing = cached_property(wiring.sharing)
    folder_sync = cached_property(wiring.folder_sync)

    # Health
    doctor = cached_property(wiring.doctor)
    tidy = cached_property(wiring.tidy)
    maintenance = cached_property(wiring.maintenance)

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
        self._owns_store = False
        self.store_folder = store_folder(config, backend.address)
        self.config = config
        self.caller = caller
        self.embeddings = embeddings
        self.problems = Problems(config.paths)
        self.scopes = Scopes(backend, journal, config.folder, settings.scope, config.scope_file)
        self.catalog = Catalog(backend, journal, self.scopes)
        # An agent is not kept waiting for all of a large store. Maintenance does what is left.
        with suppress(StoreError):
            update_index(backend, Deadline.after(None if caller.actor == "person" else 2), wait=0.5)

    @classmethod
    def open(
        cls,
        home: str | Path | None = None,
        *,
        folder: str | Path | None = None,
        overrides: Sequence[str] = (),
        caller: Caller | None = None,
        download: bool = True,
        on_progress: OnProgress = ignore_progress,
        embedder: EmbeddingProvider | None = None,
    ) -> Self:
        """Open the store in `home` (else VMEM_HOME, else the usual folders) for the project in `folder`.

        With `download=False` no call waits for the model to be fetched; maintenance still fetches it.
        `embedder` takes the place of the configured one.
        """
        caller = caller or shell_caller()
        if shell_actor() == "agent":  # Elsewhere, the settings are those of the program that hosts it.
            check_overrides(caller, overrides)
        config = load_config(home, folder, overrides)
        settings = config.settings
        start_logging(config.paths, settings.log_level)
        for warning in config.warnings:
            log.warning("%s", warning)
        if embedder is None and settings.embedder.name != "none":
            embedder = build_adapter("embedder", settings.embedder)
        backend: VectorBackend = build_adapter(
            "backend", settings.backend, data_folder=config.paths.data, person=author_of(settings)
        )
        try:
            problems = Problems(config.paths)
            default = partial(build_adapter, "embedder", Settings().embedder)
            embeddings = Embeddings(
                embedder, default, backend, problems, download=download, on_progress=on_progress
            )
            engine = cls(config, caller, backend, embeddings)
            engine._owns_store = True
            author, setting = author_of(settings), repr(settings.backend)
            adopt_older(config.paths.data, engine.store_folder, backend.address, author, setting)
            with suppress(VmemError):  # Maintenance tries again, and reports what stops it.
                engine._deliver_saves()
            return engine._guarded()
        except BaseException:
            backend.close()
            raise

    def view(
        self, caller: Caller, folder: str | Path | None = None, *, chat: ChatProvider | None = None
    ) -> Self:
        """The same store and model for another caller or project, with the config read afresh.

        `chat` takes the place of the configured provider. A view needs no closing, and ends with its engine.
        """
        config = load_layers(self.config.paths, str(folder or self.config.folder), self.config.overrides)
        return type(self)(config, caller, self._backend, self.embeddings, chat)._guarded()

    def remember(
        self,
        text: str,
        scope: str | None = None,
        *,
        title: str | None = None,
        kind: Kind | None = None,
        topic: str | None = None,
        tags: Sequence[str] = (),
        metadata: Mapping[str, Any] | None = None,
        importance: int | None = None,
        pinned: bool = False,
        ttl: timedelta | None = None,
        files: Sequence[str] = (),
        cues: Sequence[str] = (),
        commands: Sequence[str] = (),
        errors: Sequence[str] = (),
        guard: bool = False,
        source: str | None = None,
    ) -> Saved:
        draft = Draft(text, title, kind, topic, tags, metadata or {}, importance, pinned, ttl, files)
        draft = replace(draft, cues=cues, commands=commands, errors=errors, guard=guard, source=source)
        return self.saver.save([draft], scope)[0]

    def remember_many(self, texts: Iterable[str | Draft], scope: str | None = None) -> list[Saved]:
        """Batched, one action for undo, and embedded when it returns."""
        if isinstance(texts, str | bytes):
            raise InvalidInputError("remember_many takes a list of texts. For one text, use remember.")
        return self.saver.save((Draft(text) if isinstance(text, str) else text for text in texts), scope)

    def recall(
        self, query: str, scope: str | None = None, *, limit: int = 10, filters: Filters = _NO_FILTERS
    ) -> list[Hit]:
        """Search the memories and documents of the scope and `global`, best first."""
        selection = Selection(self.scopes.visible(scope), filters, corpus="both")
        return self.searcher.recall(query, selection, limit)

    def context(
        self, prompt: str, scope: str | None = None, *, session: str | None = None, agent: str | None = None
    ) -> Block:
        """Return the notes to give an agent for this prompt, and leave a receipt."""
        return self.injection.deliver(prompt, scope, session, agent=agent)

    def context_for(
        self,
        files: Sequence[str] = (),
        command: str = "",
        output: str = "",
        failed: bool = False,
        editing: bool = False,
        scope: str | None = None,
        session: str | None = None,
        agent: str | None = None,
    ) -> Block:
        """Return the notes for one action of an agent's. Paths are absolute, or from the project's root."""
        paths = [str(path) for path in ([files] if isinstance(files, str | Path) else files)]
        action = AgentAction(tuple(paths), command, output, failed, editing)
        return self.injection.for_action(action, scope, session, agent=agent)

    def stats(self, scope_ids: tuple[str, ...] | None = None) -> Stats:
        from vmem.health.stats import gather_stats

        return gather_stats(self._backend, self.embeddings, scope_ids)

    def worth(self, scope: str | None = None) -> Worth:
        from vmem.health.stats import gather_worth

        return gather_worth(self._backend, self.receipts, self.chat, self.scopes.find(scope))

    def sequence(self) -> int:
        """Rises whenever any process changes the store. Cheap enough to poll."""
        return self._backend.sequence()

    def close(self) -> None:
        if self._owns_store:
            self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    @cached_property
    def saver(self) -> Saver:
        from vmem.curation.saver import Saver

        return Saver(
            self._backend, self._journal, self._scopes_at, self._indexer, self.config, self.store_folder
        )

    @cached_property
    def editor(self) -> Editor:
        from vmem.curation.editor import Editor

        return Editor(self._backend, self._journal, self.catalog, self.scopes, self._indexer)

    @cached_property
    def replacer(self) -> Replacer:
        from vmem.curation.editor import Replacer

        return Replacer(
            self._backend,
            self._journal,
            self.scopes,
            self.catalog,
            self.saver,
            self.editor,
            self._indexer,
        )

    @cached_property
    def actions(self) -> Actions:
        from vmem.curation.undo import Actions

        return Actions(self._backend, self._journal, self._indexer, self.pauses)

    @cached_property
    def eraser(self) -> Eraser:
        from vmem.curation.eraser import Eraser
        from vmem.engine import upkeep

        return Eraser(
            self._backend,
            self._journal,
            self.catalog,
            self.scopes,
            self.pauses,
            upkeep.purge_steps(self),
        )

    @cached_property
    def visits(self) -> Visits:
        from vmem.curation.undo import Visits

        return Visits(self._backend)

    @cached_property
    def _pairs(self) -> PairFinder:
        from vmem.curation.detection import PairFinder

        return PairFinder(self._backend, self._journal, self.embeddings)

    @cached_property
    def _indexer(self) -> Indexer:
        from vmem.curation.detection import Indexer

        return Indexer(self.embeddings, self._pairs)

    def _guarded(self) -> Self:
        """Return the engine as its caller may use it."""
        return cast("Self", GuardedEngine(self)) if self.scopes.policy.restricts else self

    def _deliver_saves(self, wait: float = 0.1) -> None:
        if Spool(self.store_folder, "saves", object).names():  # A prompt should not import the saver.
            self.saver.deliver(wait)

    def _scopes_at(self, folder: str | None, journal: Journal | None = None) -> Scopes:
        if folder is None:
            return self.scopes
        config = load_layers(self.config.paths, folder, self.config.overrides)
        scopes = Scopes(
            self._backend, journal or self._journal, folder, config.settings.scope, config.scope_file
        )
        if journal is None and self.scopes.policy.restricts:
            self.scopes.policy.check_scope(scopes.find().id)
        return scopes


def author_of(settings: Settings) -> str:
    try:
        return settings.author or getpass.getuser()
    except (KeyError, OSError, ImportError):  # A container's user may have no name.
        return "me"


def store_folder(config: Config, address: str) -> Path:
    """Return the folder for what this machine keeps beside one store. A data folder can serve several."""
    if not address:
        return config.paths.data
    return config.paths.data / "stores" / short_id(digest(address, author_of(config.settings)))
