"""What each session has been told, so that nothing is sent twice and corrections can follow."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

import msgspec

from vmem.model.clock import after
from vmem.ports.storage import VectorBackend

_AREA = "sessions"
_BEGUN = "begun-sessions"
_ORIENTED = "oriented-sessions"
_KEPT_FOR = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class Sent:
    content_digest: str
    in_full: bool
    strong: bool
    scope_id: str


class Sessions:
    def __init__(self, backend: VectorBackend) -> None:
        self._backend = backend

    def sent(self, session: str | None) -> dict[str, Sent]:
        stored = self._backend.local.get(_AREA, session) if session else None
        return msgspec.convert(stored or {}, dict[str, Sent])

    def has_begun(self, session: str) -> bool:
        """Whether it has had a prompt since it started or was compacted."""
        return bool(self._backend.local.get(_BEGUN, session))

    def mark_begun(self, session: str) -> None:
        self._backend.local.put(_BEGUN, session, True, after(_KEPT_FOR))

    def reset(self, session: str) -> None:
        for area in (_AREA, _BEGUN, _ORIENTED):
            self._backend.local.remove(area, session)

    def is_oriented(self, session: str) -> bool:
        """Whether it has been pointed to where work left off."""
        return bool(self._backend.local.get(_ORIENTED, session))

    def mark_oriented(self, session: str) -> None:
        self._backend.local.put(_ORIENTED, session, True, after(_KEPT_FOR))

    def record(self, session: str, sent: Mapping[str, Sent]) -> None:
        self._backend.local.put(_AREA, session, sent, after(_KEPT_FOR))

    def erase(self, memory_ids: Collection[str]) -> None:
        """Drop purged texts' digests. Their ids stay, so that each session is told to disregard them."""
        purged = set(memory_ids)
        for session, stored in self._backend.local.all(_AREA).items():
            if purged.intersection(stored):
                sent = self.sent(session)
                self.record(
                    session,
                    sent | {id_: replace(sent[id_], content_digest="") for id_ in purged & sent.keys()},
                )
