"""The header and the footer: one line each, of pieces that can be clicked."""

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
from vmem_tui.runtime.pulse import Reading
from vmem_tui.widgets.text import line, muted
from vmem_tui.workbench import Workbench

Piece = tuple[Content, Binding | None]
Hint = Binding | tuple[Binding, str]
"""A binding, with other words for it if its own do not suit the moment."""


def run_binding(screen: Screen[Any], binding: Binding) -> None:
    """Do what its key would do."""
    for active in screen.active_bindings.values():
        if active.binding.id == binding.id:
            screen.app.call_later(screen.app.run_action, active.binding.action, active.node)
            return


class Bar(Widget):
    ALLOW_SELECT = False

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench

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
        return [*left, (Content(" " * (self.size.width - _width(left + right))), None), *right]


class Hints(Bar):
    """As many of the hints as fit, and always the last."""

    def __init__(self, bench: Workbench, hints: Callable[[], Sequence[Hint]]) -> None:
        super().__init__(bench)
        self._hints = hints

    def pieces(self) -> list[Piece]:
        worded = (hint if isinstance(hint, tuple) else (hint, "") for hint in self._hints())
        pieces: list[Piece] = [
            (Content.assemble(" ", self._bench.hint(*hint), " "), hint[0]) for hint in worded
        ]
        while len(pieces) > 1 and _width(pieces) > self.size.width:
            del pieces[-2]
        return pieces


class Header(Bar):
    """The tabs, any job in progress, and the pause state, which is the last to give way."""

    def pieces(self) -> list[Piece]:
        pulse = self._bench.pulse
        name: Piece = (Content.assemble((" vmem ", "bold $accent"), muted("demo " * self._bench.demo)), None)
        for brief_status, brief_tabs in ((False, False), (True, False), (True, True)):
            left = [name, *self._tabs(brief_tabs)]
            right: list[Piece] = [
                (self._job(pulse.progress, brief_status), None),
                (_pause_state(pulse.reading, brief_status) + " ", keys.PAUSE_OPTIONS),
            ]
            if _width(left + right) < self.size.width:
                break
        return self._spread(left, right)

    def _tabs(self, brief: bool) -> list[Piece]:
        pieces: list[Piece] = []
        for tab, binding in keys.GO_TO_TAB.items():
            key = self._bench.key(binding)
            if tab.id == self.app.current_mode:
                pieces.append((Content.assemble((f" {key} {tab.title} ", "bold on $cursor")), binding))
            else:
                title = "" if brief else f"{tab.title} "
                pieces.append((Content.assemble((f" {key} ", "$primary"), muted(title)), binding))
        return pieces

    def _job(self, progress: Progress | None, brief: bool) -> Content:
        if progress is None:
            return muted("saving…  " if self._bench.calls.writing else "")
        label = progress.label.split()[0] if brief else progress.label
        if progress.total:
            return muted(f"{label} {progress.done * 100 // progress.total}%  ")
        return muted(f"{label} {byte_size(progress.done)}  " if progress.done else f"{label}…  ")


def _pause_state(reading: Reading | None, brief: bool) -> Content:
    if reading is None:
        return Content("")
    if not (pauses := reading.in_force):
        elsewhere = {(pause.level, pause.target) for pause in reading.pauses}
        aside = "" if not elsewhere else "*" if brief else f", paused in {len(elsewhere)} other"
        return Content.assemble(("● injecting", "$success"), (aside, "$warning"))
    activities = {pause.activity for pause in pauses}
    words = ["‖", *(activities if len(activities) == 1 else ()), "paused"]
    if not brief:
        words.append("everywhere" if any(pause.level == "everywhere" for pause in pauses) else "here")
    if all(ends := [pause.until for pause in pauses]):
        minutes = -int(-(max(filter(None, ends)) - now()).total_seconds() // 60)
        words.append(f"{minutes}m" if minutes < 100 else f"{round(minutes / 60)}h")
    return line(" ".join(words), "bold $warning")


def _width(pieces: Sequence[Piece]) -> int:
    return sum(text.cell_length for text, _ in pieces)
