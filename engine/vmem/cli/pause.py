"""The commands that pause and resume injection and capture."""

from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

from vmem.cli.options import COMMON, Common
from vmem.engine import Engine
from vmem.model.clock import parse_duration
from vmem.model.session import ACTIVITIES, Activity


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Target:
    injection: bool = False
    """Injection alone."""
    capture: bool = False
    """Capture alone."""
    here: bool = False
    """In this folder's scope."""
    session: str | None = None
    """In this session."""

    @property
    def activities(self) -> tuple[Activity, ...]:
        return tuple(activity for activity in ACTIVITIES if getattr(self, activity)) or ACTIVITIES

    def scope(self, engine: Engine, common: Common) -> str | None:
        return engine.scopes.find(common.scope).name if self.here else common.scope


_EVERYTHING = Target()


def pause(
    *,
    duration: Annotated[str | None, Parameter(name="--for")] = None,
    target: Target = _EVERYTHING,
    common: Common = COMMON,
) -> None:
    """Pause injection and capture: everywhere, unless a scope or session is named.

    Example: `vmem pause --here --injection --for 2h`

    Args:
        duration: Resume by itself after this long, such as 30m.
    """
    with common.engine() as engine:
        pauses = engine.pauses.pause(
            target.activities,
            scope=target.scope(engine, common),
            session=target.session,
            duration=None if duration is None else parse_duration(duration),
        )
    common.report(pauses, [pause.sentence for pause in pauses])


def resume(
    *,
    every_pause: Annotated[bool, Parameter(name="--all")] = False,
    target: Target = _EVERYTHING,
    common: Common = COMMON,
) -> None:
    """Lift the pause that the same options made.

    Example: `vmem resume --here`

    Args:
        every_pause: Lift every pause, in all scopes and sessions.
    """
    with common.engine() as engine:
        if every_pause:
            lifted = engine.pauses.lift(engine.pauses.all())
        else:
            scope = target.scope(engine, common)
            lifted = engine.pauses.resume(target.activities, scope=scope, session=target.session)
        remaining = engine.pauses.all()
    lines = [f"Resumed {pause.activity} {pause.where}." for pause in lifted] or ["There was no such pause."]
    lines += [pause.sentence for pause in remaining]
    common.report({"resumed": lifted, "paused": remaining}, lines)
