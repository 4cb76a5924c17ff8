from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import count

from vmem.journal.projection import Projection
from vmem.model.action import Action
from vmem.model.clock import is_far_ahead, now, tick
from vmem.model.ids import new_id
from vmem.model.revision import Caller, Fields, Record, Revision, fold
from vmem.ports.storage import VectorBackend

_NODE = "node"


@dataclass(frozen=True, slots=True)
class Change:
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
        self._projection = Projection(backend)

    def as_system(self) -> "Journal":
        """For what vmem does by itself."""
        return self.acting_as(Caller("system", self.caller.origin))

    def acting_as(self, caller: Caller) -> "Journal":
        return Journal(self._backend, caller, self.author)

    def records(self, record_ids: Collection[str]) -> dict[str, Record]:
        return self._projection.records(record_ids)

    def new_action(self, verb: str, noun: str, count: int) -> Action:
        return Action(new_id(), now(), self.caller.actor, self.author, self.caller.origin, verb, noun, count)

    def extend(self, action: Action, changes: Sequence[Change]) -> None:
        """More changes for an action that has been counted already."""
        self.write(replace(action, count=0), changes)

    def write(self, action: Action | None, changes: Sequence[Change], undoes: str | None = None) -> None:
        """With no action, the change is vmem's own bookkeeping and cannot be undone."""
        if not changes:
            return
        with self._backend.transaction():
            if action:
                self._backend.actions.add(action)
            doer = action or replace(self.new_action("", "", 0), actor="system")
            logs = defaultdict(list, self._backend.revisions.of_records([c.record_id for c in changes]))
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
            self._backend.local.put(_NODE, "clock", clock)
            self._projection.update([record for log in logs.values() if (record := fold(log))])

    def receive(self, revisions: Sequence[Revision], imported_by: str | None) -> None:
        """Take in revisions that were made elsewhere, or that a `minter` made."""
        with self._backend.transaction():
            self._backend.revisions.append(revisions, imported_by)
            adopted = (r.clock for r in revisions if not is_far_ahead(r.clock))
            self._backend.local.put(_NODE, "clock", max((self._clock(), *adopted)))
            self._projection.refresh(list(dict.fromkeys(revision.record_id for revision in revisions)))

    def revision_factory(self) -> Callable[[Change, tuple[str, ...]], Revision]:
        """Makes revisions of changes, each with the given parents, and writes nothing."""
        node, action, clocks = self.node(), new_id(), count(tick(self._clock(), now()))
        who = (node, self.author, self.caller.actor, action)
        return lambda c, parents: Revision(
            new_id(), c.record_id, c.record_type, parents, next(clocks), *who, c.fields
        )

    def node(self) -> str:
        return self._backend.local.get(_NODE, "id") or new_id()

    def _clock(self) -> int:
        # A clock that was once set wrong must not date everything after it.
        clock: int = self._backend.local.get(_NODE, "clock") or 0
        return 0 if is_far_ahead(clock) else clock

    def _name_this_node(self) -> str:
        node = new_id()
        self._backend.local.put(_NODE, "id", node)
        return node
