"""The base of every dialog, and those that only show text: a question, a notice and the help."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen

from vmem_tui import keys
from vmem_tui.language import tr
from vmem_tui.widgets.bars import Hint, Hints
from vmem_tui.widgets.reader import BLANK, Block, Labelled, Reader
from vmem_tui.widgets.text import heading, line, plain
from vmem_tui.workbench import Workbench

T = TypeVar("T")
Mark = tuple[str, str, str]
"""A mark in a list's rows, its style, and what it means."""


class Dialog(ModalScreen[T]):
    """A titled box with its keys along the bottom. Backing out dismisses it with None."""

    BINDINGS = keys.bindings(keys.BACK)

    def __init__(self, workbench: Workbench, title: str, blocks: Sequence[Block] = ()) -> None:
        super().__init__()
        self.workbench = workbench
        self._title = title
        self._blocks = blocks

    def body(self) -> ComposeResult:
        yield Reader(self._blocks)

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


class Question(Dialog[bool]):
    BINDINGS = keys.bindings(keys.QUESTION)

    def __init__(
        self, workbench: Workbench, title: str, blocks: Sequence[Block], verb: str, *, refusal: str = ""
    ) -> None:
        """Ask for a yes. `refusal` words a no that is an answer, and more than backing out."""
        super().__init__(workbench, title, blocks)
        self._refusal = refusal
        self._verb = verb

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
    go_ahead: Callable[[], Any],
    otherwise: Callable[[], Any] = lambda: None,
) -> None:
    """Ask a yes-or-no question. Enter is not a yes, since it is so easily pressed twice."""
    question = Question(workbench, title, blocks, verb)
    workbench.app.push_screen(question, lambda yes: go_ahead() if yes else otherwise())


class Notice(Dialog[None]):
    """An outcome that is too long for a toast."""


class Help(Dialog[None]):
    BINDINGS = keys.bindings(*(Binding(each.key, "back", id=each.id) for each in (keys.HELP, keys.QUIT)))

    def __init__(self, workbench: Workbench, groups: Sequence[keys.Group], legend: Sequence[Mark]) -> None:
        blocks: list[Block] = []
        for group in groups:
            blocks += [BLANK, heading(tr(group.title))]
            for binding in group.members:
                label = " ".join(workbench.keymap.labels(binding)[:2])
                blocks.append(Labelled(label, plain(tr(binding.tooltip)), "$accent"))
        if legend:
            blocks += [BLANK, heading(tr("Marks"))]
            blocks += [Labelled(mark, plain(tr(meaning)), style) for mark, style, meaning in legend]
        super().__init__(workbench, tr("Keys"), blocks[1:])

    def hints(self) -> Sequence[Hint]:
        return (keys.DOWN, tr("scroll")), keys.BACK
