"""Lists what maintenance does, what a purge reaches outside the database, and what the doctor checks."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING

from vmem.engine import wiring
from vmem.errors import ConfigError
from vmem.model.clock import Deadline
from vmem.model.scope import GLOBAL
from vmem.spool import spool_checks

if TYPE_CHECKING:
    from vmem.curation.eraser import PurgeStep
    from vmem.engine.engine import Engine
    from vmem.health.maintenance import Round, Task
    from vmem.model.health import Check


def tasks(engine: Engine) -> list[Task]:
    """Return the background work in order: each task comes after those that bring it something to do."""
    from vmem.conflicts.resolvers import retire_old_conflicts
    from vmem.health.maintenance import Task
    from vmem.journal.reindex import update_index
    from vmem.learning.candidates import retire_old_candidates

    backend, system = engine._backend, engine._journal.as_system()
    return [
        Task(
            "Index", lambda run: update_index(backend, Deadline.after(None if run.force else 1)), eager=True
        ),
        Task("Projects", lambda _: _join_used_checkouts(engine), eager=True, seconds_between=600),
        Task("Outbox", lambda run: engine._deliver_saves(wait=30 if run.force else 1), eager=True),
        Task("Receipts", lambda _: engine._ledger.flush(), eager=True),
        Task("Queue", partial(_read_sessions, engine), eager=True),
        Task(
            "Sync",
            lambda run: engine.folder_sync.run_if_requested(at_once=run.is_last, force=run.force),
            eager=True,
        ),
        Task(
            "Claude Code's memory", lambda _: engine.claude_memory.refresh(), eager=True, seconds_between=10
        ),
        Task("Documents", partial(_refresh_documents, engine), seconds_between=30),
        Task("Purging", lambda _: engine.eraser.finish()),
        Task(
            "Vectors",
            lambda run: run.count_embedded(engine.embeddings.fill_all(run.on_progress, run.should_stop)),
        ),
        Task("Backup", lambda _: backend.back_up()),
        Task("Conflicts", lambda run: engine._pairs.catch_up(run.should_stop)),
        Task("Old conflicts", lambda _: retire_old_conflicts(backend, system, engine._resolvers)),
        Task("Triggers", partial(_write_triggers, engine)),
        Task("Judge", partial(_judge, engine)),
        Task("Advice", lambda run: engine.conflicts.seek_advice(engine.chat, run.should_stop)),
        Task("Latest actions", lambda _: engine._ledger.trails.drop_old()),
        Task("Past sessions", lambda _: engine.conversations.drop_old()),
        Task("Teammates' purges", lambda _: engine._intake.follow_others_purges()),
        Task("Old candidates", lambda _: retire_old_candidates(backend, system)),
        Task("Promoter", lambda run: engine.reflection.promote(run.should_stop)),
        Task("Invalidator", lambda run: engine.reflection.invalidate(run.should_stop, force=run.force)),
        Task(
            "Rule files", lambda run: run.failures.extend(engine.followed_files.propose()), seconds_between=60
        ),
    ]


def purge_steps(engine: Engine) -> list[PurgeStep]:
    """Return what a purge does outside the database, in order."""
    from vmem.curation.eraser import PurgeStep
    from vmem.health.logs import strike_from_logs
    from vmem.knowledge.staging import Staging

    intake = engine._intake
    return [
        PurgeStep("waiting saves", before=lambda: engine._deliver_saves(wait=30)),
        PurgeStep(
            "the log",
            after=lambda _, texts: strike_from_logs(engine.config.paths, engine.store_folder, texts),
        ),
        PurgeStep("receipts that wait", lambda: engine._ledger.flush(), lambda *_: engine._ledger.flush()),
        PurgeStep("latest actions", after=lambda *_: engine._ledger.trails.clear()),
        PurgeStep("past sessions", after=intake.follow_purge, rewordings=intake.rewordings),
        PurgeStep("staged documents", after=lambda *_: Staging(engine._backend).drop_purged()),
        PurgeStep("sync files", after=lambda *_: engine.folder_sync.rewrite_files()),
        PurgeStep("the shared file", after=lambda _, texts: engine.sharing.still_holding(texts)),
    ]


def checks(engine: Engine) -> dict[str, Callable[[], Iterable[Check]]]:
    """Return, by name, the checks that the doctor makes besides its own."""
    from vmem.health.maintenance import MaintenanceLock
    from vmem.learning.learner import learning_checks

    return {
        "Capture": lambda: learning_checks(engine.learner, engine._archive),
        "Chat": lambda: engine.chat_models.checks(),
        "Outbox": lambda: spool_checks(engine.config.paths.data, engine.store_folder),
        "Sync": engine.folder_sync.checks,
        "Rule files": engine.followed_files.checks,
        "Maintenance": MaintenanceLock(engine.store_folder).checks,
    }


def _join_used_checkouts(engine: Engine) -> None:
    """Once, let in each checkout whose sessions went to the scope that it names. vmem 0.1 did not ask."""
    local, flag = engine._backend.local, ("scopes", "older-checkouts")
    if local.get(*flag):
        return
    from vmem.learning.transcripts.reader import past_sessions

    homes = {summary.session: summary.scope_id for summary in engine.recaps.summaries()}
    pasts = past_sessions() if homes else ()
    for folder, home in {(past.folder, homes.get(past.session_id)) for past in pasts if past.folder}:
        with suppress(ConfigError):
            scopes = engine._scopes_at(folder, engine._journal.as_system())
            if (named := scopes.pending_join()) and any(home == each.id for each in scopes.members(named.id)):
                scopes.join()
    with engine._backend.transaction():
        local.put(*flag, True, about=())


def _read_sessions(engine: Engine, run: Round) -> None:
    if run.force:
        engine.chat_models.retry_unreachable()
    # A process that is about to end would pay for a reply that it never reads.
    engine.learner.drain(run.should_stop, force=run.force, ask=not run.is_last)


def _refresh_documents(engine: Engine, run: Round) -> None:
    from vmem.knowledge.ingest import Refresher

    Refresher(engine._backend, engine._journal, partial(wiring.cutter, engine)).run(run.should_stop)


def _write_triggers(engine: Engine, run: Round) -> None:
    from vmem.injection.trigger_writer import TriggerWriter
    from vmem.scopes.project import known_checkouts

    def checkouts() -> dict[str, PurePath]:
        found, root = known_checkouts(engine._backend), engine.scopes.project_root()
        # A server's maintenance runs from the file system's root, which is no project.
        here = engine.scopes.find().id if root != root.parent else GLOBAL
        return found if here == GLOBAL else {here: root} | found

    unreviewed = engine._settings.learning.use_unreviewed
    writer = TriggerWriter(
        engine._backend, engine._journal, engine.editor, engine.chat_models, checkouts, unreviewed
    )
    writer.run(run.should_stop, force=run.force)
    run.count_embedded(engine.embeddings.fill_all(run.on_progress, run.should_stop))  # Cues are embedded.


def _judge(engine: Engine, run: Round) -> None:
    from vmem.conflicts.judge import Judge

    judge = Judge(engine._backend, engine._pairs, engine._resolvers, engine.chat_models)
    judge.run(run.should_stop, force=run.force)
