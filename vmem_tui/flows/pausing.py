from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from vmem.model.pause import ACTIVITIES, Activity, Pause
from vmem.model.scope import GLOBAL
from vmem_tui import keys
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.workbench import Workbench

_DURATIONS = {
    "Until I resume": None,
    "For 15 minutes": timedelta(minutes=15),
    "For 1 hour": timedelta(hours=1),
    "For 8 hours": timedelta(hours=8),
    "For 1 day": timedelta(days=1),
}
_WHAT: dict[str, tuple[Activity, ...]] = {"both": ACTIVITIES, **{each: (each,) for each in ACTIVITIES}}


def toggle_pause(bench: Workbench) -> None:
    """Lift whatever pauses this project, or else pause everything."""
    engine = bench.engine

    def work() -> str:
        if in_force := engine.pauses.in_force(engine.scopes.find().id):
            return _resumed(engine.pauses.lift(in_force))
        engine.pauses.pause()
        resume, options = bench.key(keys.PAUSE), bench.key(keys.PAUSE_OPTIONS)
        return f"Paused everywhere  ·  {resume} resumes, {options} for options"

    bench.act(work, str)


def choose_pause(bench: Workbench) -> None:
    if (reading := bench.pulse.reading) is None:
        return
    engine = bench.engine

    def lift(pause: Pause) -> None:
        bench.act(lambda: engine.pauses.lift([pause]), _resumed)

    def pause(activities: Sequence[Activity], scope: str | None, duration: timedelta | None) -> None:
        bench.act(
            lambda: engine.pauses.pause(activities, scope=scope, duration=duration),
            lambda pauses: f"Paused {' and '.join(activities)} {pauses[0].where}.",
        )

    def ask_how_long(activities: Sequence[Activity], scope: str | None) -> None:
        choices = [
            Choice(label, partial(pause, activities, scope, time)) for label, time in _DURATIONS.items()
        ]
        Menu(bench, "For how long?", choices).open()

    places: dict[str, str | None] = {"everywhere": None}
    if reading.scope.id != GLOBAL:
        places = {f"in {reading.scope.name}": reading.scope.name, **places}
    choices = [Choice(f"Resume {p.activity} {p.where}", partial(lift, p), _ending(p)) for p in reading.pauses]
    choices += [
        Choice(f"Pause {what} {where}", partial(ask_how_long, activities, scope))
        for where, scope in places.items()
        for what, activities in _WHAT.items()
    ]
    Menu(bench, "Injection and capture", choices).open()


def _ending(pause: Pause) -> str:
    return f"until {pause.until.astimezone():%a %H:%M}" if pause.until else ""


def _resumed(pauses: Sequence[Pause]) -> str:
    return f"Resumed {' and '.join(dict.fromkeys(pause.activity for pause in pauses))}."
