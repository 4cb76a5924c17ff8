"""Asks for a text, and perhaps some fields, and does something with them. A failure reopens the editor."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct

from vmem_tui.dialogs.editor import Editor
from vmem_tui.dialogs.form import Form
from vmem_tui.flows.edit import external_text
from vmem_tui.language.engine_words import explained
from vmem_tui.widgets.reader import Block
from vmem_tui.widgets.text import plain
from vmem_tui.workbench import Workbench


class TextEdit(Struct, frozen=True):
    workbench: Workbench
    title: str
    start: Form
    save: Callable[[Form], object]
    """Runs in a thread, as one action that can be undone."""
    outcome: str
    notice: Sequence[Block] = ()
    verb: str = ""
    fields: Sequence[str] = ()

    def open(self, form: Form | None = None, problem: str = "", *, focus: str = "") -> None:
        editor = Editor(
            self.workbench,
            self.title,
            form or self.start,
            self.start,
            edit_externally=partial(external_text, self.workbench),
            notice=[*([plain(problem, "$error")] if problem else []), *self.notice],
            fields=self.fields,
            focus=focus,
            verb=self.verb,
        )
        self.workbench.app.push_screen(editor, self._save)

    def _save(self, form: Form | None) -> None:
        if form is not None:
            self.workbench.act(
                partial(self.save, form),
                lambda _: self.workbench.undoable(self.outcome),
                failed=lambda error: self.open(form, explained(error)),
                typed=form.text,
            )
