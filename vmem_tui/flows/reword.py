"""Asking for one text, and doing something with it. A failure comes back with the text intact."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from vmem.errors import VmemError
from vmem_tui.dialogs.editor import Editor, Form
from vmem_tui.flows.edit import external_text
from vmem_tui.language.engine_words import explained
from vmem_tui.widgets.reader import Block
from vmem_tui.widgets.text import plain
from vmem_tui.workbench import Workbench


@dataclass(frozen=True)
class TextEdit:
    workbench: Workbench
    title: str
    start: str
    save: Callable[[str], object]
    """Runs in a thread, as one action that can be undone."""
    outcome: str
    notice: Sequence[Block] = ()
    verb: str = ""

    def open(self, text: str | None = None, problem: str = "") -> None:
        editor = Editor(
            self.workbench,
            self.title,
            Form(self.start if text is None else text),
            Form(self.start),
            edit_externally=partial(external_text, self.workbench),
            notice=[*([plain(problem, "$error")] if problem else []), *self.notice],
            text_only=True,
            verb=self.verb,
        )
        self.workbench.app.push_screen(editor, self._save)

    def _save(self, form: Form | None) -> None:
        if form is not None:
            self.workbench.act(
                partial(self.save, form.text),
                lambda _: self.workbench.undoable(self.outcome),
                failed=partial(self._come_back, form.text),
                typed=form.text,
            )

    def _come_back(self, text: str, error: VmemError) -> None:
        self.open(text, explained(error))
