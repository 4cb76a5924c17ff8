"""Bars made of pieces that can be clicked."""

from collections.abc import Callable, Sequence
from typing import Any

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget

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

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench

    def pieces(self) -> list[Piece]:
        raise NotImplementedError

    def rows(self) -> list[list[Piece]]:
        return [self.pieces()]

    def render(self) -> Content:
        rows = (Content.assemble(*(text for text, _ in row)) for row in self.rows())
        return Content("\n").join(row.truncate(self.size.width, ellipsis=True) for row in rows)

    def on_click(self, event: events.Click) -> None:
        end = 0
        for text, binding in self.rows()[event.y]:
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
