"""Opens the form for a memory or another text. A save that fails comes back with the text intact."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from vmem.errors import NotFoundError, StaleEditError, VmemError
from vmem.model.memory import Changed, Draft, Memory, Saved
from vmem_tui import keys
from vmem_tui.dialogs.form import Form, external_text
from vmem_tui.language import explained, tr
from vmem_tui.widgets.diff import memory_diff
from vmem_tui.widgets.reader import Block
from vmem_tui.widgets.text import plain
from vmem_tui.workbench import Workbench


class MemoryEdit(Struct, frozen=True):
    workbench: Workbench
    scope: str
    start: Form
    """Only the fields that differ from this are saved, so that others' changes to the rest stand."""
    memory: Memory | None = None
    """The version being edited. None for a new memory."""
    changed_meanwhile: tuple[Block, ...] = ()

    @classmethod
    def on(cls, workbench: Workbench, memory: Memory) -> "MemoryEdit":
        return cls(workbench, memory.scope, Form.of(memory), memory)

    def open(self, form: Form | None = None, problem: str = "", *, focus: str = "") -> None:
        from vmem_tui.dialogs.editor import ALL_FIELDS, FormDialog  # Its widgets would slow the first paint.

        if self.memory:
            title = tr("Edit {id}", id=self.memory.short_id)
        else:
            title = tr("New memory in {scope}", scope=self.scope)
        notice = self.changed_meanwhile
        editor = FormDialog(self.workbench, title, self.start, form, problem, notice, ALL_FIELDS, focus)
        editor.open(self._save, overwrites=bool(notice))

    def open_externally(self) -> None:
        if (text := external_text(self.workbench, self.start.text)) is not None:
            self._save(replace(self.start, text=text))

    def _save(self, form: Form) -> None:
        failed = partial(self._come_back, form)
        if self.memory is None:
            self.workbench.act(
                lambda: self._create(form),
                self._describe_saved,
                go_to=lambda saved: saved.memory.id,
                failed=failed,
                typed=form.text,
            )
        elif form == self.start:
            self.workbench.toast(tr("Nothing changed."))
        else:
            describe = partial(self._describe_edited, form)
            self.workbench.act(
                partial(self._edit, self.memory, form), describe, failed=failed, typed=form.text
            )

    def _create(self, form: Form) -> Saved:
        # A default that was left alone must not override a duplicate's own value.
        draft = Draft(**{"text": form.text, **form.changed_from(Form())})
        return self.workbench.engine.saver.save([draft], self.scope)[0]

    def _edit(self, memory: Memory, form: Form) -> Changed:
        edit = form.edit_from(self.start)
        return self.workbench.engine.editor.edit(memory.id, edit, base=memory.version, restore=True)

    def _describe_saved(self, saved: Saved) -> str:
        if saved.queued:
            return tr("The database cannot take it now, so it waits on disk.")
        if not saved.created:
            return tr("That is remembered already, as {id}.", id=saved.memory.short_id)
        notes = [tr("Saved in {scope}", scope=saved.memory.scope), *_redaction(saved.redacted)]
        if saved.conflicts:
            key = self.workbench.key(keys.INBOX_TAB)
            notes.append(tr("It disagrees with another: see the Inbox ({key})", key=key))
        return self.workbench.undoable("  ·  ".join(notes))

    def _describe_edited(self, form: Form, changed: Changed) -> str:
        if changed.action is None:
            return tr("Nothing changed.")
        redacted = changed.memories[0].text.count("[redacted") > form.text.count("[redacted")
        return self.workbench.undoable("  ·  ".join([tr("Edited"), *_redaction(redacted)]))

    def _come_back(self, form: Form, error: VmemError) -> None:
        if self.memory and isinstance(error, StaleEditError | NotFoundError):
            ids = [self.memory.id]
            self.workbench.calls.read(
                object(),
                lambda: self.workbench.engine.catalog.existing(ids).get(ids[0]),
                partial(self._show_conflict, form),
                failed=lambda _: self.open(form, explained(error)),
                hold_keys=True,
            )
        else:
            self.workbench.toast(tr("Not saved. Your text is still here."), "error")
            self.open(form, explained(error))

    def _show_conflict(self, form: Form, latest: Memory | None) -> None:
        if latest is None or self.memory is None:
            fresh = MemoryEdit(self.workbench, self.scope, Form())
            fresh.open(form, tr("This memory was purged while you edited it. Saving makes a new one."))
            return
        lead = plain(tr("Not saved: someone changed this while you edited it."), "$warning")
        replace(self, memory=latest, changed_meanwhile=(lead, *memory_diff(self.memory, latest))).open(form)


def _redaction(redacted: bool) -> list[str]:
    return [tr("A secret was taken out")] if redacted else []


class TextEdit(Struct, frozen=True):
    """Asks for a text, and perhaps some fields, and does something with them."""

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
        from vmem_tui.dialogs.editor import FormDialog

        workbench, start = self.workbench, self.start
        editor = FormDialog(workbench, self.title, start, form, problem, self.notice, self.fields, focus)
        editor.open(self._save, verb=self.verb)

    def _save(self, form: Form) -> None:
        self.workbench.act(
            partial(self.save, form),
            self.workbench.undoable(self.outcome),
            failed=lambda error: self.open(form, explained(error)),
            typed=form.text,
        )
