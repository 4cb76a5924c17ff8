"""Choosing one thing: from a short menu, by typing to narrow a long one, or by typing a name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input

from vmem.text.display import visible
from vmem_tui import keys
from vmem_tui.dialogs.dialog import Dialog
from vmem_tui.language import tr
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.text import line, muted, spread
from vmem_tui.widgets.virtual_list import VirtualList
from vmem_tui.workbench import Workbench

_MOST_ROWS = 18
_LONGEST_NAME = 2000


@dataclass(frozen=True)
class Choice:
    label: str
    run: Callable[[], object]
    note: str = ""
    ticked: bool = False

    @property
    def id(self) -> str:
        return self.label


class Menu(Dialog[Choice]):
    BINDINGS: ClassVar[list[BindingType]] = [
        keys.OPEN,
        Binding("down,ctrl+n", "step(1)", show=False),
        Binding("up,ctrl+p", "step(-1)", show=False),
    ]
    TYPING_REPLACES = True

    def __init__(
        self,
        workbench: Workbench,
        title: str,
        choices: Sequence[Choice],
        *,
        prompt: str = "",
        typed: str = "",
        from_typed: Callable[[str], Sequence[Choice]] = lambda _: (),
        rows: int = 0,
    ) -> None:
        """With a `prompt` there is a box to type in. `from_typed` makes further choices of what is typed."""
        super().__init__(workbench, title)
        self._choices = choices
        self._rows = rows or min(len(choices) + 2 * bool(prompt), _MOST_ROWS)
        self._prompt = prompt
        self._typed = visible(typed)
        self._from_typed = from_typed
        self._list = VirtualList[Choice](workbench.calls, self._draw)
        self._list.can_focus = not prompt
        self._list.when_empty = lambda: [muted(tr("Nothing here matches.") if choices else "")]

    @property
    def cursor(self) -> int:
        return self._list.cursor

    def open(self) -> None:
        self.workbench.app.push_screen(self, lambda choice: choice.run() if choice else None)

    def body(self) -> ComposeResult:
        if self._prompt:
            yield Input(
                self._typed,
                self._prompt,
                compact=True,
                max_length=_LONGEST_NAME,
                select_on_focus=self.TYPING_REPLACES,
            )
        self._list.styles.height = self._rows
        yield self._list

    def hints(self) -> Sequence[Hint]:
        return (keys.OPEN, tr("choose")), keys.BACK

    def on_mount(self) -> None:
        self._narrow(self._typed)

    def on_resize(self) -> None:
        self._list.styles.max_height = max(self.size.height - 8, 1)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow(event.value)

    def on_input_submitted(self) -> None:
        self.action_open()

    def on_virtual_list_clicked(self) -> None:
        self.action_open()

    def action_step(self, lines: int) -> None:
        self._list.action_step(lines)

    def action_open(self) -> None:
        if self._list.current:
            self.close(self._list.current)

    def _narrow(self, typed: str) -> None:
        wanted = typed.strip().casefold()
        matches = [c for c in self._choices if all(word in c.label.casefold() for word in wanted.split())]
        matches.sort(key=lambda c: (c.label.casefold() != wanted, not c.label.casefold().startswith(wanted)))
        further = self._from_typed(typed.strip()) if wanted else ()
        self._list.show_rows([*matches, *further], from_start=True)

    def _draw(self, choice: Choice, width: int) -> Content:
        tick = ("✓ " if choice.ticked else "  ") if any(c.ticked for c in self._choices) else ""
        label = Content.assemble((tick, "$success"), line(choice.label))
        return spread(label, line(choice.note, "$muted"), width - 1)
