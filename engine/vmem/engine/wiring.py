"""Builds the Engine's services beyond saving and changing memories."""

from __future__ import annotations

import socket
from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from vmem.config.adapters import build_adapter
from vmem.config.settings import Adapter

if TYPE_CHECKING:
    from vmem.chat.budget import BudgetedChat
    from vmem.chat.consent import Consents
    from vmem.chat.models import ChatModels
    from vmem.conflicts.resolvers import Resolver
    from vmem.conflicts.service import Conflicts
    from vmem.curation.catalog import References
    from vmem.engine.engine import Engine
    from vmem.health.doctor import Doctor
    from vmem.health.maintenance import Maintenance
    from vmem.health.tidy import Tidy
    from vmem.injection.context import Context
    from vmem.injection.triggers import TriggerInspector
    from vmem.knowledge.collections import Collections
    from vmem.knowledge.ingest import Cutter
    from vmem.knowledge.library import Library
    from vmem.learning.conversations import Conversations
    from vmem.learning.inbox import Inbox
    from vmem.learning.intake import Intake
    from vmem.learning.learner import Learner
    from vmem.learning.pointers import Pointers
    from vmem.learning.reflection import Reflection
    from vmem.learning.timeline import Timeline
    from vmem.retrieval.calibrator import Calibrator
    from vmem.retrieval.searcher import Searcher
    from vmem.sessions.archive import Archive
    from vmem.sessions.ledger import Ledger, Receipts
    from vmem.sessions.pauses import Pauses
    from vmem.sessions.recaps import Recaps
    from vmem.sync.exchange import Exchange, Exporter
    from vmem.sync.folder import FolderSync
    from vmem.sync.following.claude_memory import ClaudeMemory
    from vmem.sync.following.sharing import Sharing
    from vmem.sync.following.watcher import FollowedFiles
    from vmem.sync.importer import Importer


# Searching, and giving notes to an agent


def searcher(engine: Engine) -> Searcher:
    from vmem.retrieval.gate import RelevanceGate
    from vmem.retrieval.rerankers import Decay, RawScoreReranker
    from vmem.retrieval.searcher import Searcher

    retrieval = engine._settings.retrieval
    return Searcher(
        engine._backend,
        engine.embeddings,
        build_adapter("retriever", retrieval.retriever),
        build_adapter("reranker", retrieval.reranker, chat=engine.chat, base=RawScoreReranker()),
        RelevanceGate(engine._settings.injection.gate),
        Decay(retrieval.decay, retrieval.half_life_days),
        retrieval.shortlist,
        with_contradictions=engine.caller.actor == "agent",
    )


def injection(engine: Engine) -> Context:
    from vmem.injection.context import Context

    return Context(
        engine._backend,
        engine.config,
        engine.scopes,
        lambda: engine.searcher,
        build_adapter("injector", engine._settings.injection.injector),
        engine.pauses,
        engine._ledger,
        engine.recaps,
        lambda *given: _pointers(engine).find(*given),
        engine._journal.author,
        engine.caller.origin,
    )


def triggers(engine: Engine) -> TriggerInspector:
    from vmem.injection.triggers import TriggerInspector

    return TriggerInspector(engine.injection)


def calibrator(engine: Engine) -> Calibrator:
    from vmem.retrieval.calibrator import Calibrator

    return Calibrator(engine._backend, engine.embeddings)


def pauses(engine: Engine) -> Pauses:
    from vmem.sessions.pauses import Pauses

    return Pauses(engine._backend, engine._journal, engine.scopes)


def receipts(engine: Engine) -> Receipts:
    from vmem.sessions.ledger import Receipts

    return Receipts(engine._backend)


def recaps(engine: Engine) -> Recaps:
    from vmem.sessions.recaps import Recaps

    return Recaps(engine._backend, engine._journal, engine.scopes)


def ledger(engine: Engine) -> Ledger:
    from vmem.sessions.ledger import Ledger

    return Ledger(engine._backend, engine.receipts, engine.store_folder)


# Chat models and conflicts


