"""The line above the footer. It is there only while there is something to wait for or to answer."""

import time

from textual.content import Content

from vmem.model.progress import Progress
from vmem.presentation.words import byte_size
from vmem_tui import keys
from vmem_tui.language import tr
from vmem_tui.language.engine_words import translated
from vmem_tui.widgets.bars import Bar, Piece
from vmem_tui.widgets.text import line, muted

_TICK_SECONDS = 0.15
# Maintenance and writes are mostly over in a moment, and a line that flashed by would only jolt the panes.
_QUIET_SECONDS = 0.7
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_GAUGE_WIDTHS = range(8, 31)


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
            workbench.jobs.current
            or workbench.watcher.failure
            or self._to_join()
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
        if job := workbench.jobs.current:
            cancel = muted(tr("stopping…")) if job.should_stop() else workbench.hint(keys.CANCEL)
            right = Content.assemble(" ", cancel, " ")
            left = _progress(job.progress, self.size.width - right.cell_length)
            return self._spread([(left, None)], [(right, keys.CANCEL)])
        progress = Progress(tr("Saving…")) if workbench.calls.writing else workbench.watcher.progress
        if progress is None and (name := self._to_join()):
            asks = line(tr("This folder asks to join {name}.", name=name), "$warning")
            return self._spread([(" " + asks, None)], [(" " + workbench.hint(keys.JOIN) + " ", keys.JOIN)])
        return [(_progress(progress, self.size.width - 1), None)] if progress else []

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
