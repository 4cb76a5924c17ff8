"""The base of every dialog, and those that only show text: a question, a notice and the help."""

from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from vmem_tui import keys
from vmem_tui.language import tr
from vmem_tui.widgets.bars import Hint, Hints
from vmem_tui.widgets.reader import BLANK, Block, Labelled, Reader
from vmem_tui.widgets.text import heading, line, plain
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


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(binding.key, "back", id=binding.id) for binding in (keys.HELP, keys.QUIT)
    ]

    def __init__(
        self, workbench: Workbench, groups: Sequence[keys.Group], legend: Sequence[Labelled]
    ) -> None:
        super().__init__(workbench, tr("Keys"))
        self._groups = groups
        self._legend = legend

    def body(self) -> ComposeResult:
        yield Reader(list(self._blocks())[1:])

    def hints(self) -> Sequence[Hint]:
        return (keys.DOWN, tr("scroll")), keys.BACK

    def _blocks(self) -> Iterator[Block]:
        for group in self._groups:
            yield from (BLANK, heading(tr(group.title)))
            for binding in group.members:
                yield Labelled(
                    " ".join(self.workbench.keymap.labels(binding)[:2]), plain(tr(binding.tooltip)), "$accent"
                )
        if self._legend:
            yield from (BLANK, heading(tr("Marks")))
            yield from self._legend
