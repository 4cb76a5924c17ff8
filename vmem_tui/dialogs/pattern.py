"""Asks for a file pattern, with completion from the checkout and a count of the files that match."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from textual.binding import BindingType
from textual.widgets import Input

from vmem_tui import keys
from vmem_tui.dialogs.menu import Choice, Menu
from vmem_tui.language import tr
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.patterns import completions, count_files, files_matched
from vmem_tui.workbench import Workbench


class PatternMenu(Menu):
    BINDINGS: ClassVar[list[BindingType]] = [keys.COMPLETE]
    TYPING_REPLACES = False

    def __init__(self, workbench: Workbench, title: str, chosen: Callable[[str], object]) -> None:
        super().__init__(
            workbench, title, (), prompt=tr("A file, a folder or a glob"), look_up=self._choices_for
        )
        self._chosen = chosen
        self._files: Sequence[str] = ()

    def hints(self) -> Sequence[Hint]:
        return keys.COMPLETE, *super().hints()

    def action_complete(self) -> None:
        if self._files or (self.current and self.cursor):
            self._complete(self._files)
        else:  # The key came before the checkout was listed.
            files = self.workbench.engine.triggers.files
            self.workbench.calls.read(object(), files, self._complete, hold_keys=True)

    def _complete(self, files: Sequence[str]) -> None:
        if self.app.screen is not self:
            return
        box = self.query_one(Input)
        picked = [self.current.label] if self.current and self.cursor else completions(files, box.value)
        if picked:
            box.value = picked[0]
            box.action_end()

    def _choices_for(self, typed: str) -> list[Choice]:
        engine = self.workbench.engine
        self._files = self._files or engine.triggers.files()
        return [
            Choice(pattern, partial(self._chosen, pattern), files_matched(count_files(engine, pattern)))
            for pattern in filter(None, (typed, *completions(self._files, typed)))
        ]
