"""Pauses and resumes injection and capture."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from vmem.model.scope import GLOBAL
from vmem.model.session import ACTIVITIES, Activity, Pause
from vmem_tui import keys
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.language import phrase, tr
from vmem_tui.workbench import Workbench

_DURATIONS = {
    phrase("Until I resume"): None,
    phrase("For 15 minutes"): timedelta(minutes=15),
    phrase("For 1 hour"): timedelta(hours=1),
    phrase("For 8 hours"): timedelta(hours=8),
    phrase("For 1 day"): timedelta(days=1),
}
_WHAT: dict[str, tuple[Activity, ...]] = {
    phrase("injection and capture"): ACTIVITIES,
    phrase("injection"): ("injection",),
    phrase("capture"): ("capture",),
}


def toggle_pause(workbench: Workbench) -> None:
    """Lift whatever pauses this project, or else pause everything."""
    engine = workbench.engine

    def work() -> str:
        if in_force := engine.pauses.in_force(engine.scopes.find().id):
            return _resumed(engine.pauses.lift(in_force))
        engine.pauses.pause()
        resume, options = workbench.key(keys.PAUSE), workbench.key(keys.PAUSE_OPTIONS)
        return tr(
            "Paused everywhere  ·  {resume} resumes, {options} for options", resume=resume, options=options
        )

    workbench.act(work, str)


def choose_pause(workbench: Workbench) -> None:
    if (state := workbench.watcher.state) is None:
        return
    engine = workbench.engine

    def lift(pause: Pause) -> None:
        workbench.act(lambda: engine.pauses.lift([pause]), _resumed)

    def pause(activities: Sequence[Activity], scope: str | None, duration: timedelta | None) -> None:
        workbench.act(
            lambda: engine.pauses.pause(activities, scope=scope, duration=duration),
            lambda pauses: tr("Paused {what} {where}.", what=_what(activities), where=_where(pauses[0])),
        )

    def ask_how_long(activities: Sequence[Activity], scope: str | None) -> None:
        choices = [
            Choice(tr(label), partial(pause, activities, scope, time)) for label, time in _DURATIONS.items()
        ]
        Menu(workbench, tr("For how long?"), choices).open()

    places: dict[str, str | None] = {tr("everywhere"): None}
    if state.scope.id != GLOBAL:
        places = {tr("in {scope}", scope=state.scope.name): state.scope.name, **places}
    choices = [
        Choice(
            tr("Resume {what} {where}", what=_what([p.activity]), where=_where(p)),
            partial(lift, p),
            _ending(p),
        )
        for p in state.pauses
    ]
    choices += [
        Choice(
            tr("Pause {what} {where}", what=tr(what), where=where), partial(ask_how_long, activities, scope)
        )
        for where, scope in places.items()
        for what, activities in _WHAT.items()
    ]
    Menu(workbench, tr("Injection and capture"), choices).open()


def _ending(pause: Pause) -> str:
    return tr("until {moment}", moment=f"{pause.until.astimezone():%m-%d %H:%M}") if pause.until else ""


def _resumed(pauses: Sequence[Pause]) -> str:
    return tr("Resumed {what}.", what=_what([pause.activity for pause in pauses]))


def _what(activities: Sequence[Activity]) -> str:
    return next((tr(words) for words, these in _WHAT.items() if set(these) == set(activities)), "")


def _where(pause: Pause) -> str:
    if pause.level == "session":
        return tr("in session {id}", id=pause.label)
    return tr("in {scope}", scope=pause.label) if pause.level == "scope" else tr("everywhere")
