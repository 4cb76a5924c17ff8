"""The Inbox: candidates, and the person's answers to them."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vmem.curation.catalog import Catalog
from vmem.curation.detection import Indexer
from vmem.curation.editor import Editor
from vmem.curation.guards import confirm_guards, confirmed_commands
from vmem.curation.saver import Saver
from vmem.errors import InvalidInputError, StoreError
from vmem.journal.journal import Change, Journal
from vmem.learning.candidates import candidates_by_id, candidates_in
from vmem.model.authorship import approval_fields
from vmem.model.candidate import CANDIDATE, UNANSWERED, Candidate, Source
from vmem.model.clock import after, now, to_millis
from vmem.model.ids import new_id
from vmem.model.memory import (
    LISTS,
    MEMORY,
    TAG,
    TRIGGERS,
    Changed,
    Draft,
    Edit,
    Memory,
    fields_of,
    known_kind,
    united,
)
from vmem.model.query import Hit, Selection
from vmem.model.record import ABOUT, EntryQuery
from vmem.model.revision import SOURCE, Action, Fields, set_fields
from vmem.ports.storage import VectorBackend
from vmem.retrieval.searcher import Searcher
from vmem.scopes.directory import Scopes, visible_from, with_merged
from vmem.validation import check_guard, checked_tags, checked_text, one_by_prefix, stored_fields

ARCHIVED_AFTER = timedelta(days=30)


class Inbox(Struct, frozen=True):
    """Candidates, best first. Each answer is one action, for any number of them, and can be undone."""

    backend: VectorBackend
    journal: Journal
    scopes: Scopes
    catalog: Catalog
    saver: Saver
    editor: Editor
    searcher: Searcher
    indexer: Indexer

    def list(
        self,
        scope_ids: tuple[str, ...] | None = None,
        *,
        source: Source | None = None,
        archived: bool = False,
    ) -> builtins.list[Candidate]:
        """Return what waits, most often sent first. The archive has the minor and the long untouched."""
        queries = [query := self._query(scope_ids, archived)]
        queries += [EntryQuery(CANDIDATE, "archived", query.scope_ids)] if archived else []
        entries = [entry for query in queries for entry in self.backend.entries.select(query)]
        found = [c for c in candidates_in(self.backend, entries) if source in (None, c.source)]
        sent = self.backend.uses.totals(date.min) if any(c.usable for c in found) else {}
        counted = (replace(c, times_sent=sent[c.id]) if c.id in sent else c for c in found)
        return sorted(counted, key=lambda candidate: -candidate.times_sent)

    def count(self, scope_ids: tuple[str, ...] | None = None) -> int:
        return self.backend.entries.count(self._query(scope_ids, archived=False))

    def get(self, candidate_id: str) -> Candidate:
        def find(prefix: str) -> builtins.list[Candidate]:
            queries = (EntryQuery(CANDIDATE, status, id_prefix=prefix) for status in UNANSWERED)
            entries = [entry for query in queries for entry in self.backend.entries.select(query, limit=10)]
            return candidates_in(self.backend, entries)

        return one_by_prefix(candidate_id, find, "waiting candidate", "vmem inbox list")

    def quotation(self, note: Memory) -> str:
        """Return the person's own words that an unreviewed note rests on."""
        found = candidates_by_id(self.backend, [note.id])
        said = [quote for candidate in found for quote in candidate.evidence if quote.role == "user"]
        return " ".join(quote.text for quote in said if quote.source_key == said[-1].source_key)

    def nearest(self, candidate: Candidate, limit: int = 3) -> builtins.list[Hit]:
        """Return the existing memories most like it."""
        return self.searcher.nearest(candidate.text, Selection(visible_from(candidate.scope_id)), limit)

    def approve(
        self,
        candidate_ids: Iterable[str],
        *,
        text: str | None = None,
        scope: str | None = None,
        edit: Edit | None = None,
    ) -> Changed:
        """Do what the candidates propose. `text`, `scope` and `edit` replace what they give."""
        ids = builtins.list(candidate_ids)
        text = edit.text if edit and text is None else text
        if text is not None and len(ids) != 1:
            raise InvalidInputError("A new text can be given for one candidate at a time.")
        wording = None if text is None else checked_text(text)
        scope_id = None if scope is None else self.scopes.find_or_create(scope).id

        def approve(candidate: Candidate, action: Action) -> Fields:
            if candidate.effect == "forget" and (wording or edit):
                candidate = replace(candidate, effect="update", sets={})
            fields = self.carry_out(
                replace(candidate, text=wording or candidate.text, scope_id=scope_id or candidate.scope_id),
                action,
            )
            own = replace(edit or Edit(), text=wording if candidate.sets else None)
            if own != Edit():
                for memory in self.catalog.get_many(_results(candidate, fields)):
                    self._edit(memory, own, action, adopt=bool(candidate.sets))
            return fields

        return self._answer("approved", ids, approve)

    def merge_into(self, candidate_ids: Iterable[str], memory_id: str, text: str | None = None) -> Changed:
        """Give an existing memory the merged `text`, or else its own text followed by the candidate's."""

        def merge(candidate: Candidate, action: Action) -> Fields:
            memory = self.catalog.get(memory_id)
            merged = checked_text(f"{memory.text}\n{candidate.text}" if text is None else text)
            lists = {name: getattr(candidate, name) for name in LISTS}
            gained = {**lists, "importance": candidate.importance, "triggers_by": "model"}
            fields = united([fields_of(memory), {**gained, "expires": fields_of(memory)["expires"]}])
            fields |= {"text": merged, "forgotten": False, **set_fields(SOURCE, _source_keys(candidate))}
            self.journal.extend(action, self.editor.changes(memory, fields))
            return _became(memory.id)

        return self._answer("merged", candidate_ids, merge)

    def reject(self, candidate_ids: Iterable[str]) -> Changed:
        """Turn them down for good. A memory that it called stale ranks as before."""

        def reject(candidate: Candidate, action: Action) -> Fields:
            for memory in self._targets(candidate) if candidate.source == "invalidator" else ():
                self.journal.extend(action, self.editor.changes(memory, {"stale": False}))
            return {"status": "rejected"}

        return self._answer("rejected", candidate_ids, reject)

    def rescope(self, candidate_ids: Iterable[str], scope: str) -> Changed:
        """Move them to another scope, where they go on waiting."""
        scope_id = self.scopes.find_or_create(scope).id
        return self._answer("rescoped", candidate_ids, lambda _candidate, _action: {"scope": scope_id})

    def daily_reminder(self) -> int:
        """Return how many wait here, or 0 if someone was told of this scope in the last day."""
        visible = self.scopes.visible()
        if not self.backend.local.get("reminders", visible[0]) and (waiting := self.count(visible)):
            with suppress(StoreError), self.backend.transaction(wait=0.05):
                self.backend.local.put("reminders", visible[0], True, after(timedelta(days=1)), about=())
                return waiting
        return 0

    def carry_out(self, candidate: Candidate, action: Action) -> Fields:
        """Do what it proposes, inside the caller's transaction. Return the candidate's new fields."""
        if candidate.sets:
            return self._follow_file(candidate, action)
        targets = self._targets(candidate)
        # What the person said still holds when the memory that it would have changed is gone.
        if candidate.effect in ("add", "replace") or (candidate.usable and not targets):
            memory = self.saver.save_within(action, _draft(candidate), candidate.scope_id)
            is_new = self.journal.records([memory.id])[memory.id].revisions[0].action == action.id
            if is_new and not targets and candidate.said_at and candidate.said_at < memory.created_at:
                self._set(memory, {"created": to_millis(candidate.said_at)}, action)
            if replaced := [target for target in self._targets(candidate) if target.id != memory.id]:
                self.journal.extend(action, self.editor.merging([memory, *replaced], None)[1])
            return _became(memory.id)
        for memory in targets if candidate.effect == "forget" else ():
            self.journal.extend(action, self.editor.changes(memory, {"forgotten": True}))
        for memory in targets if candidate.effect == "update" else ():
            self._set(memory, _updated(candidate, memory), action)
        return {"status": "approved"}

    def _follow_file(self, candidate: Candidate, action: Action) -> Fields:
        if candidate.effect != "add":
            self.journal.extend(action, [Change(id_, MEMORY, candidate.sets) for id_ in candidate.targets])
            return {"status": "approved"}
        change = Change(new_id(), MEMORY, {**candidate.sets, "scope": candidate.scope_id})
        self.journal.extend(action, [change])
        return _became(change.record_id)

    def _edit(self, memory: Memory, edit: Edit, action: Action, *, adopt: bool) -> None:
        fields = stored_fields(edit, self.scopes.project_root)
        if adopt and (edit.kind == "preference" or edit.guard):
            words = fields.get("title", memory.title), fields.get("text", memory.text)
            fields |= approval_fields(self.journal.author, *words)
        if edit.tags is not None:
            fields |= set_fields(TAG, checked_tags(edit.tags), memory.tags)
        self._set(memory, fields | ({"triggers_by": ""} if fields.keys() & set(TRIGGERS) else {}), action)

    def _set(self, memory: Memory, fields: Fields, action: Action) -> None:
        check_guard(fields.get("guard", memory.guard), fields.get("commands", memory.commands))
        confirmed = fields.get("guard") or ("commands" in fields and confirmed_commands(self.backend, memory))
        self.journal.extend(action, self.editor.changes(memory, fields))
        confirm_guards(self.backend, self.catalog.get_many([memory.id]) if confirmed else ())

    def _answer(
        self, verb: str, candidate_ids: Iterable[str], answer: Callable[[Candidate, Action], Fields]
    ) -> Changed:
        touched: builtins.list[str] = []
        with self.backend.transaction():
            candidates = {candidate.id: candidate for candidate in map(self.get, candidate_ids)}
            action = self.journal.new_action(verb, "candidate", len(candidates))
            self.backend.actions.add(action)
            for candidate in candidates.values():
                if verb == "approved":
                    self._refuse_if_overtaken(candidate)
                fields = answer(candidate, action)
                self.journal.extend(action, [Change(candidate.id, CANDIDATE, fields)])
                touched += _results(candidate, fields)
        self.indexer.run(touched)
        return Changed(tuple(self.backend.memories.get(touched).values()), action)

    def _refuse_if_overtaken(self, candidate: Candidate) -> None:
        for record in self.journal.records(candidate.targets).values():
            if any(
                "text" in r.fields and r.parents and r.at > candidate.created_at for r in record.revisions
            ):
                raise InvalidInputError(
                    "A memory that {id} would change was edited after it was proposed. "
                    "Reject it, and change the memory itself.",
                    id=candidate.short_id,
                )

    def _targets(self, candidate: Candidate) -> builtins.list[Memory]:
        found = self.backend.memories.get(candidate.targets).values()
        return [memory for memory in found if not memory.forgotten]

    def _query(self, scope_ids: tuple[str, ...] | None, archived: bool) -> EntryQuery:
        cutoff = now() - ARCHIVED_AFTER
        homes = None if scope_ids is None else with_merged(self.backend, scope_ids)
        return EntryQuery(CANDIDATE, "waiting", homes, *((None, cutoff) if archived else (cutoff, None)))


