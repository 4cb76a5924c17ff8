from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vmem.curation.guards import confirm_guards
from vmem.curation.indexer import Indexer
from vmem.curation.outbox import Outbox
from vmem.errors import InvalidInputError, StoreBusyError, StoreUnreachableError
from vmem.journal.journal import Change, Journal
from vmem.model.authorship import approval_fields
from vmem.model.conflict import CONTRADICTIONS, ConflictQuery
from vmem.model.ids import new_id
from vmem.model.memory import DEFAULTS, LISTS, MEMORY, TAG, Draft, Memory, Saved, united
from vmem.model.revision import SOURCE, Action, Fields, set_fields
from vmem.model.scope import Scope
from vmem.ports.storage import VectorBackend, waiting_at_most
from vmem.scopes.directory import Scopes
from vmem.text.cleaning import clean, dedupe_key
from vmem.text.secrets import redact
from vmem.validation.fields import check_guard, checked_tags, stored_fields

# One transaction a batch, so that a bulk save never holds other writers up for long.
_BATCH = 500
# The seconds for which a save waits for another writer, before it goes to the outbox.
_PATIENCE = {"agent": 0.5, "person": 3.0, "system": 3.0}
_NOT_REPLACED = ("text", "origin", "metadata", "expires", "triggers_by", *LISTS)


class _Checked(Struct, frozen=True):
    fields: Fields
    key: str
    redacted: bool
    new_id: str
    """Chosen beforehand, so that a save whose commit went unanswered is not delivered twice."""


class Saver:
    def __init__(
        self, backend: VectorBackend, journal: Journal, scopes: Scopes, indexer: Indexer, outbox: Outbox
    ) -> None:
        self._outbox = outbox
        self._backend = backend
        self._journal = journal
        self._scopes = scopes
        self._indexer = indexer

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
            queued = self._outbox.put({item.new_id: item.fields for item in unsaved}, scope, found)
            return saved + [
                Saved(m, True, (), c.redacted, queued=True) for m, c in zip(queued, unsaved, strict=True)
            ]

    def save_within(self, action: Action, draft: Draft, scope_id: str) -> Memory:
        """Save as part of a larger action, inside its transaction. The caller runs the indexer."""
        return self._save_batch([self._check(draft)], scope_id, action, counted=False)[0].memory

    def _with_conflicts(self, saved: Sequence[Saved]) -> list[Saved]:
        # An agent must not learn of other projects through what it saves to global.
        visible = self._scopes.visible() if self._journal.caller.actor == "agent" else None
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
            self._journal.caller.must_be_person("pin a memory")
            fields["pinned"] = True
        if draft.guard:
            self._journal.caller.must_be_person("set a guard")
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
                if fields := self._by_rank(stored.get(memory_id), wanted):
                    changes.append(Change(memory_id, MEMORY, fields))
                    state.update(fields)
                outcomes.append((memory_id, created, item.redacted))
            self._journal.write(replace(action, count=len({c.record_id for c in changes}) * counted), changes)
            memories = self._backend.memories.get([memory_id for memory_id, _, _ in outcomes])
            confirm_guards(self._backend, (memories[known[i.key][0]] for i in batch if i.fields.get("guard")))
        return [Saved(memories[id_], created, redacted=redacted) for id_, created, redacted in outcomes]

    def _by_rank(self, saved_before: Memory | None, fields: Fields) -> Fields:
        """Return what this caller may set. A person adopts a known text; an agent adds nothing to a rule."""
        actor, author = self._journal.caller.actor, self._journal.author
        if saved_before is None:
            return fields
        if actor != "person":
            return {} if saved_before.protected else fields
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
