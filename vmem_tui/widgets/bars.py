"""The one-line bars around a tab: the header, the status line and the hints."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget

from vmem.model.clock import now
from vmem.model.progress import Progress
from vmem.presentation.words import byte_size
from vmem_tui import keys
from vmem_tui.language import tr, translated, trn
from vmem_tui.runtime.store_watcher import StoreState, few_or_many
from vmem_tui.widgets.text import line, muted
from vmem_tui.workbench import Workbench

Piece = tuple[Content, Binding | None]
Hint = Binding | tuple[Binding, str]
"""A binding, with other words for it if its own do not suit the moment."""

_ROOM_FOR_NAME_AND_PAUSE = 104
_TICK_SECONDS = 0.15
# Maintenance and writes are mostly over in a moment, and a line that flashed by would only jolt the panes.
_QUIET_SECONDS = 0.7
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_GAUGE_WIDTHS = range(8, 31)


def run_binding(screen: Screen[Any], binding: Binding) -> None:
    """Do what its key would do."""
    for active in screen.active_bindings.values():
        if active.binding.id == binding.id:
            screen.app.call_later(screen.app.run_action, active.binding.action, active.node)
            return


class Bar(Widget):
    ALLOW_SELECT = False

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench

    def pieces(self) -> list[Piece]:
        raise NotImplementedError

    def render(self) -> Content:
        return Content.assemble(*(text for text, _ in self.pieces())).truncate(self.size.width, ellipsis=True)

    def on_click(self, event: events.Click) -> None:
        end = 0
        for text, binding in self.pieces():
            end += text.cell_length
            if event.x < end:
                if binding:
                    run_binding(self.screen, binding)
                return

    def _spread(self, left: list[Piece], right: list[Piece]) -> list[Piece]:
        return [*left, (Content(" " * (self.size.width - width_of(left + right))), None), *right]


class Hints(Bar):
    """As many of the hints as fit, and always the last."""

    def __init__(self, workbench: Workbench, hints: Callable[[], Sequence[Hint]]) -> None:
        super().__init__(workbench)
        self._hints = hints

    def pieces(self) -> list[Piece]:
        worded = (hint if isinstance(hint, tuple) else (hint, "") for hint in self._hints())
        pieces: list[Piece] = [
            (Content.assemble(" ", self._workbench.hint(*hint), " "), hint[0]) for hint in worded
        ]
        while len(pieces) > 1 and width_of(pieces) > self.size.width:
            del pieces[-2]
        return pieces


def width_of(pieces: Sequence[Piece]) -> int:
    return sum(text.cell_length for text, _ in pieces)


class Header(Bar):
    """The tabs with what waits in them, and as much of the pause state as fits."""

    def pieces(self) -> list[Piece]:
        is_wide = self.size.width >= _ROOM_FOR_NAME_AND_PAUSE
        name = Content.assemble((" vmem ", "bold $accent"), muted(f"{tr('demo')} " * self._workbench.demo))
        left: list[Piece] = [(name, None)] if is_wide else []
        left += [(self._tab(tab) + " " * is_wide, keys.GO_TO_TAB[tab.id]) for tab in keys.TABS]
        room = self.size.width - width_of(left) - 2
        states = _pause_states(self._workbench.watcher.state)
        fitting = next((state + " " for state in states if state.cell_length <= room), states[-1])
        return self._spread(left, [(fitting, keys.PAUSE_OPTIONS)])

    def _tab(self, tab: keys.Tab) -> Content:
        key, state = self._workbench.key(keys.GO_TO_TAB[tab.id]), self._workbench.watcher.state
        count = state.waiting if state and tab.id == "inbox" else 0
        badge = (f"({few_or_many(count)})" if count else "", "bold $warning")
        if tab.id == self.app.current_mode:
            return " " + Content.assemble(f"{key} {tr(tab.title)}", badge).stylize_before("bold on $cursor")
        return Content.assemble((f" {key}", "$primary"), muted(f" {tr(tab.title)}"), badge)


def _pause_states(state: StoreState | None) -> list[Content]:
    """Return ways to show the pause state, the longest first."""
    if state is None:
        return [Content("")]
    if not (pauses := state.in_force):
        on, star = line(f"● {tr('injecting')}", "$success"), line("*" if state.pauses else "", "$warning")
        others = len({(pause.level, pause.target) for pause in state.pauses})
        aside = line(trn(", paused in {count} other", ", paused in {count} others", others), "$warning")
        return [*([on + aside] if others else []), on + star, on[:1] + star]
    activities = frozenset(pause.activity for pause in pauses)
    alone = tr("injection paused") if "injection" in activities else tr("capture paused")
    words = ["‖", alone if len(activities) == 1 else tr("paused")]
    words.append(tr("everywhere") if any(pause.level == "everywhere" for pause in pauses) else tr("here"))
    if all(ends := [pause.until for pause in pauses]):
        minutes = -int(-(max(filter(None, ends)) - now()).total_seconds() // 60)
        words.append(
            tr("{count}m", count=minutes) if minutes < 100 else tr("{count}h", count=round(minutes / 60))
        )
    return [line(text, "bold $warning") for text in (" ".join(words), f"‖ {tr('paused')}", "‖")]


class Status(Bar):
    _idle_at = 0.0

    def on_mount(self) -> None:
        self._idle_at = time.monotonic()
        self.set_interval(_TICK_SECONDS, self.catch_up)

    def catch_up(self) -> None:
        workbench, moment = self._workbench, time.monotonic()
        if not (workbench.watcher.progress or workbench.calls.writing):
            self._idle_at = moment
        self.display = bool(
            workbench.job
            or workbench.watcher.failure
            or self._to_join()
            or self._shows_pause()
            or moment - self._idle_at > _QUIET_SECONDS
        )
        self.set_class(bool(workbench.watcher.failure), "failing")
        if self.display:
            self.refresh()

    def pieces(self) -> list[Piece]:
        workbench = self._workbench
        if workbench.watcher.failure:
            trouble = line(f" ✗ {tr('The store cannot be reached. Trying again…')}", "bold $error")
            return self._spread([(trouble, None)], [(workbench.hint(keys.HEALTH_TAB) + " ", keys.HEALTH_TAB)])
        if job := workbench.job:
            cancel = muted(tr("stopping…")) if job.should_stop() else workbench.hint(keys.CANCEL)
            right = Content.assemble(" ", cancel, " ")
            left = _progress(job.progress, self.size.width - right.cell_length)
            return self._spread([(left, None)], [(right, keys.CANCEL)])
        progress = Progress(tr("Saving…")) if workbench.calls.writing else workbench.watcher.progress
        if progress is None and (name := self._to_join()):
            asks = line(tr("This folder asks to join {name}.", name=name), "$warning")
            return self._spread([(" " + asks, None)], [(" " + workbench.hint(keys.JOIN) + " ", keys.JOIN)])
        if progress is None and self._shows_pause():
            resume = " " + workbench.hint(keys.PAUSE, tr("resume")) + " "
            return self._spread(
                [(" " + _pause_states(workbench.watcher.state)[0], None)], [(resume, keys.PAUSE)]
            )
        return [(_progress(progress, self.size.width - 1), None)] if progress else []

    def _shows_pause(self) -> bool:
        """Check whether there is a pause that the header has no room to spell out."""
        state = self._workbench.watcher.state
        return bool(state and state.in_force) and self.screen.size.width < _ROOM_FOR_NAME_AND_PAUSE

    def _to_join(self) -> str:
        state = self._workbench.watcher.state
        return state.to_join.name if state and state.to_join else ""


def _progress(progress: Progress, width: int) -> Content:
    spinner = _SPINNER[int(time.monotonic() / _TICK_SECONDS) % len(_SPINNER)]
    show = byte_size if progress.unit == "bytes" else "{:,}".format
    figures = show(progress.done) if progress.done else ""
    if progress.total:
        figures = tr("{done} of {total}", done=show(progress.done), total=show(progress.total))
    label = Content.assemble((f" {spinner} ", "$primary"), line(translated(progress.label)))
    amount = muted(f"  {figures}")
    label = label.truncate(max(width - amount.cell_length, 4), ellipsis=True)
    room = min(width - label.cell_length - amount.cell_length - 2, _GAUGE_WIDTHS[-1])
    if not progress.total or room not in _GAUGE_WIDTHS:
        return label + amount
    full = min(room, room * progress.done // progress.total)
    return Content.assemble(label, "  ", ("━" * full, "$primary"), ("━" * (room - full), "$frame"), amount)