def _draft(candidate: Candidate) -> Draft:
    lists: dict[str, Any] = {name: getattr(candidate, name) for name in LISTS}
    is_guess = candidate.source != "agent" and any(lists[name] for name in TRIGGERS)
    return Draft(
        candidate.text,
        kind=known_kind(candidate.kind),
        importance=candidate.importance,
        origin=candidate.origin or None,
        sources=_source_keys(candidate),
        triggers_by="model" if is_guess else "",
        **lists,
    )


def _updated(candidate: Candidate, memory: Memory) -> Fields:
    """Return the fields that an update sets. The model's triggers never replace those that someone chose."""
    fields: dict[str, Any] = {"text": checked_text(candidate.text), "stale": False, "unhelpful": False}
    lists = {name: builtins.list(getattr(candidate, name)) for name in LISTS}
    if candidate.source == "invalidator":
        return fields | {"files": lists["files"]}
    if candidate.source == "agent":
        is_moved = any(getattr(candidate, name) != getattr(memory, name) for name in TRIGGERS)
        fields |= lists | {"kind": known_kind(candidate.kind) or memory.kind}
        return fields | ({"triggers_by": ""} if is_moved else {})
    if memory.triggers_by == "model" and any(lists[name] for name in TRIGGERS):
        fields |= lists
    return fields | set_fields(SOURCE, _source_keys(candidate))


def _results(candidate: Candidate, fields: Fields) -> Sequence[str]:
    return [fields["became"]] if "became" in fields else candidate.targets


def _source_keys(candidate: Candidate) -> builtins.list[str]:
    return [quote.source_key for quote in candidate.evidence if quote.session]


def _became(memory_id: str) -> Fields:
    return {"status": "approved", "became": memory_id, **set_fields(ABOUT, [memory_id])}
