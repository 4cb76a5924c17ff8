"""Which projects may use a scope that their `.vmem.jsonc` names.

The file arrives with a clone, so a stranger's could name any scope. A scope carries a key for each project
that created it or that a person let in, and the keys sync with it.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vmem.errors import StoreError
from vmem.journal.journal import Change, Journal
from vmem.model.clock import wall_time
from vmem.model.ids import digest
from vmem.model.revision import set_fields
from vmem.model.scope import IDENTITY_KEY, SCOPE, Scope
from vmem.ports.storage import VectorBackend
from vmem.scopes.places import Place
from vmem.scopes.project import has_remote

_UNCHECKED_UNTIL = ("scopes", "unchecked-until")
"""The clock of the last write by a vmem that let every project in, or 0 if none wrote here."""


def member_keys(place: Place) -> set[str]:
    return {f"member:{digest(key)}" for key in (place.remote, place.anchor) if key}


class Membership:
    def __init__(self, backend: VectorBackend, journal: Journal) -> None:
        self._backend = backend
        self._journal = journal

    def admits(self, place: Place, file: Path, scope: Scope, merged: Iterable[Scope]) -> bool:
        """Check whether the project belongs to the scope, or to one that was merged into it."""
        keys = member_keys(place)
        if any(keys.intersection(each.keys) or has_remote(each, place.remote) for each in merged):
            return True
        if not self._joined_unchecked(file, scope):
            return False
        with suppress(StoreError), self._backend.transaction(wait=0):
            self._journal.write(None, [Change(scope.id, SCOPE, set_fields(IDENTITY_KEY, keys))])
        return True

    def note_start(self, *, writing: bool) -> None:
        """Record from when on projects are checked. It must precede this vmem's first write to a scope."""
        if self._backend.local.get(*_UNCHECKED_UNTIL) is None and ((clock := self._last_write()) or writing):
            with suppress(StoreError), self._backend.transaction(wait=None if writing else 0):
                self._backend.local.put(*_UNCHECKED_UNTIL, clock, about=())

    def _joined_unchecked(self, file: Path, scope: Scope) -> bool:
        """Check whether both the file and the scope were there before the upgrade."""
        until = self._backend.local.get(*_UNCHECKED_UNTIL)
        if not (until := self._last_write() if until is None else until) or not file.exists():
            return False
        revisions = self._backend.revisions.of_records([scope.id]).get(scope.id, ())
        # An archive can set a file's modification time, but not the time of its last change.
        written = max(file.stat().st_mtime, file.stat().st_ctime)
        return written <= wall_time(until).timestamp() and any(each.clock <= until for each in revisions)

    def _last_write(self) -> int:
        local = self._backend.local
        return int(local.get("node", "clock") or 0) if local.get("node", "id") else 0
