from collections.abc import Callable, Iterable, Sequence
from typing import Any

from vmem.curation.catalog import Catalog
from vmem.curation.guards import confirm_guards, confirmed_commands
from vmem.curation.indexer import Indexer
from vmem.curation.proposals import proposed_instead
from vmem.errors import InvalidInputError, NotFoundError, StaleEditError
from vmem.journal.journal import Change, Journal
from vmem.model.authorship import approval_fields
from vmem.model.ids import MIN_PREFIX_LENGTH, short_id
from vmem.model.memory import DEFAULTS, LISTS, MEMORY, TAG, TRIGGERS, Changed, Edit, Memory
from vmem.model.revision import Fields, Record, Revision, members, set_fields
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.validation.fields import check_guard, checked_tags, checked_topic, stored_fields

_CONTENT = ("text", "title", "kind", "topic", "metadata", "importance")


class Editor:
    """Changing memories. Each call is one action, acts on every twin, and changes all or nothing."""

    def __init__(
        self,
        backend: VectorBackend,
        journal: Journal,
        catalog: Catalog,
        scopes: Scopes,
        indexer: Indexer,
    ) -> None:
        self._backend = backend
        self._journal = journal
        self._catalog = catalog
        self._scopes = scopes
        self._indexer = indexer

    def edit(self, memory_id: str, edit: Edit, *, base: str | None = None) -> Changed:
        """With `base`, the version that the editor saw, it is refused if the memory has moved on."""
        fields = stored_fields(edit, self._scopes.project_root)
        tags = None if edit.tags is None else checked_tags(edit.tags)
        if not fields and tags is None:
            raise InvalidInputError("The edit changes nothing. Give a new text, or another field to set.")

        if edit.guard is not None:
            self._journal.caller.must_be_person("set or lift a guard")

        def edited(record: Record) -> Fields:
            own = {"triggers_by": ""} if _differences(record, fields).keys() & set(TRIGGERS) else {}
            return fields | own | ({} if tags is None else set_fields(TAG, tags, members(record.fields, TAG)))

        with self._backend.transaction():
            memory = self._catalog.get(memory_id)
            if base is not None:
                self._refuse_if_outdated(memory, base)
            if memory.forgotten:
                raise InvalidInputError(f"{memory.short_id} is forgotten. Restore it before editing it.")
            check_guard(fields.get("guard", memory.guard), fields.get("commands", memory.commands))
            confirmed = edit.guard or ("commands" in fields and confirmed_commands(self._backend, memory))
            changed = self._apply("edited", [memory], edited)
            confirm_guards(self._backend, changed.memories if confirmed else ())
        return self._indexed(changed)

    def replace(self, memory_id: str, old: str, new: str, *, everywhere: bool = False) -> Changed:
        """Replace a piece of the text, which must occur exactly once unless `everywhere`."""
        memory = self._catalog.get(memory_id)
        occurrences = memory.text.count(old) if old else 0
        if not occurrences:
            raise InvalidInputError(f"The text of {memory.short_id} does not contain that. Read it again.")
        if occurrences > 1 and not everywhere:
            raise InvalidInputError(
                f"That occurs {occurrences} times in {memory.short_id}. Give more text, or replace all."
            )
        return self.edit(memory.id, Edit(text=memory.text.replace(old, new)), base=memory.version)

    def revert(self, memory_id: str, version: str) -> Changed:
        """Bring back what an earlier version said. Its scope, pin and expiry stay as they are now."""
        history = self._catalog.history(memory_id)
        wanted = self._named_version([step.revision for step in history], version)
        then = next(step.memory for step in history if step.revision is wanted)
        fields = {name: getattr(then, name) for name in _CONTENT}
        fields |= {name: list(getattr(then, name)) for name in LISTS} | {"triggers_by": then.triggers_by}
        return self._change(
            "reverted",
            [memory_id],
            lambda record: fields | set_fields(TAG, then.tags, members(record.fields, TAG)),
        )

    def move(
        self, memory_ids: Iterable[str], *, scope: str | None = None, topic: str | None = None
    ) -> Changed:
        if scope is None and topic is None:
            raise InvalidInputError("Name the scope or the topic to move to.")
        ids = [memory.id for memory in self._catalog.get_many(memory_ids)]
        fields: dict[str, Any] = {} if topic is None else {"topic": checked_topic(topic)}
        if scope is not None:
            fields["scope"] = self._scopes.find_or_create(scope).id
        return self._change("moved", ids, lambda _: fields)

    def pin(self, memory_ids: Iterable[str], pinned: bool = True) -> Changed:
        self._journal.caller.must_be_person("pin or unpin a memory")
        return self._change("pinned" if pinned else "unpinned", memory_ids, lambda _: {"pinned": pinned})

    def approve(self, memory_ids: Iterable[str]) -> Changed:
        """Adopt these memories' words as the person's own, so that an agent is given them as rules."""
        self._journal.caller.must_be_person("approve a memory")
        author = self._journal.author
        return self._change(
            "approved",
            memory_ids,
            lambda record: approval_fields(author, record.fields.get("title") or "", record.fields["text"]),
        )

    def mark_unhelpful(self, memory_ids: Iterable[str], unhelpful: bool = True) -> Changed:
        """An unhelpful memory ranks lower, and is injected only on a strong match."""
        self._journal.caller.must_be_person("mark a memory unhelpful")
        verb = "marked unhelpful" if unhelpful else "unmarked"
        return self._change(verb, memory_ids, lambda _: {"unhelpful": unhelpful})

    def forget(self, memory_ids: Iterable[str]) -> Changed:
        return self._change("forgot", memory_ids, lambda _: {"forgotten": True})

    def restore(self, memory_ids: Iterable[str]) -> Changed:
        """Bring back forgotten memories, and lift the expiry of those that have expired."""
        memories = self._catalog.get_many(memory_ids)
        expired = {
            duplicate
            for memory in memories
            if memory.expired
            for duplicate in self._catalog.duplicate_ids(memory)
        }
        return self._change(
            "restored",
            [memory.id for memory in memories],
            lambda record: {"forgotten": False, **({"expires": None} if record.id in expired else {})},
        )

    def changes(self, memory: Memory, fields: Fields) -> list[Change]:
        """For a larger action: what setting these stored fields on the memory and its twins would change."""
        records = self._journal.records(self._catalog.duplicate_ids(memory)).values()
        return [
            Change(r.id, MEMORY, differences) for r in records if (differences := _differences(r, fields))
        ]

    def _change(self, verb: str, memory_ids: Iterable[str], wanted: Callable[[Record], Fields]) -> Changed:
        with self._backend.transaction():
            changed = self._apply(verb, self._catalog.get_many(memory_ids), wanted)
        return self._indexed(changed)

    def _apply(self, verb: str, memories: Sequence[Memory], wanted: Callable[[Record], Fields]) -> Changed:
        shown_as = {
            duplicate: memory.id for memory in memories for duplicate in self._catalog.duplicate_ids(memory)
        }
        changes = [
            Change(record.id, MEMORY, fields)
            for record in self._journal.records(shown_as).values()
            if (fields := _differences(record, wanted(record)))
        ]
        by_id, caller = {memory.id: memory for memory in memories}, self._journal.caller
        held = {
            shown: candidate
            for change in changes
            if (
                candidate := proposed_instead(
                    caller, by_id[shown := shown_as[change.record_id]], change.fields
                )
            )
        }
        self._journal.write(None, list(held.values()))
        proposed = tuple(candidate.record_id for candidate in held.values())
        if not (changes := [change for change in changes if shown_as[change.record_id] not in held]):
            return Changed(tuple(memories), None, proposed)
        action = self._journal.new_action(verb, "memory", len({shown_as[c.record_id] for c in changes}))
        self._journal.write(action, changes)
        return Changed(tuple(self._catalog.get_many(memory.id for memory in memories)), action, proposed)

    def _indexed(self, changed: Changed) -> Changed:
        self._indexer.run(memory.id for memory in changed.memories)
        return changed

    def _refuse_if_outdated(self, memory: Memory, base: str) -> None:
        if len(base) >= MIN_PREFIX_LENGTH and memory.version.startswith(base.lower()):
            return
        history = self._catalog.history(memory.id)
        self._named_version([step.revision for step in history], base)
        last = history[-1]
        raise StaleEditError(
            f"The edit was not saved: {memory.short_id} changed after it was read ({last.verb} by "
            f"{last.revision.author}{' through an agent' if last.revision.actor == 'agent' else ''}). "
            f"Read it again, and edit version {short_id(memory.version)}."
        )

    @staticmethod
    def _named_version(revisions: Sequence[Revision], version: str) -> Revision:
        matches = [revision for revision in revisions if revision.id.startswith(version.lower())]
        if len(matches) != 1 or len(version) < MIN_PREFIX_LENGTH:
            raise NotFoundError(f"This memory has no version {version!r}. `vmem history ID` lists them.")
        return matches[0]


def _differences(record: Record, wanted: Fields) -> Fields:
    def current(name: str) -> Any:
        value = record.fields.get(name)
        return DEFAULTS.get(name, False) if value is None else value

    return {name: value for name, value in wanted.items() if value != current(name)}
