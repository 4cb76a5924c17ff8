"""Changes memories: edits, moves, marks, merges and replacements."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vmem.curation.catalog import Catalog
from vmem.curation.detection import Indexer
from vmem.curation.guards import confirm_guards, confirmed_commands
from vmem.curation.saver import Saver
from vmem.errors import InvalidInputError, Message, NotFoundError, StaleEditError
from vmem.journal.journal import Change, Journal
from vmem.model.authorship import approval_fields
from vmem.model.candidate import CANDIDATE, Effect, Proposal, proposal_fields
from vmem.model.ids import MIN_PREFIX_LENGTH, new_id, short_id
from vmem.model.memory import (
    DEFAULTS,
    KINDS,
    LISTS,
    MEMORY,
    TAG,
    TRIGGERS,
    Changed,
    Draft,
    Edit,
    Memory,
    fields_of,
    united,
)
from vmem.model.query import STATES, Filters, Selection
from vmem.model.revision import Fields, Record, Revision, members, set_fields
from vmem.model.scope import GLOBAL
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.validation import check_guard, check_length, checked_list, checked_topic, stored_fields

Items = Mapping[str, Sequence[str]]
"""Items by the name of their list."""
_LISTS = ("tags", *LISTS)


class EditRequest:
    """An edit that has been checked, with the items that it adds to lists and removes from them."""

    def __init__(self, edit: Edit, add: Items, remove: Items, project_root: Callable[[], PurePath]) -> None:
        if unknown := {*add, *remove}.difference(_LISTS):
            template = "{name} is not a list of a memory. Choose from: {names}."
            raise InvalidInputError(template, name=repr(min(unknown)), names=", ".join(_LISTS))
        self.edit = edit
        self._fields = stored_fields(edit, project_root)
        if edit.tags is not None:
            self._fields["tags"] = checked_list("tags", edit.tags, project_root)
        self._add = {name: checked_list(name, items, project_root) for name, items in add.items() if items}
        self._remove = {
            name: checked_list(name, items, project_root) for name, items in remove.items() if items
        }
        if not (self._fields or self._add or self._remove):
            raise InvalidInputError("The edit changes nothing. Give a new text, or another field to set.")

    def fields_for(self, memory: Memory) -> Fields:
        fields: dict[str, Any] = dict(self._fields)
        for name in {*self._add, *self._remove}:
            items = (*fields.get(name, getattr(memory, name)), *self._add.get(name, ()))
            fields[name] = list(
                dict.fromkeys(item for item in items if item not in self._remove.get(name, ()))
            )
            check_length(fields[name], name.removesuffix("s"))
        check_guard(fields.get("guard", memory.guard), fields.get("commands", memory.commands))
        if any(tuple(fields[name]) != getattr(memory, name) for name in fields.keys() & set(TRIGGERS)):
            fields["triggers_by"] = ""
        if (tags := fields.pop("tags", None)) is not None:
            fields |= set_fields(TAG, tags, memory.tags)
        return fields


def refuse_if_outdated(catalog: Catalog, memory: Memory, base: str) -> None:
    if len(base) >= MIN_PREFIX_LENGTH and memory.version.startswith(base.lower()):
        return
    history = catalog.history(memory.id)
    named_version([step.revision for step in history], base)
    last = history[-1]
    template = (
        "The edit was not saved: {id} changed after it was read ({verb} by {author} through an agent). "
        "Read it again, and edit version {version}."
        if last.revision.actor == "agent"
        else "The edit was not saved: {id} changed after it was read ({verb} by {author}). "
        "Read it again, and edit version {version}."
    )
    who = {"verb": last.verb, "author": last.revision.author}
    raise StaleEditError(template, id=memory.short_id, version=short_id(memory.version), **who)


def named_version(revisions: Sequence[Revision], version: str) -> Revision:
    matches = [revision for revision in revisions if revision.id.startswith(version.lower())]
    if len(matches) != 1 or len(version) < MIN_PREFIX_LENGTH:
        template = "This memory has no version {version}. `vmem history {id}` lists them."
        raise NotFoundError(template, version=repr(version), id=short_id(revisions[0].record_id))
    return matches[0]


_CONTENT = ("text", "title", "kind", "topic", "metadata", "importance")
Wanted = Callable[[Memory, Record], Fields]


class Editor(Struct, frozen=True):
    """Changes memories. Each call is one action, acts on every duplicate, and changes all or nothing."""

    backend: VectorBackend
    journal: Journal
    catalog: Catalog
    scopes: Scopes
    indexer: Indexer

    def edit(self, memory_id: str, edit: Edit, *, base: str | None = None, restore: bool = False) -> Changed:
        """Change one memory. A forgotten one is refused, unless it is to be restored too.

        With `base`, the version that the editor saw, it is refused if the memory has moved on.
        """
        request = EditRequest(edit, {}, {}, self.scopes.project_root)
        with self.backend.transaction():
            memory = self.catalog.get(memory_id)
            if base is not None:
                refuse_if_outdated(self.catalog, memory, base)
            changed = self._edit([memory], request, restore=restore)
        return self._indexed(changed)

    def edit_many(
        self,
        memory_ids: Iterable[str],
        edit: Edit | None = None,
        *,
        add: Items | None = None,
        remove: Items | None = None,
    ) -> Changed:
        """Make one edit to each. `add` and `remove` map tags, files, commands, errors or cues to items."""
        request = EditRequest(edit or Edit(), add or {}, remove or {}, self.scopes.project_root)
        with self.backend.transaction():
            memories = self.catalog.get_many(memory_ids)
            if edit and edit.text is not None and len(memories) > 1:
                raise InvalidInputError("A new text can be given for one memory at a time.")
            changed = self._edit(memories, request, restore=False)
        return self._indexed(changed)

    def rename_topic(self, scope: str | None, old: str, new: str) -> Changed:
        """Rename a topic and those below it in one scope, on forgotten and expired memories too."""
        old, new, found = checked_topic(old), checked_topic(new), self.scopes.get(scope)
        with self.backend.transaction():
            selections = [Selection((found.id,), Filters(topic=old), state) for state in STATES if old]
            if not (memories := [m for selection in selections for m in self.catalog.list(selection)]):
                template = 'No memory in "{scope}" has the topic "{topic}".'
                raise NotFoundError(template, scope=found.name, topic=old)
            changed = self._apply(
                "moved", memories, lambda m, _: {"topic": checked_topic(new + m.topic.removeprefix(old))}
            )
        return self._indexed(changed)

    def replace(self, memory_id: str, old: str, new: str, *, everywhere: bool = False) -> Changed:
        """Replace a piece of the text, which must occur exactly once unless `everywhere`."""
        memory = self.catalog.get(memory_id)
        occurrences = memory.text.count(old) if old else 0
        if not occurrences:
            template = "The text of {id} does not contain that. Read it again."
            raise InvalidInputError(template, id=memory.short_id)
        if occurrences > 1 and not everywhere:
            template = "That occurs {count} times in {id}. Give more text, or replace all."
            raise InvalidInputError(template, count=occurrences, id=memory.short_id)
        return self.edit(memory.id, Edit(text=memory.text.replace(old, new)), base=memory.version)

    def revert(self, memory_id: str, version: str) -> Changed:
        """Bring back what an earlier version said. Its scope, pin and expiry stay as they are now."""
        history = self.catalog.history(memory_id)
        wanted = named_version([step.revision for step in history], version)
        then = next(step.memory for step in history if step.revision is wanted)
        fields = {name: getattr(then, name) for name in _CONTENT}
        fields |= {name: list(getattr(then, name)) for name in LISTS} | {"triggers_by": then.triggers_by}
        return self.change(
            "reverted",
            [memory_id],
            lambda _, record: fields | set_fields(TAG, then.tags, members(record.fields, TAG)),
        )

    def move(
        self, memory_ids: Iterable[str], *, scope: str | None = None, topic: str | None = None
    ) -> Changed:
        if scope is None and topic is None:
            raise InvalidInputError("Name the scope or the topic to move to.")
        ids = [memory.id for memory in self.catalog.get_many(memory_ids)]
        fields: dict[str, Any] = {} if topic is None else {"topic": checked_topic(topic)}
        if scope is not None:
            fields["scope"] = self.scopes.find_or_create(scope).id
        return self.change("moved", ids, lambda *_: fields)

    def pin(self, memory_ids: Iterable[str], pinned: bool = True) -> Changed:
        return self.change("pinned" if pinned else "unpinned", memory_ids, lambda *_: {"pinned": pinned})

    def approve(self, memory_ids: Iterable[str]) -> Changed:
        """Adopt these memories' words as the person's own, so that an agent is given them as rules."""
        author = self.journal.author
        return self.change(
            "approved",
            memory_ids,
            lambda memory, record: (
                {}
                if author in memory.approved_by
                else approval_fields(author, record.fields.get("title") or "", record.fields["text"])
            ),
        )

    def mark_unhelpful(self, memory_ids: Iterable[str], unhelpful: bool = True) -> Changed:
        """Rank these lower, and inject them only on a strong match."""
        verb = "marked unhelpful" if unhelpful else "unmarked"
        return self.change(verb, memory_ids, lambda *_: {"unhelpful": unhelpful})

    def forget(self, memory_ids: Iterable[str]) -> Changed:
        return self.change("forgot", memory_ids, lambda *_: {"forgotten": True})

    def restore(self, memory_ids: Iterable[str]) -> Changed:
        """Bring back forgotten memories, and lift the expiry of those that have expired."""
        return self.change("restored", memory_ids, lambda memory, _: _restoring(memory))

    def change(self, verb: str, memory_ids: Iterable[str], wanted: Wanted) -> Changed:
        """Set the stored fields that `wanted` gives for each memory and each of its records."""
        with self.backend.transaction():
            changed = self._apply(verb, self.catalog.get_many(memory_ids), wanted)
        return self._indexed(changed)

    def changes(self, memory: Memory, fields: Fields) -> list[Change]:
        """Return, for a larger action, what setting these fields on a memory and its duplicates changes."""
        records = self.journal.records(self.catalog.duplicate_ids(memory)).values()
        return [change for record in records if (change := _change(record, fields))]

    def merging(self, memories: Sequence[Memory], text: str | None) -> tuple[Memory, list[Change]]:
        """Return the one of these that stays, and the changes that give it their fields and forget the rest.

        With a merged `text`, a global one stays, so that no project loses it. Otherwise the first stays, in
        its own words. Call it inside the transaction that writes them.
        """
        kept = next((m for m in memories if text and m.scope_id == GLOBAL), memories[0])
        others = [memory for memory in memories if memory is not kept]
        fields = united([fields_of(memory) for memory in (kept, *others)])
        fields |= {"text": text} if text else {"title": kept.title, "kind": kept.kind}
        if commands := [c for memory in memories for c in confirmed_commands(self.backend, memory)]:
            confirm_guards(self.backend, [replace(kept, guard=True, commands=tuple(commands))])
        forgetting = [change for other in others for change in self.changes(other, {"forgotten": True})]
        return kept, [*forgetting, *self.changes(kept, {**fields, "forgotten": False})]

    def _edit(self, memories: Sequence[Memory], request: EditRequest, *, restore: bool) -> Changed:
        caller, author = self.journal.caller, self.journal.author
        wanted = {memory.id: dict(request.fields_for(memory)) for memory in memories}
        confirming = set()
        for memory in memories:
            self.scopes.policy.check_fields(fields := wanted[memory.id])
            if memory.forgotten and not restore:
                template = "{id} is forgotten. Restore it before editing it."
                raise InvalidInputError(template, id=memory.short_id)
            if memory.forgotten:
                fields |= _restoring(memory) | fields
            if caller.actor != "person":
                continue
            # A new title leaves the words the person's own.
            if fields.get("title", memory.title) != memory.title and author in memory.approved_by:
                fields |= approval_fields(author, fields["title"], fields.get("text", memory.text))
            if request.edit.guard or ("commands" in fields and confirmed_commands(self.backend, memory)):
                confirming.add(memory.id)
        changed = self._apply("edited", memories, lambda memory, _: wanted[memory.id])
        confirm_guards(self.backend, (memory for memory in changed.memories if memory.id in confirming))
        return changed

    def _apply(self, verb: str, memories: Sequence[Memory], wanted: Wanted) -> Changed:
        groups = self.catalog.duplicates_of(memories)
        shown_as = {id_: memory for memory in memories for id_ in groups[memory.id]}
        changes = [
            change
            for record in self.journal.records(shown_as).values()
            if (change := _change(record, wanted(shown_as[record.id], record)))
        ]
        held = {}
        for change in changes:
            memory = shown_as[change.record_id]
            if self.scopes.policy.must_propose(memory, change.fields):
                effect: Effect = "forget" if change.fields.get("forgotten") else "update"
                kept = {name: getattr(memory, name) for name in ("text", "kind", *LISTS)}
                fields = {**kept, **change.fields, "scope": memory.scope_id}
                held[memory.id] = _proposal(effect, memory, fields, [memory], self.journal.caller.origin)
        proposed = tuple(change.record_id for change in self.journal.write(None, list(held.values())))
        if not (changes := [change for change in changes if shown_as[change.record_id].id not in held]):
            return Changed(tuple(memories), None, proposed)
        action = self.journal.new_action(verb, "memory", len({shown_as[c.record_id].id for c in changes}))
        # A teammate's memory that is moved to global stays in its project, and the mover gets a copy.
        copies = [c.record_id for c in self.journal.write(action, changes) if c.record_id not in shown_as]
        now = self.catalog.get_many([*copies, *(memory.id for memory in memories)])
        return Changed(tuple(m for m in now if not (copies and m.forgotten)), action, proposed)

    def _indexed(self, changed: Changed) -> Changed:
        self.indexer.run(memory.id for memory in changed.memories)
        return changed


def _proposal(effect: Effect, rule: Memory, fields: Fields, targets: Sequence[Memory], origin: str) -> Change:
    """Return the candidate that takes the place of an agent's change to a person's rule."""
    lists: dict[str, Any] = {name: tuple(fields.get(name) or ()) for name in LISTS}
    proposal = Proposal(
        fields["text"],
        fields["scope"],
        "agent",
        effect,
        fields["kind"],
        rule.importance,
        Message("An agent wants to change one of your rules."),
        targets=tuple(memory.id for memory in targets),
        origin=origin,
        **lists,
    )
    return Change(new_id(), CANDIDATE, proposal_fields(proposal))


def _restoring(memory: Memory) -> dict[str, Any]:
    return {"forgotten": False, **({"expires": None} if memory.expired else {})}


def _change(record: Record, wanted: Fields) -> Change | None:
    """Return what setting these fields changes. To forget an unreviewed note is to reject it."""
    if record.type != CANDIDATE:
        return Change(record.id, MEMORY, fields) if (fields := _differences(record, wanted)) else None
    if wanted not in ({"forgotten": True}, {"forgotten": False}):
        raise InvalidInputError(
            "{id} is unreviewed, so it can only be approved, forgotten or replaced.", id=short_id(record.id)
        )
    before, after = (
        (["waiting"], "rejected") if wanted["forgotten"] else (["rejected", "withdrawn"], "waiting")
    )
    return Change(record.id, CANDIDATE, {"status": after}) if record.fields["status"] in before else None


def _differences(record: Record, wanted: Fields) -> Fields:
    def current(name: str) -> Any:
        value = record.fields.get(name)
        return DEFAULTS.get(name, False) if value is None else value

    changed = {name: value for name, value in wanted.items() if value != current(name)}
    # Triggers travel with their source, so that a concurrent guess cannot claim them.
    if "triggers_by" in wanted and changed.keys() & set(TRIGGERS):
        changed["triggers_by"] = wanted["triggers_by"]
    return changed


_WAIT_SECONDS = 2


class Replaced(Struct, frozen=True):
    memory: Memory | None
    """None if the replacement only waits in the Inbox, since it touches a person's rule."""
    forgotten: tuple[Memory, ...] = ()


