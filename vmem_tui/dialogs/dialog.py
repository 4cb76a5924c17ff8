from collections.abc import Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from vmem_tui import keys
from vmem_tui.widgets.bars import Hint, Hints
from vmem_tui.widgets.text import line
from vmem_tui.workbench import Workbench

T = TypeVar("T")


class Dialog(ModalScreen[T]):
    """A titled box with its keys along the bottom. Backing out dismisses it with None."""

    BINDINGS: ClassVar[list[BindingType]] = [keys.BACK]

    def __init__(self, workbench: Workbench, title: str) -> None:
        super().__init__()
        self.workbench = workbench
        self._title = title

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def hints(self) -> Sequence[Hint]:
        return (keys.BACK,)

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title = line(self._title)
            yield from self.body()
            yield Hints(self.workbench, self.hints)

    def close(self, result: T | None = None) -> None:
        """Dismiss the dialog. It is safe to call twice, as a double click does."""
        if self.app.screen is self:
            self.dismiss(result)

    def action_back(self) -> None:
        self.close()