def resolvers(engine: Engine) -> dict[str, Resolver]:
    from vmem.conflicts.resolvers import DocumentResolver, EditResolver, PairResolver
    from vmem.curation.detection import PAIR_KINDS
    from vmem.model.conflict import EDIT
    from vmem.model.document import DOCUMENT

    pairs = PairResolver(engine._backend, engine.editor)
    resolvers: dict[str, Resolver] = dict.fromkeys(PAIR_KINDS, pairs)
    resolvers[EDIT] = EditResolver(engine._backend, engine._journal, engine.editor, pairs)
    resolvers[DOCUMENT] = DocumentResolver(engine._backend, engine.editor)
    return resolvers


def chat(engine: Engine) -> BudgetedChat:
    from vmem.chat.budget import BudgetedChat

    return BudgetedChat(engine._chat_provider, engine._backend, engine._settings.learning.daily_tokens)


def consents(engine: Engine) -> Consents:
    from vmem.chat.consent import Consents

    return Consents(engine.config.paths, engine.caller, engine._settings)


def chat_models(engine: Engine) -> ChatModels:
    from vmem.chat.models import ChatModels

    return ChatModels(engine.config, engine._backend, engine.consents, engine.chat.provider)


def conflicts(engine: Engine) -> Conflicts:
    from vmem.conflicts.service import Conflicts

    return Conflicts(
        engine._backend, engine._journal, engine._resolvers, engine._indexer, engine.scopes.policy
    )


# Learning from sessions


def inbox(engine: Engine) -> Inbox:
    from vmem.learning.inbox import Inbox

    return Inbox(
        engine._backend,
        engine._journal,
        engine.scopes,
        engine.catalog,
        engine.saver,
        engine.editor,
        engine.searcher,
        engine._indexer,
    )


def learner(engine: Engine) -> Learner:
    from vmem.learning.capture import Capture
    from vmem.learning.learner import Learner, SummarizerChoice
    from vmem.learning.proposer import Proposer
    from vmem.learning.queue import CaptureQueue
    from vmem.learning.resemblance import Resemblance

    learning = engine._settings.learning
    capture = Capture(
        engine._backend,
        engine._journal.as_system(),
        engine._intake,
        engine._archive,
        engine.recaps,
        engine.inbox,
        engine._indexer,
        engine.chat_models,
        auto_approve=learning.auto_approve,
    )
    return Learner(
        engine._backend,
        CaptureQueue(engine.store_folder),
        capture,
        engine._scopes_at,
        SummarizerChoice(learning.summarizer, engine.chat, engine.chat_models),
        lambda: Proposer(engine._backend, Resemblance(engine.embeddings, engine.searcher), engine.searcher),
        engine.problems,
        timedelta(seconds=learning.quiet_seconds),
        by_agent=engine.caller.actor == "agent",
    )


def reflection(engine: Engine) -> Reflection:
    from vmem.learning.reflection import Reflection
    from vmem.learning.resemblance import Resemblance

    return Reflection(
        engine._backend,
        engine._journal.as_system(),
        engine.editor,
        Resemblance(engine.embeddings, engine.searcher),
        _lazily(engine, "promoter", engine._settings.learning.promoter),
        _lazily(engine, "invalidator", engine._settings.learning.invalidator),
    )


def timeline(engine: Engine) -> Timeline:
    from vmem.learning.timeline import Timeline

    return Timeline(engine._backend, engine.catalog, engine.recaps)


def conversations(engine: Engine) -> Conversations:
    from vmem.learning.conversations import Conversations

    return Conversations(engine._backend, engine._archive, engine.recaps, lambda: engine.eraser)


def archive(engine: Engine) -> Archive:
    from vmem.sessions.archive import Archive

    return Archive(engine.store_folder, engine._settings.learning.keep_sessions_days)


def intake(engine: Engine) -> Intake:
    from vmem.learning.intake import Intake

    return Intake(engine._backend, engine.pauses, engine._archive)


# Documents


def library(engine: Engine) -> Library:
    from vmem.knowledge.ingest import Ingest
    from vmem.knowledge.library import Library
    from vmem.knowledge.staging import Staging

    def ingest() -> Ingest:
        return Ingest(engine._backend, engine.embeddings, cutter(engine), engine._journal.author)

    staging = Staging(engine._backend)
    return Library(
        engine._backend, engine._journal, engine.scopes, engine.embeddings, engine.searcher, staging, ingest
    )