class Replacer(Struct, frozen=True):
    backend: VectorBackend
    journal: Journal
    scopes: Scopes
    catalog: Catalog
    saver: Saver
    editor: Editor
    indexer: Indexer

    def replace(self, memory_ids: Sequence[str], draft: Draft, scope: str | None = None) -> Replaced:
        """Save the draft and forget these memories. With no scope, a global note's successor is global."""
        with self.backend.transaction(_WAIT_SECONDS):
            old = [memory for memory in self.catalog.get_many(memory_ids) if not memory.forgotten]
            if any(memory.citation for memory in old):
                raise InvalidInputError("A document's passage cannot be replaced. Edit its file.")
            everywhere = scope is None and any(memory.scope_id == GLOBAL for memory in old)
            scope_id = self.scopes.find_or_create(GLOBAL if everywhere else scope).id
            policy = self.scopes.policy
            if rule := next(filter(policy.protects, old), None):
                fields = stored_fields(draft, self.scopes.project_root) | {
                    "scope": scope_id,
                    "kind": rule.kind,
                }
                self.journal.write(
                    None, [_proposal("replace", rule, fields, old, self.journal.caller.origin)]
                )
                return Replaced(None)
            action = self.journal.new_action("replaced" if old else "saved", "memory", len(old) or 1)
            self.backend.actions.add(action)
            kind = draft.kind or next((kind for kind in KINDS if old and kind == old[0].kind), None)
            new = self.saver.save_within(action, replace(draft, kind=kind), scope_id)
            same = self.catalog.duplicate_ids(new)
            old = [memory for memory in old if memory.id not in same]
            changes = self.editor.merging([new, *old], None)[1] if old else []
            if policy.protects(new):  # It repeated a person's rule, which must gain nothing by that.
                changes = [change for change in changes if change.record_id not in same]
            self.journal.extend(action, changes)
            new = self.catalog.get(new.id)
        self.indexer.run([new.id, *(memory.id for memory in old)])
        return Replaced(new, tuple(old))
