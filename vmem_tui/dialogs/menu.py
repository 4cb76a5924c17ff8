"""Choosing one thing: from a short menu, by typing to narrow a long one, or by typing a name."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input

from vmem.errors import VmemError
from vmem.text.display import visible
from vmem_tui import keys
from vmem_tui.dialogs.dialog import Dialog
from vmem_tui.language import tr
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.text import line, muted, spread
from vmem_tui.widgets.virtual_list import VirtualList
from vmem_tui.workbench import Workbench

_MOST_ROWS = 18
_LOOKED_UP_ROWS = 10
_LONGEST_NAME = 2000


class Choice(Struct, frozen=True):
    label: str
    run: Callable[[], object]
    note: str = ""
    ticked: bool = False

    @property
    def id(self) -> str:
        return self.label


class Menu(Dialog[Choice]):
    BINDINGS = keys.bindings(
        keys.OPEN, Binding("down,ctrl+n", "step(1)", show=False), Binding("up,ctrl+p", "step(-1)", show=False)
    )
    TYPING_REPLACES = True

    def __init__(
        self,
        workbench: Workbench,
        title: str,
        choices: Sequence[Choice] = (),
        *,
        prompt: str = "",
        typed: str = "",
        from_typed: Callable[[str], Sequence[Choice]] = lambda _: (),
        look_up: Callable[[str], Sequence[Choice]] | None = None,
        rows: int = 0,
        start_on: Choice | None = None,
        ticks: bool = False,
    ) -> None:
        """Offer the choices. A `prompt` adds a box to type in, and `from_typed` makes choices of its text.

        `look_up` does so in a thread, for choices that come from the engine.
        """
        super().__init__(workbench, title)
        self._choices = choices
        self._start_on = start_on
        self._unticked = "○ " if ticks else "  " * any(choice.ticked for choice in choices)
        self._prompt = prompt
        self._typed = visible(typed)
        self._from_typed = from_typed
        self._look_up = look_up
        self._awaited: str | None = None
        self.rows = VirtualList[Choice](workbench.calls, self._draw)
        spare = _LOOKED_UP_ROWS if look_up else 2 * bool(prompt)
        self.rows.styles.height = rows or min(len(choices) + spare, _MOST_ROWS)
        self.rows.can_focus = not prompt
        self.rows.when_empty = lambda: [muted(tr("Nothing here matches.") if choices or look_up else "")]

    def open(self) -> None:
        self.workbench.app.push_screen(self, lambda choice: choice.run() if choice else None)

    def body(self) -> ComposeResult:
        if self._prompt:
            box = Input(self._typed, self._prompt, compact=True, max_length=_LONGEST_NAME)
            box.select_on_focus = self.TYPING_REPLACES
            yield box
        yield self.rows

    def hints(self) -> Sequence[Hint]:
        return (keys.OPEN, tr("choose")), keys.BACK

    def on_mount(self) -> None:
        self.set_focus(self.query_one(Input) if self._prompt else self.rows)
        self._narrow(self._typed)
        if self._start_on:
            self.rows.action_step(self._choices.index(self._start_on))

    def on_resize(self) -> None:
        self.rows.styles.max_height = max(self.size.height - 8, 1)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow(event.value)

    def on_input_submitted(self) -> None:
        self.action_open()

    def on_virtual_list_clicked(self) -> None:
        self.action_open()

    def action_step(self, lines: int) -> None:
        self.rows.action_step(lines)

    def action_open(self) -> None:
        if self._awaited is not None:
            self.set_focus(None)  # Later keys now wait for the answer, which is chosen from as it arrives.
        elif self.rows.current:
            self.close(self.rows.current)

    def _narrow(self, typed: str) -> None:
        wanted = typed.strip().casefold()
        matches = [c for c in self._choices if all(word in c.label.casefold() for word in wanted.split())]
        matches.sort(key=lambda c: (c.label.casefold() != wanted, not c.label.casefold().startswith(wanted)))
        further = self._from_typed(typed.strip()) if wanted else ()
        if (look_up := self._look_up) is None:
            self.rows.show_rows([*matches, *further], from_start=True)
            return

        def show(found: Sequence[Choice]) -> None:
            if typed == self._awaited and self.app.screen is self:
                self._awaited = None
                self.rows.show_rows([*matches, *further, *found], from_start=True)
                if self.focused is None:
                    self.set_focus(self.query_one(Input))
                    self.action_open()

        def failed(error: VmemError) -> None:
            self.workbench.report(error)
            show(())

        self._awaited = typed
        self.workbench.calls.read(self, lambda: look_up(typed.strip()), show, failed=failed, hold_keys=True)

    def _draw(self, choice: Choice, width: int) -> Content:
        tick = ("✓ ", "$success") if choice.ticked else (self._unticked, "$muted")
        label = Content.assemble(tick, line(choice.label))
        return spread(label, line(choice.note, "$muted"), width - 1)
