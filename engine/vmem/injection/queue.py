"""Holds the collections and the snapshot that a person has asked to go with a scope's next prompt."""

from collections.abc import Sequence
from datetime import timedelta

from vmem.injection.planner import is_gone
from vmem.model.clock import after
from vmem.model.injection import InjectedHit
from vmem.model.query import Evidence, Hit
from vmem.model.session import Recap
from vmem.model.trigger import Trigger
from vmem.ports.storage import VectorBackend
from vmem.sessions.recaps import Recaps

_PRIMED = "primed"
_RESUMED = "resumed"
_KEPT_FOR = timedelta(days=1)


class NextPrompt:
    def __init__(self, backend: VectorBackend, recaps: Recaps) -> None:
        self._backend = backend
        self._recaps = recaps

    def prime(self, scope_id: str, name: str, hits: Sequence[Hit]) -> None:
        with self._backend.transaction():
            waiting = self._backend.local.get(_PRIMED, scope_id) or {}
            waiting |= {hit.memory.id: name for hit in hits}
            self._backend.local.put(_PRIMED, scope_id, waiting, after(_KEPT_FOR), about=[scope_id])

    def resume(self, scope_id: str, snapshot: Recap) -> None:
        with self._backend.transaction():
            self._backend.local.put(_RESUMED, scope_id, snapshot.id, after(_KEPT_FOR), about=())

    def take_primed(self, scope_id: str) -> list[InjectedHit]:
        if not (waiting := self._backend.local.get(_PRIMED, scope_id)):
            return []
        self._backend.local.remove(_PRIMED, scope_id)
        found = self._backend.memories.get(waiting)
        live = (found[id_] for id_ in waiting if id_ in found and not is_gone(found[id_]))
        return [primed(Hit(memory, 0), waiting[memory.id]) for memory in live]

    def take_resumed(self, scope_id: str) -> Sequence[Recap]:
        if not (snapshot_id := self._backend.local.get(_RESUMED, scope_id)):
            return []
        self._backend.local.remove(_RESUMED, scope_id)
        return self._recaps.snapshots_starting(snapshot_id)


def primed(hit: Hit, name: str) -> InjectedHit:
    why = Evidence(words=hit.why.words, cause=f"in the collection {name}")
    return InjectedHit(
        hit.memory, hit.score, why, hit.strength, hit.disputed_by, trigger=Trigger("collection", name)
    )