def collections(engine: Engine) -> Collections:
    from vmem.knowledge.collections import Collections

    return Collections(
        engine._backend, engine._journal, engine.scopes, engine.searcher, lambda: engine.injection
    )


def references(engine: Engine) -> References:
    from vmem.curation.catalog import References

    return References([_pointers(engine).references, engine.library.references])


# Exports, imports and sync


def exchange(engine: Engine) -> Exchange:
    from vmem.sync.exchange import Exchange
    from vmem.sync.notes import NoteReader, Projects

    def notes(scope: str | None, mapping: Mapping[str, str]) -> NoteReader:
        projects = Projects(engine._backend, engine._scopes_at, scope, mapping)
        return NoteReader(engine._backend, engine._journal, engine.catalog, projects)

    return Exchange(
        engine._backend,
        engine.scopes,
        engine._exporter,
        engine._importer,
        notes,
        engine.followed_files,
    )


def importer(engine: Engine) -> Importer:
    from vmem.sync.importer import Importer

    return Importer(
        engine._backend,
        engine._journal,
        engine._scopes_at,
        engine.conflicts,
        engine.eraser,
        engine.embeddings,
        engine._indexer,
        build_adapter("merger", engine._settings.sync.merger),
    )


def exporter(engine: Engine) -> Exporter:
    from vmem.sync.exchange import Exporter

    machine = engine._settings.sync.machine or socket.gethostname()
    return Exporter(engine._backend, engine._journal, engine.embeddings, machine)


def followed_files(engine: Engine) -> FollowedFiles:
    from vmem.sync.following.watcher import FollowedFiles

    return FollowedFiles(engine._backend, engine._journal, engine.scopes)


def claude_memory(engine: Engine) -> ClaudeMemory:
    from vmem.sync.following.claude_memory import ClaudeMemory

    return ClaudeMemory(engine._backend, engine._journal, engine._scopes_at, engine.pauses)


def sharing(engine: Engine) -> Sharing:
    from vmem.sync.following.sharing import Sharing

    return Sharing(engine._backend, engine._journal, engine.catalog, engine.scopes, engine.followed_files)


def folder_sync(engine: Engine) -> FolderSync:
    from vmem.sync.folder import FolderSettings, FolderSync

    settings = FolderSettings(engine._backend, engine.config.paths.data)
    return FolderSync(
        engine._backend, engine.store_folder, settings, engine.scopes, engine._exporter, engine._importer
    )


# Health


def doctor(engine: Engine) -> Doctor:
    from vmem.engine import upkeep
    from vmem.health.doctor import Doctor

    return Doctor(
        engine.config,
        engine._backend,
        engine.embeddings,
        engine.scopes,
        engine.pauses,
        engine.problems,
        upkeep.checks(engine),
    )


def tidy(engine: Engine) -> Tidy:
    from vmem.health.tidy import Tidy

    return Tidy(engine._backend, engine.scopes, engine.editor, engine.triggers)


def maintenance(engine: Engine) -> Maintenance:
    from vmem.engine import upkeep
    from vmem.health.maintenance import Maintenance, MaintenanceLock

    return Maintenance(
        MaintenanceLock(engine.store_folder),
        engine._backend,
        engine.embeddings,
        engine.receipts,
        engine.problems,
        upkeep.tasks(engine),
        engine.config,
    )


def cutter(engine: Engine) -> Cutter:
    from vmem.knowledge.ingest import Cutter

    chunker = engine._settings.knowledge.chunker
    return Cutter(build_adapter("chunker", chunker), repr(chunker))


def _pointers(engine: Engine) -> Pointers:
    from vmem.learning.pointers import Pointers

    return Pointers(engine._backend, engine._archive, engine.recaps)


def _lazily(engine: Engine, port: str, adapter: Adapter) -> Callable[[], Any]:
    return cache(partial(build_adapter, port, adapter, chat=engine.chat))
