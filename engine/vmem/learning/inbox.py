from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from vmem.curation.catalog import Catalog
from vmem.curation.editor import Editor
from vmem.curation.indexer import Indexer
from vmem.curation.saver import Saver
from vmem.errors import InvalidInputError, StoreError
from vmem.journal.journal import Change, Journal
from vmem.learning.candidates import candidates_in
from vmem.model.action import Action
from vmem.model.candidate import CANDIDATE, Candidate, Source
from vmem.model.clock import after, now
from vmem.model.memory import Changed, Draft, Memory, known_kind
from vmem.model.query import Hit, Selection
from vmem.model.record import ABOUT, EntryQuery
from vmem.model.revision import SOURCE, Fields, set_fields
from vmem.ports.storage import VectorBackend
from vmem.retrieval.searcher import Searcher
from vmem.scopes.directory import Scopes, visible_from, with_merged
from vmem.validation.fields import checked_text
from vmem.validation.lookup import one_by_prefix

ARCHIVED_AFTER = timedelta(days=30)


class Inbox:
    """Candidates, best first. Each answer is one action, for any number of them, and can be undone."""

    def __init__(
        self,
        backend: VectorBackend,
        journal: Journal,
        scopes: Scopes,
        catalog: Catalog,
        saver: Saver,
        editor: Editor,
        searcher: Searcher,
        indexer: Indexer,
    ) -> None:
        self._backend = backend
        self._journal = journal
        self._scopes = scopes
        self._catalog = catalog
        self._saver = saver
        self._editor = editor
        self._searcher = searcher
        self._indexer = indexer

    def list(
        self,
        scope_ids: tuple[str, ...] | None = None,
        *,
        source: Source | None = None,
        archived: bool = False,
    ) -> builtins.list[Candidate]:
        """One that nothing has touched for 30 days is archived. New evidence brings it back."""
        found = candidates_in(self._backend, self._backend.entries.select(self._query(scope_ids, archived)))
        return [candidate for candidate in found if source in (None, candidate.source)]

    def count(self, scope_ids: tuple[str, ...] | None = None) -> int:
        return self._backend.entries.count(self._query(scope_ids, archived=False))

    def get(self, candidate_id: str) -> Candidate:
        def find(prefix: str) -> builtins.list[Candidate]:
            query = EntryQuery(CANDIDATE, "waiting", id_prefix=prefix)
            return candidates_in(self._backend, self._backend.entries.select(query, limit=10))

        return one_by_prefix(candidate_id, find, "waiting candidate", "vmem inbox list")

    def nearest(self, candidate: Candidate, limit: int = 3) -> builtins.list[Hit]:
        """The existing memories most like it."""
        return self._searcher.nearest(candidate.text, Selection(visible_from(candidate.scope_id)), limit)

    def approve(
        self, candidate_ids: Iterable[str], *, text: str | None = None, scope: str | None = None
    ) -> Changed:
        """`text` and `scope` take the place of the candidate's own."""
        ids = builtins.list(candidate_ids)
        if text is not None and len(ids) != 1:
            raise InvalidInputError("A new text can be given for one candidate at a time.")
        wording = None if text is None else checked_text(text)
        scope_id = None if scope is None else self._scopes.find_or_create(scope).id

        def approve(candidate: Candidate, action: Action) -> Fields:
            if candidate.effect == "forget" and wording:
                candidate = replace(candidate, effect="update")
            return self.carry_out(
                replace(candidate, text=wording or candidate.text, scope_id=scope_id or candidate.scope_id),
                action,
            )

        return self._answer("approved", ids, approve)

    def merge_into(self, candidate_ids: Iterable[str], memory_id: str, text: str | None = None) -> Changed:
        """Give an existing memory the merged `text`, or else its own text followed by the candidate's."""

        def merge(candidate: Candidate, action: Action) -> Fields:
            memory = self._catalog.get(memory_id)
            merged = checked_text(f"{memory.text}\n{candidate.text}" if text is None else text)
            fields = {"text": merged, "forgotten": False, **set_fields(SOURCE, _source_keys(candidate))}
            self._journal.extend(action, self._editor.changes(memory, fields))
            return _became(memory)

        return self._answer("merged", candidate_ids, merge)

    def reject(self, candidate_ids: Iterable[str]) -> Changed:
        """It is not proposed again. A memory that it called stale ranks as before."""

        def reject(candidate: Candidate, action: Action) -> Fields:
            for memory in self._targets(candidate) if candidate.source == "invalidator" else ():
                self._journal.extend(action, self._editor.changes(memory, {"stale": False}))
            return {"status": "rejected"}

        return self._answer("rejected", candidate_ids, reject)

    def rescope(self, candidate_ids: Iterable[str], scope: str) -> Changed:
        """It goes on waiting, in another scope."""
        scope_id = self._scopes.find_or_create(scope).id
        return self._answer("rescoped", candidate_ids, lambda _candidate, _action: {"scope": scope_id})

    def daily_reminder(self, scope: str | None = None) -> int:
        """How many wait here, if nobody was told of this scope in the last day. Otherwise 0."""
        visible = self._scopes.visible(scope)
        if not self._backend.local.get("reminders", visible[0]) and (waiting := self.count(visible)):
            with suppress(StoreError), self._backend.transaction(wait=0.05):
                self._backend.local.put("reminders", visible[0], True, after(timedelta(days=1)))
                return waiting
        return 0

    def carry_out(self, candidate: Candidate, action: Action) -> Fields:
        """Do what it proposes, inside the caller's transaction. Returns the candidate's new fields."""
        targets = self._targets(candidate)
        if candidate.effect in ("add", "replace"):
            memory = self._saver.save_within(action, _draft(candidate, targets), candidate.scope_id)
            targets = [target for target in self._targets(candidate) if target.id != memory.id]
            self._forget(targets, action)
            return _became(memory)
        if candidate.effect == "forget":
            self._forget(targets, action)
        for memory in targets if candidate.effect == "update" else ():
            fields = {"text": checked_text(candidate.text), "files": builtins.list(candidate.files)}
            self._journal.extend(
                action, self._editor.changes(memory, fields | {"stale": False, "unhelpful": False})
            )
        return {"status": "approved"}

    def _answer(
        self, verb: str, candidate_ids: Iterable[str], answer: Callable[[Candidate, Action], Fields]
    ) -> Changed:
        self._journal.caller.must_be_person("review candidates")
        touched: builtins.list[str] = []
        with self._backend.transaction():
            candidates = {candidate.id: candidate for candidate in map(self.get, candidate_ids)}
            action = self._journal.new_action(verb, "candidate", len(candidates))
            self._backend.actions.add(action)
            for candidate in candidates.values():
                if verb == "approved":
                    self._refuse_if_overtaken(candidate)
                fields = answer(candidate, action)
                self._journal.extend(action, [Change(candidate.id, CANDIDATE, fields)])
                touched += [fields["became"]] if "became" in fields else candidate.targets
        self._indexer.run(touched)
        return Changed(tuple(self._backend.memories.get(touched).values()), action)

    def _refuse_if_overtaken(self, candidate: Candidate) -> None:
        for record in self._journal.records(candidate.targets).values():
            if any(
                "text" in r.fields and r.parents and r.at > candidate.created_at for r in record.revisions
            ):
                raise InvalidInputError(
                    f"A memory that {candidate.short_id} would change was edited after it was proposed. "
                    "Reject it, and change the memory itself."
                )

    def _forget(self, memories: Iterable[Memory], action: Action) -> None:
        for memory in memories:
            self._journal.extend(action, self._editor.changes(memory, {"forgotten": True}))

    def _targets(self, candidate: Candidate) -> builtins.list[Memory]:
        return [
            memory
            for memory in self._backend.memories.get(candidate.targets).values()
            if not memory.forgotten
        ]

    def _query(self, scope_ids: tuple[str, ...] | None, archived: bool) -> EntryQuery:
        cutoff = now() - ARCHIVED_AFTER
        homes = None if scope_ids is None else with_merged(self._backend, scope_ids)
        return EntryQuery(CANDIDATE, "waiting", homes, *((None, cutoff) if archived else (cutoff, None)))


def _draft(candidate: Candidate, replaced: builtins.list[Memory]) -> Draft:
    return Draft(
        candidate.text,
        kind=known_kind(candidate.kind),
        topic=next((memory.topic for memory in replaced if memory.topic), None),
        tags=[tag for memory in replaced for tag in memory.tags],
        importance=candidate.importance,
        pinned=any(memory.pinned for memory in replaced),
        files=[*candidate.files, *(path for memory in replaced for path in memory.files)],
        origin=candidate.origin or None,
        sources=_source_keys(candidate),
        cues=[*candidate.cues, *(cue for memory in replaced for cue in memory.cues)],
    )


def _source_keys(candidate: Candidate) -> builtins.list[str]:
    return [quote.source_key for quote in candidate.evidence if quote.session]


def _became(memory: Memory) -> Fields:
    return {"status": "approved", "became": memory.id, **set_fields(ABOUT, [memory.id])}
