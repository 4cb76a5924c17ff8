"""Pauses injection or capture, and remembers when capture was paused."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vmem.errors import InvalidInputError
from vmem.journal.journal import Journal
from vmem.model.clock import after, now
from vmem.model.ids import new_id, short_id
from vmem.model.scope import GLOBAL, follow_merges
from vmem.model.session import ACTIVITIES, Activity, Pause
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.text.cleaning import clean

_AREA = "pauses"
_GAPS = "capture-gaps"
_UNDO = "pause-actions"


class _Gap(Struct, frozen=True):
    level: str
    target: str
    start: datetime
    end: datetime | None


class Pauses(Struct, frozen=True):
    """Pauses are read from the store on every use, so running processes obey them at once."""

    backend: VectorBackend
    journal: Journal
    scopes: Scopes

    def pause(
        self,
        activities: Collection[Activity] = ACTIVITIES,
        *,
        scope: str | None = None,
        session: str | None = None,
        duration: timedelta | None = None,
    ) -> list[Pause]:
        """Pause everywhere, unless a scope or a session is named."""
        until = None if duration is None else after(duration)
        pauses = [replace(pause, until=until) for pause in self._named(activities, scope, session)]
        if scope is not None:
            self.scopes.find_or_create(scope)
        with self._undoable("paused"):
            self._start(pauses)
        return pauses

    def resume(
        self,
        activities: Collection[Activity] = ACTIVITIES,
        *,
        scope: str | None = None,
        session: str | None = None,
    ) -> list[Pause]:
        """Lift the pauses made with the same words, and return them. Others stay."""
        wanted = {_key(pause) for pause in self._named(activities, scope, session)}
        return self.lift([pause for pause in self.all() if _key(pause) in wanted])

    def lift(self, pauses: Collection[Pause]) -> list[Pause]:
        with self._undoable("resumed"):
            self._end(pauses)
        return list(pauses)

    def undo(self, action_id: str) -> bool:
        """Reverse a pause or a resumption, inside the caller's transaction. Return whether it could."""
        stored: object = self.backend.local.get(_UNDO, action_id) or ([], [])
        started, ended = msgspec.convert(stored, tuple[list[Pause], list[Pause]])
        self.backend.local.remove(_UNDO, action_id)
        before = self._bare()
        self._end([pause for pause in started if pause in before])
        taken = {_key(pause) for pause in self._bare()}
        self._start([p for p in ended if _key(p) not in taken and (p.until is None or p.until > now())])
        return self._bare() != before

    def all(self) -> list[Pause]:
        return list(self._stored().values())

    def in_force(self, scope_id: str, session: str | None = None) -> list[Pause]:
        places = {("everywhere", ""), ("scope", scope_id), ("session", session)}
        return [pause for pause in self.all() if (pause.level, pause.target) in places]

    def capture_gaps(self, scope_id: str, session: str) -> Callable[[datetime], bool]:
        """Return a test of whether capture was paused at a moment. What was said then is never read."""
        places = {("everywhere", ""), ("scope", scope_id), ("session", session)}
        gaps = [gap for gap in self._gaps().values() if (gap.level, gap.target) in places]
        return lambda moment: any(
            gap.start <= moment < (gap.end or datetime.max.replace(tzinfo=UTC)) for gap in gaps
        )

    def sessions_with_gaps(self) -> set[str]:
        return {gap.target for gap in self._gaps().values() if gap.level == "session"}

    @contextmanager
    def _undoable(self, verb: str) -> Iterator[None]:
        """Make what the block does to the pauses one action."""
        with self.backend.transaction():
            before = self._bare()
            yield
            started, ended = self._bare() - before, before - self._bare()
            if started or ended:
                action = self.journal.new_action(verb, "activity", len(started or ended))
                self.backend.actions.add(action)
                self.backend.local.put(_UNDO, action.id, (started, ended), about=())

    def _start(self, pauses: Collection[Pause]) -> None:
        local = self.backend.local
        for pause in pauses:
            local.put(_AREA, _key(pause), replace(pause, label=""), pause.until, about=())
            if pause.activity == "capture":
                self._close_gaps(pause)
                local.put(_GAPS, new_id(), _Gap(pause.level, pause.target, now(), pause.until), about=())

    def _end(self, pauses: Collection[Pause]) -> None:
        ended = {_key(pause) for pause in pauses}
        for key, pause in self._stored().items():
            if _key(pause) in ended:
                self.backend.local.remove(_AREA, key)
                if pause.activity == "capture":
                    self._close_gaps(pause)

    def _bare(self) -> set[Pause]:
        """Return the pauses without their scopes' names, which may be purged."""
        return {replace(pause, label="") for pause in self.all()}

    def _gaps(self) -> dict[str, _Gap]:
        scopes = self.backend.scopes.all()
        gaps = msgspec.convert(self.backend.local.all(_GAPS), dict[str, _Gap])
        return {key: replace(gap, target=follow_merges(gap.target, scopes)) for key, gap in gaps.items()}

    def _close_gaps(self, pause: Pause) -> None:
        for key, gap in self._gaps().items():
            if (gap.level, gap.target) == (pause.level, pause.target) and (
                gap.end is None or gap.end > now()
            ):
                self.backend.local.put(_GAPS, key, replace(gap, end=now()), about=())

    def _stored(self) -> dict[str, Pause]:
        stored = msgspec.convert(self.backend.local.all(_AREA), dict[str, Pause])
        scopes = self.backend.scopes.all() if stored else {}
        for key, pause in stored.items():
            # A paused project stays paused when its scope is merged into another.
            target = label = pause.target
            if pause.level == "scope":
                target = follow_merges(target, scopes)
                label = scopes[target].name if target in scopes else short_id(target)
            stored[key] = replace(pause, target=target, label=label)
        return stored

    def _named(self, activities: Collection[Activity], scope: str | None, session: str | None) -> list[Pause]:
        if not activities or not set(activities) <= set(ACTIVITIES):
            raise InvalidInputError("What can be paused is injection, capture or both.")
        if scope is not None and session is not None:
            raise InvalidInputError("Name a scope or a session, not both.")
        if session is not None:
            return [Pause(activity, "session", clean(session), clean(session)) for activity in activities]
        if scope is None:
            return [Pause(activity, "everywhere") for activity in activities]
        found = self.scopes.find(scope)
        if found.id == GLOBAL:
            raise InvalidInputError(
                "The global scope is part of every project. To pause everywhere, name no scope."
            )
        return [Pause(activity, "scope", found.id, found.name) for activity in activities]


def _key(pause: Pause) -> str:
    return f"{pause.activity}:{pause.level}:{pause.target}"
