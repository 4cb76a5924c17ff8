from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import msgspec

from vmem.errors import InvalidInputError
from vmem.model.clock import after, now
from vmem.model.ids import new_id, short_id
from vmem.model.pause import ACTIVITIES, Activity, Pause
from vmem.model.scope import GLOBAL, follow_merges
from vmem.ports.storage import VectorBackend
from vmem.scopes.directory import Scopes
from vmem.text.cleaning import clean

_AREA = "pauses"
_GAPS = "capture-gaps"


@dataclass(frozen=True, slots=True)
class _Gap:
    level: str
    target: str
    start: datetime
    end: datetime | None


class Pauses:
    """Pauses are read from the store on every use, so running processes obey them at once."""

    def __init__(self, backend: VectorBackend, scopes: Scopes) -> None:
        self._backend = backend
        self._scopes = scopes

    def pause(
        self,
        activities: Collection[Activity] = ACTIVITIES,
        *,
        scope: str | None = None,
        session: str | None = None,
        duration: timedelta | None = None,
    ) -> list[Pause]:
        """Everywhere, unless a scope or a session is named."""
        until = None if duration is None else after(duration)
        pauses = [replace(pause, until=until) for pause in self._named(activities, scope, session)]
        if scope is not None:
            self._scopes.find_or_create(scope)
        with self._backend.transaction():
            for pause in pauses:
                self._backend.local.put(_AREA, _key(pause), replace(pause, label=""), until, about=())
                if pause.activity == "capture":
                    self._close_gaps(pause)
                    self._backend.local.put(
                        _GAPS, new_id(), _Gap(pause.level, pause.target, now(), until), about=()
                    )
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
        lifted = {_key(pause) for pause in pauses}
        with self._backend.transaction():
            for key, pause in self._stored().items():
                if _key(pause) in lifted:
                    self._backend.local.remove(_AREA, key)
                    if pause.activity == "capture":
                        self._close_gaps(pause)
        return list(pauses)

    def all(self) -> list[Pause]:
        return list(self._stored().values())

    def in_force(self, scope_id: str, session: str | None = None) -> list[Pause]:
        places = {("everywhere", ""), ("scope", scope_id), ("session", session)}
        return [pause for pause in self.all() if (pause.level, pause.target) in places]

    def capture_gaps(self, scope_id: str, session: str) -> Callable[[datetime], bool]:
        """Tells whether capture was paused at a moment. What was said then is never read, even later."""
        places = {("everywhere", ""), ("scope", scope_id), ("session", session)}
        gaps = [gap for gap in self._gaps().values() if (gap.level, gap.target) in places]
        return lambda moment: any(
            gap.start <= moment < (gap.end or datetime.max.replace(tzinfo=UTC)) for gap in gaps
        )

    def _gaps(self) -> dict[str, _Gap]:
        scopes = self._backend.scopes.all()
        gaps = msgspec.convert(self._backend.local.all(_GAPS), dict[str, _Gap])
        return {key: replace(gap, target=follow_merges(gap.target, scopes)) for key, gap in gaps.items()}

    def _close_gaps(self, pause: Pause) -> None:
        for key, gap in self._gaps().items():
            if (gap.level, gap.target) == (pause.level, pause.target) and (
                gap.end is None or gap.end > now()
            ):
                self._backend.local.put(_GAPS, key, replace(gap, end=now()), about=())

    def _stored(self) -> dict[str, Pause]:
        stored = msgspec.convert(self._backend.local.all(_AREA), dict[str, Pause])
        scopes = self._backend.scopes.all() if stored else {}
        for key, pause in stored.items():
            # A paused project stays paused when its scope is merged into another.
            target = follow_merges(pause.target, scopes) if pause.level == "scope" else pause.target
            label = (
                target
                if pause.level != "scope"
                else scopes[target].name
                if target in scopes
                else short_id(target)
            )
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
        found = self._scopes.find(scope)
        if found.id == GLOBAL:
            raise InvalidInputError(
                "The global scope is part of every project. To pause everywhere, name no scope."
            )
        return [Pause(activity, "scope", found.id, found.name) for activity in activities]


def _key(pause: Pause) -> str:
    return f"{pause.activity}:{pause.level}:{pause.target}"
