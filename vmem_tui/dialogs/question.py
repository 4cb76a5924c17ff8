from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from vmem_tui import keys
from vmem_tui.dialogs.dialog import Dialog
from vmem_tui.language import tr
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import Block, Reader
from vmem_tui.workbench import Workbench


class Question(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = keys.QUESTION.bindings

    def __init__(
        self, workbench: Workbench, title: str, blocks: Sequence[Block], verb: str, *, refusal: str = ""
    ) -> None:
        """Ask for a yes. `refusal` words a no that is an answer, and more than backing out."""
        super().__init__(workbench, title)
        self._refusal = refusal
        self._blocks = blocks
        self._verb = verb

    def body(self) -> ComposeResult:
        yield Reader(self._blocks)

    def hints(self) -> Sequence[Hint]:
        if self._refusal:
            return (keys.YES, self._verb), (keys.NO, self._refusal), (keys.BACK, tr("later"))
        return (keys.YES, self._verb), (keys.NO, tr("go back"))

    def action_yes(self) -> None:
        self.close(True)

    def action_no(self) -> None:
        self.close(False)


def confirm(
    workbench: Workbench,
    title: str,
    blocks: Sequence[Block],
    verb: str,
    go_ahead: Callable[[], object],
    otherwise: Callable[[], object] = lambda: None,
) -> None:
    """Ask a yes-or-no question. Enter is not a yes, since it is so easily pressed twice."""

    def answered(yes: bool | None) -> None:
        (go_ahead if yes else otherwise)()

    workbench.app.push_screen(Question(workbench, title, blocks, verb), answered)


class Notice(Dialog[None]):
    """An outcome that is too long for a toast."""

    def __init__(self, workbench: Workbench, title: str, blocks: Sequence[Block]) -> None:
        super().__init__(workbench, title)
        self._blocks = blocks

    def body(self) -> ComposeResult:
        yield Reader(self._blocks)
