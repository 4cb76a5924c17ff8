"""The one way to write: it appends revisions, and updates what derives from them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from vmem.errors import InvalidInputError
from vmem.model.authorship import approval_fields, authorship
from vmem.model.clock import is_far_ahead, now, tick
from vmem.model.ids import new_id
from vmem.model.memory import MEMORY
from vmem.model.revision import SOURCE, Action, Caller, Fields, Record, Revision, fold
from vmem.model.scope import GLOBAL
from vmem.ports.storage import VectorBackend


def leaves_project(before: Record, fields: Fields) -> bool:
    """Check whether setting these fields takes a memory from a project to the global scope."""
    was_shared = (
        before.type == MEMORY and not before.purged and before.fields.get("scope") not in (None, GLOBAL)
    )
    return was_shared and "scope" in fields and fields["scope"] in (None, GLOBAL)


def left_behind(before: Record, fields: Fields) -> Fields:
    """Return the change that keeps the original as it was, where the team can restore it."""
    old = before.fields
    return {name: old.get(name) for name, value in fields.items() if value != old.get(name)} | {
        "forgotten": True
    }


def private_copy(before: Record, fields: Fields, author: str) -> Fields:
    """Return the fields of the mover's copy. Its source keeps a teammate's words from becoming their rule."""
    state = {name: value for name, value in {**before.fields, **fields}.items() if value}
    copy = {name: value for name, value in state.items() if not name.startswith(f"{SOURCE}:")}
    if author in authorship(before)[1]:
        copy |= approval_fields(author, before.fields.get("title") or "", before.fields["text"])
    return {**copy, f"{SOURCE}:copy:{before.id}": True}


if TYPE_CHECKING:
    from vmem.journal.projection import Projection

_NODE = "node"


class Change(Struct, frozen=True):
    record_id: str
    record_type: str
    fields: Fields
    resolves: tuple[str, ...] = ()


class Journal:
    """Appends revisions and updates what derives from them, in one transaction."""

    def __init__(self, backend: VectorBackend, caller: Caller, author: str) -> None:
        self.caller = caller
        self.author = author
        self._backend = backend

    @cached_property
    def _projection(self) -> "Projection":
        """Load it on first use, since a process that only reads never needs it."""
        from vmem.journal.projection import Projection

        return Projection(self._backend)

    def as_system(self) -> "Journal":
        """Return the journal for what vmem does by itself."""
        return self.acting_as(Caller("system", self.caller.origin))

    def acting_as(self, caller: Caller) -> "Journal":
        return Journal(self._backend, caller, self.author)

    def records(self, record_ids: Collection[str]) -> dict[str, Record]:
        return self._projection.records(record_ids)

    def new_action(self, verb: str, noun: str, count: int) -> Action:
        return Action(new_id(), now(), self.caller.actor, self.author, self.caller.origin, verb, noun, count)

    def extend(self, action: Action, changes: Sequence[Change]) -> None:
        """Write more changes for an action that has been counted already."""
        self.write(replace(action, count=0), changes)

    def write(
        self, action: Action | None, changes: Sequence[Change], undoes: str | None = None
    ) -> Sequence[Change]:
        """Append these changes, and return them as they were written.

        With no action, they are vmem's own bookkeeping and cannot be undone.
        Only a person's or an agent's action can bring purged text back.
        """
        if not changes:
            return ()
        with self._backend.transaction():
            doer = action or replace(self.new_action("", "", 0), actor="system")
            if not (changes := self._screened(changes, explicit=doer.actor != "system")):
                return ()
            if action:
                self._backend.actions.add(action)
            logs = defaultdict(list, self._backend.revisions.of_records([c.record_id for c in changes]))
            if self._backend.team:
                changes = [kept for change in changes for kept in self._kept_shared(change, logs, undoes)]
            node = self._backend.local.get(_NODE, "id") or self._name_this_node()
            clock = self._clock()
            revisions = []
            for change in changes:
                before = fold(logs[change.record_id])
                clock = tick(clock, now())
                revision = Revision(
                    id=new_id(),
                    record_id=change.record_id,
                    record_type=change.record_type,
                    parents=before.heads if before else (),
                    clock=clock,
                    node=node,
                    author=doer.author,
                    actor=doer.actor,
                    action=doer.id,
                    fields=change.fields,
                    resolves=change.resolves,
                    undoes=undoes,
                )
                logs[change.record_id].append(revision)
                revisions.append(revision)
            self._backend.revisions.append(revisions)
            self._backend.local.put(_NODE, "clock", clock, about=())
            self._projection.update([record for log in logs.values() if (record := fold(log))])
        return changes

    def receive(self, revisions: Sequence[Revision], imported_by: str | None) -> None:
        """Take in revisions that were made elsewhere, or that a `revision_factory` made."""
        from vmem.journal.purges import let_in, saved_since_purge
        from vmem.journal.withdrawal import readmit

        with self._backend.transaction():
            ids = list(dict.fromkeys(revision.record_id for revision in revisions))
            before = self.records(ids) if self._backend.team else {}
            self._backend.revisions.append(revisions, imported_by)
            readmit(self._backend, revisions)
            adopted = (r.clock for r in revisions if not is_far_ahead(r.clock))
            self._backend.local.put(_NODE, "clock", max((self._clock(), *adopted)), about=())
            for record in self.records(before).values():
                if not record.purged and leaves_project(before[record.id], record.fields):
                    self.write(None, self._split(before[record.id], record.fields))
            self._projection.refresh(ids)
            let_in(self._backend, saved_since_purge(self._backend, revisions))

    def revision_factory(self) -> Callable[[Change, tuple[str, ...]], Revision]:
        """Return a function that makes a revision of a change and its parents, and writes nothing.

        It leaves out purged text, and refuses a change that has no other.
        """
        from vmem.journal.purges import without_purged

        node, action, clocks = self.node(), new_id(), count(tick(self._clock(), now()))
        who, purged = (node, self.author, self.caller.actor, action), self._backend.purged.texts()

        def make(change: Change, parents: tuple[str, ...]) -> Revision:
            if (fields := without_purged(purged, change.record_type, change.fields)) is None:
                raise InvalidInputError("It was purged. Only saving it by hand brings it back.")
            return Revision(
                new_id(), change.record_id, change.record_type, parents, next(clocks), *who, fields
            )

        return make

    def node(self) -> str:
        return self._backend.local.get(_NODE, "id") or new_id()

    def _screened(self, changes: Sequence[Change], *, explicit: bool) -> Sequence[Change]:
        if not (purged := self._backend.purged.texts()):
            return changes
        from vmem.journal.purges import with_revival, without_purged

        if explicit:
            return [replace(change, fields=with_revival(purged, change.fields)) for change in changes]
        allowed = [(change, without_purged(purged, change.record_type, change.fields)) for change in changes]
        dropped = {change.record_id for change, fields in allowed if fields is None}
        return [replace(c, fields=fields or {}) for c, fields in allowed if c.record_id not in dropped]

    def _kept_shared(
        self, change: Change, logs: Mapping[str, list[Revision]], undoes: str | None
    ) -> list[Change]:
        before = fold(logs[change.record_id]) if "scope" in change.fields else None
        if not (before and leaves_project(before, change.fields)):
            return [change]
        # Taking back one's own move hides nothing that anyone else wrote.
        if undoes and all(revision.author == self.author for revision in before.revisions):
            return [change]
        original, copy = self._split(before, change.fields)
        return [replace(original, resolves=change.resolves), copy]

    def _split(self, before: Record, fields: Fields) -> list[Change]:
        copy = Change(new_id(), before.type, private_copy(before, fields, self.author))
        return [Change(before.id, before.type, left_behind(before, fields)), copy]

    def _clock(self) -> int:
        # A clock that was once set wrong must not date everything after it.
        clock: int = self._backend.local.get(_NODE, "clock") or 0
        return 0 if is_far_ahead(clock) else clock

    def _name_this_node(self) -> str:
        node = new_id()
        self._backend.local.put(_NODE, "id", node, about=())
        return node
