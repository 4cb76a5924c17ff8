"""Keeps each agent's latest actions in a file, since one that is sent nothing must not write to the store."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from enum import IntFlag
from pathlib import Path, PurePath
from time import time_ns

from msgspec import Struct
from msgspec.structs import replace

from vmem.errors import StoreError
from vmem.model.clock import now
from vmem.model.ids import digest
from vmem.model.injection import Receipt
from vmem.spool import Spool

_MOST_FILES = 200
_MOST_ACTIONS = 8
_KEPT_FOR = timedelta(days=1)


class Contact(IntFlag):
    """How an agent has met a file, beyond naming it in a command."""

    OPENED = 1
    """Its host saw that, and may have loaded the rule files that apply."""
    SHOWN = 2
    """It has the file's text."""


class Trail(Struct, frozen=True):
    at: datetime | None = None
    files: Mapping[str, int] = {}
    """The `Contact` with each file that it has worked on since any compaction."""
    actions: tuple[Receipt, ...] = ()
    """Newest first, as receipts with no lines. A person can teach vmem from them what it should have sent."""

    def after(self, root: PurePath, met: Iterable[tuple[str, Contact]]) -> "Trail":
        known = dict(self.files)
        for path, contact in met:
            whole = f"{root}/{path}"
            known[whole] = known.pop(whole, 0) | contact.value
        return replace(self, files=dict(list(known.items())[-_MOST_FILES:]))

    def within(self, root: PurePath, how: Contact | None = None) -> Iterator[str]:
        """Yield the files of one checkout, or those met in this way, by their paths from its root."""
        start, wanted = f"{root}/", how.value if how else 0
        for path, contact in self.files.items():
            if path.startswith(start) and contact & wanted == wanted:
                yield path.removeprefix(start)


class Trails:
    """Of two hooks that run at once, one's step may be lost. The worst that follows is a note sent twice."""

    def __init__(self, store_folder: Path) -> None:
        self._spool = Spool(store_folder, "trails", Trail, may_use_temporary=True)

    def load(self, session: str, agent: str | None) -> Trail:
        return [Trail(), *(trail for _, trail in self._spool.claim(f"{_name(session, agent)}-*"))][-1]

    def save(self, session: str, agent: str | None, trail: Trail) -> None:
        """Write a new file. Renaming over the old one would make ext4 flush it, which takes milliseconds."""
        older = self._spool.names(f"{(name := _name(session, agent))}-*")
        with suppress(StoreError):
            kept = replace(trail, at=now(), actions=trail.actions[:_MOST_ACTIONS])
            self._spool.put(new := f"{name}-{time_ns()}", kept)
            self._spool.acknowledge(*(old for old in older if old != new))  # Windows' clock is coarse.

    def actions(self, session: str) -> list[Receipt]:
        """Return the latest actions of a session and its subagents, newest first."""
        found = (action for _, trail in self._spool.claim(f"{digest(session)}-*") for action in trail.actions)
        return sorted(found, key=lambda action: action.at, reverse=True)[:_MOST_ACTIONS]

    def drop_old(self) -> None:
        old = [name for name, trail in self._spool.claim() if not trail.at or now() - trail.at > _KEPT_FOR]
        self._spool.acknowledge(*old)

    def clear(self) -> None:
        """Drop them all, since any may quote what is being purged."""
        self._spool.acknowledge(*self._spool.names())


def _name(session: str, agent: str | None) -> str:
    return f"{digest(session)}-{digest(agent or '')}"
