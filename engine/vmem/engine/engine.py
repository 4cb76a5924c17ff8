"""Opens a store, and offers shortcuts for the commonest calls."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from msgspec.structs import replace

from vmem.config.adapters import build_adapter
from vmem.config.layers import load_config, load_layers
from vmem.config.paths import Paths
from vmem.config.settings import Settings
from vmem.engine.core import author_of
from vmem.engine.health import HealthServices
from vmem.errors import ConfigError, InvalidInputError, VmemError
from vmem.health.logs import start_logging
from vmem.model.authorship import shell_actor
from vmem.model.health import Check, Stats
from vmem.model.injection import AgentAction, Block
from vmem.model.memory import Draft, Kind, Saved
from vmem.model.progress import OnProgress, ignore_progress
from vmem.model.query import Filters, Hit, Selection
from vmem.model.revision import Caller
from vmem.ports.providers import ChatProvider, EmbeddingProvider
from vmem.ports.storage import VectorBackend
from vmem.problems import Problems
from vmem.retrieval.embeddings import Embeddings

if TYPE_CHECKING:
    from vmem.model.plan import Plan

log = logging.getLogger(__name__)
_NO_FILTERS = Filters()


class Engine(HealthServices):
    """One store, seen from one folder by one caller. Safe to share between threads."""

    _owns_store = False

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
            engine = cls(config, caller or Caller(shell_actor()), backend, embeddings)
            engine._owns_store = True
            with suppress(VmemError):  # Maintenance tries again, and reports what stops it.
                engine._outbox.deliver()
            return engine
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
        return type(self)(config, caller, self._backend, self.embeddings, chat)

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


def diagnose(
    home: str | Path | None = None, *, folder: str | Path | None = None, overrides: Sequence[str] = ()
) -> list[Check]:
    """The doctor's checks, even when the config or the database keeps an engine from opening."""
    from vmem.health.doctor import failed, problem_checks

    try:
        engine = Engine.open(home, folder=folder, overrides=overrides, download=False)
    except VmemError as error:
        name = "Config" if isinstance(error, ConfigError) else "Database"
        return [failed(name, error), *problem_checks(Problems(Paths.locate(home)))]
    with engine:
        return engine.doctor.checks()


def compare_files(
    first: str | Path, second: str | Path, scope: str | None, on_progress: OnProgress
) -> "Plan":
    """What importing `second` would do to a store that holds only `first`."""
    import tempfile

    with (
        tempfile.TemporaryDirectory(prefix="vmem-diff-") as home,
        Engine.open(home, overrides=["backend=sqlite", "embedder=none", "sync.merger=lww"]) as engine,
    ):
        before = engine.exchange.plan(first, scope, on_progress=on_progress)
        engine.exchange.apply(before, on_progress=on_progress)
        plan = engine.exchange.plan(second, scope, on_progress=on_progress)
        return replace(plan, skipped=before.skipped + plan.skipped)
