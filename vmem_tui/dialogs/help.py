from collections.abc import Iterator, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from vmem_tui import keys
from vmem_tui.dialogs.dialog import Dialog
from vmem_tui.language import tr
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import BLANK, Block, Fact, Reader
from vmem_tui.widgets.text import heading, plain
from vmem_tui.workbench import Workbench


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(binding.key, "back", id=binding.id) for binding in (keys.HELP, keys.QUIT)
    ]

    def __init__(self, workbench: Workbench, groups: Sequence[keys.Group], legend: Sequence[Fact]) -> None:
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
                yield Fact(
                    " ".join(self.workbench.keymap.labels(binding)[:2]), plain(tr(binding.tooltip)), "$accent"
                )
        if self._legend:
            yield from (BLANK, heading(tr("Marks")))
            yield from self._legend
