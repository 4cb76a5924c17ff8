"""Saves memories. While the database is busy or its server is away, they wait in the outbox."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vmem.config.layers import Config
from vmem.curation.detection import Indexer
from vmem.curation.guards import confirm_guards
from vmem.errors import ConfigError, InvalidInputError, NotAllowedError, StoreBusyError, StoreUnreachableError
from vmem.journal.journal import Change, Journal
from vmem.model.authorship import approval_fields
from vmem.model.clock import now, tick, to_millis
from vmem.model.conflict import CONTRADICTIONS, ConflictQuery
from vmem.model.ids import new_id
from vmem.model.memory import DEFAULTS, LISTS, MEMORY, TAG, Draft, Memory, Saved, memory_from, united
from vmem.model.revision import SOURCE, Action, Caller, Fields, Record, Revision, set_fields
from vmem.model.scope import Scope, follow_merges
from vmem.ports.storage import VectorBackend, waiting_at_most
from vmem.scopes.directory import Scopes
from vmem.scopes.project import checked_name
from vmem.spool import Spool
from vmem.text.cleaning import clean, dedupe_key
from vmem.text.secrets import redact
from vmem.validation import check_guard, checked_tags, stored_fields

# One transaction a batch, so that a bulk save never holds other writers up for long.
_BATCH = 500
# The seconds for which a save waits for another writer, before it goes to the outbox.
_PATIENCE = {"agent": 0.5, "person": 3.0, "system": 3.0}
_NOT_REPLACED = ("text", "origin", "created", "metadata", "expires", "triggers_by", *LISTS)


class _Checked(Struct, frozen=True):
    fields: Fields
    key: str
    redacted: bool
    new_id: str
    """Chosen beforehand, so that a save whose commit went unanswered is not delivered twice."""


class _QueuedSave(Struct, frozen=True):
    caller: Caller
    folder: str
    scope: str | None
    memories: dict[str, dict[str, Any]]
    """Checked and redacted fields, by the id that each was promised."""
    scope_id: str = ""
    """Known if the store could still be read."""
    scope_was_named: bool = False

    def __post_init__(self) -> None:
        if not all(isinstance(fields.get("text"), str) for fields in self.memories.values()):
            raise ValueError("a memory has no text")


class Saver:
    def __init__(
        self,
        backend: VectorBackend,
        journal: Journal,
        scopes_at: Callable[[str | None, Journal], Scopes],
        indexer: Indexer,
        config: Config,
        store_folder: Path,
    ) -> None:
        self._backend = backend
        self._journal = journal
        self._scopes_at = scopes_at
        self._scopes = scopes_at(None, journal)
        self._indexer = indexer
        self._config = config
        self._outbox = Spool(store_folder, "saves", _QueuedSave)

    def save(self, drafts: Iterable[Draft], scope: str | None) -> list[Saved]:
        """Save all of them as one action, or none if any is invalid."""
        checked = self._check_all(list(drafts))
        if not checked:
            return []
        action = self._journal.new_action("saved", "memory", 0)
        saved: list[Saved] = []
        found: Scope | None = None
        try:
            with waiting_at_most(_PATIENCE[self._journal.caller.actor]):
                found = self._scopes.find(scope)
                scope_id = self._scopes.find_or_create(scope).id
                for start in range(0, len(checked), _BATCH):
                    saved += self._save_batch(checked[start : start + _BATCH], scope_id, action, counted=True)
                self._indexer.run(item.memory.id for item in saved)
            return self._with_conflicts(saved)
        except (StoreBusyError, StoreUnreachableError):
            if not (unsaved := checked[len(saved) :]):
                return saved
            queued = self._queue(unsaved, scope, found)
            return saved + [
                Saved(m, True, (), c.redacted, queued=True) for m, c in zip(queued, unsaved, strict=True)
            ]

    def save_within(self, action: Action, draft: Draft, scope_id: str) -> Memory:
        """Save as part of a larger action, inside its transaction. The caller runs the indexer."""
        return self._save_batch([self._check(draft)], scope_id, action, counted=False)[0].memory

    def deliver(self, wait: float) -> None:
        """Save what waits in the outbox, each as whoever made it."""
        for name, queued in self._outbox.claim():
            saver = copy(self)
            saver._journal = self._journal.acting_as(queued.caller)
            # One whose project has a broken config goes on waiting, and holds up no other.
            with waiting_at_most(wait), suppress(ConfigError):
                saver._replay(queued)
                self._outbox.acknowledge(name)
                self._indexer.run(queued.memories)

    def _queue(self, batch: Sequence[_Checked], scope: str | None, found: Scope | None) -> list[Memory]:
        """Put these in the outbox, and return them as they will be. `found` is their scope, if known."""
        caller, moment, config = self._journal.caller, to_millis(now()), self._config
        # A name from the project's own file is read again on delivery, which checks that it may be joined.
        configured = None if config.scope_file else config.settings.scope
        name = configured if scope is None else checked_name(scope)
        found = found or Scope("", name or "")
        stamped = {item.new_id: {"origin": caller.origin, "created": moment, **item.fields} for item in batch}
        queued = _QueuedSave(caller, config.folder, name, stamped, found.id, scope is not None)
        self._outbox.put(f"{moment}-{new_id()}", queued, durable=True)
        roots = (
            Revision(id_, id_, MEMORY, (), tick(0, now()), "", self._journal.author, caller.actor, "", fields)
            for id_, fields in stamped.items()
        )
        return [
            memory_from(Record(r.id, MEMORY, r.fields, (r.id,), (r,)), found.id, found.name) for r in roots
        ]

    def _replay(self, queued: _QueuedSave) -> None:
        scope_id, action = self._scope_of(queued), self._journal.new_action("saved", MEMORY, 0)
        with self._backend.transaction():
            arrived = self._backend.revisions.of_records(queued.memories)
            batch = [
                _Checked(fields, dedupe_key(fields["text"]), False, id_)
                for id_, fields in queued.memories.items()
                if id_ not in arrived
            ]
            saved = self._save_batch(batch, scope_id, action, counted=True)
            # The id that was promised for a text that was known already must lead to it too.
            aliases = [
                Change(item.new_id, MEMORY, {**item.fields, "scope": scope_id})
                for item, outcome in zip(batch, saved, strict=True)
                if not outcome.created
            ]
            self._journal.extend(action, aliases)

    def _scope_of(self, queued: _QueuedSave) -> str:
        if queued.scope_id in (scopes := self._backend.scopes.all()):
            return follow_merges(queued.scope_id, scopes)
        asker = self._journal if queued.scope_was_named else self._journal.as_system()
        seen_from_there = self._scopes_at(queued.folder, asker)
        try:
            return seen_from_there.find_or_create(queued.scope).id
        except NotAllowedError:  # An agent named another project's scope, and was told that its save is kept.
            return seen_from_there.find_or_create().id

    def _with_conflicts(self, saved: Sequence[Saved]) -> list[Saved]:
        # An agent must not learn of other projects through what it saves to global.
        visible = self._scopes.policy.readable()
        opened: dict[str, list[str]] = defaultdict(list)
        for start in range(0, len(saved), _BATCH):
            ids = tuple(item.memory.id for item in saved[start : start + _BATCH])
            for conflict in self._backend.conflicts.open(ConflictQuery(visible, CONTRADICTIONS, ids)):
                for party in conflict.parties:
                    opened[party.memory_id].append(conflict.id)
        return [
            replace(item, conflicts=tuple(dict.fromkeys(opened.get(item.memory.id, ())))) for item in saved
        ]

    def _check_all(self, drafts: Sequence[Draft]) -> list[_Checked]:
        checked = []
        for place, draft in enumerate(drafts, 1):
            try:
                checked.append(self._check(draft))
            except InvalidInputError as error:
                if len(drafts) == 1:
                    raise
                template = "Nothing was saved, because of text {place}. {reason}"
                raise InvalidInputError(template, place=place, reason=error.message) from error
        return checked

    def _check(self, draft: Draft) -> _Checked:
        fields = {
            name: value for name, value in stored_fields(draft, self._scopes.project_root).items() if value
        }
        fields |= set_fields(TAG, checked_tags(draft.tags))
        fields |= set_fields(SOURCE, draft.sources) | ({"origin": draft.origin} if draft.origin else {})
        if draft.pinned:
            fields["pinned"] = True
        self._scopes.policy.check_fields(fields)
        check_guard(draft.guard, draft.commands)
        if draft.triggers_by:
            fields["triggers_by"] = draft.triggers_by
        items = (item for name in LISTS for item in getattr(draft, name))
        labels = filter(None, [draft.title, draft.topic, *items])
        redacted = fields["text"] != clean(draft.text) or any(redact(label) != label for label in labels)
        return _Checked(fields, dedupe_key(fields["text"]), redacted, new_id())

    def _save_batch(
        self, batch: Sequence[_Checked], scope_id: str, action: Action, *, counted: bool
    ) -> list[Saved]:
        with self._backend.transaction():
            known = self._live_by_key(scope_id, [item.key for item in batch])
            stored = self._backend.memories.get([memory_id for memory_id, _ in known.values()])
            changes, outcomes = [], []
            for item in batch:
                if created := item.key not in known:
                    known[item.key] = item.new_id, {}
                memory_id, state = known[item.key]
                origin = {"scope": scope_id, "origin": self._journal.caller.origin}
                wanted = {**origin, **item.fields} if created else _additions(state, item.fields)
                if fields := self._by_authority(stored.get(memory_id), wanted):
                    changes.append(Change(memory_id, MEMORY, fields))
                    state.update(fields)
                outcomes.append((memory_id, created, item.redacted))
            self._journal.write(replace(action, count=len({c.record_id for c in changes}) * counted), changes)
            memories = self._backend.memories.get([memory_id for memory_id, _, _ in outcomes])
            confirm_guards(self._backend, (memories[known[i.key][0]] for i in batch if i.fields.get("guard")))
        return [Saved(memories[id_], created, redacted=redacted) for id_, created, redacted in outcomes]

    def _by_authority(self, saved_before: Memory | None, fields: Fields) -> Fields:
        """Return what this caller may set. A person adopts a known text; an agent adds nothing to a rule."""
        actor, author = self._journal.caller.actor, self._journal.author
        if saved_before is None:
            return fields
        if actor != "person":
            return {} if saved_before.protected or self._scopes.policy.protects(saved_before) else fields
        if author in saved_before.approved_by:
            return fields
        return {
            **fields,
            **approval_fields(author, fields.get("title", saved_before.title), saved_before.text),
        }

    def _live_by_key(self, scope_id: str, keys: Sequence[str]) -> dict[str, tuple[str, dict[str, Any]]]:
        groups = self._backend.memories.ids_with_text(scope_id, keys)
        records = self._journal.records([memory_id for ids in groups.values() for memory_id in ids])
        return {
            key: (memory_id, dict(records[memory_id].fields))
            for key, ids in groups.items()
            for memory_id in reversed(ids)
            if not records[memory_id].fields.get("forgotten")
        }


def _additions(state: Fields, given: Fields) -> dict[str, Any]:
    """Return what saving a text again adds to its memory. A single value replaces the old one."""
    wanted = united([state, given]) | {
        name: value for name, value in given.items() if name not in _NOT_REPLACED
    }
    wanted["metadata"] |= given.get("metadata", {})
    return {name: value for name, value in wanted.items() if value != (state.get(name) or DEFAULTS.get(name))}
