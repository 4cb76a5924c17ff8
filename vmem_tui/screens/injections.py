from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widget import Widget

from vmem.model.injection import Receipt
from vmem.model.memory import Memory
from vmem_tui import keys
from vmem_tui.language import tr
from vmem_tui.screens import receipts
from vmem_tui.screens.memory_actions import MemoryActions
from vmem_tui.screens.receipts import Note
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import BLANK, Block, Fact, Reader
from vmem_tui.widgets.search_box import SearchBox
from vmem_tui.widgets.sources import Paged
from vmem_tui.widgets.text import heading, line, muted, plain
from vmem_tui.widgets.virtual_list import VirtualList
from vmem_tui.workbench import Workbench

_PREVIEW_MODEL_SECONDS = 1.0


class InjectionsScreen(MemoryActions):
    """Receipts, the notes of the one under the cursor, and the reasons for them."""

    BINDINGS: ClassVar[list[BindingType]] = [*keys.INJECTIONS.bindings, *keys.ON_A_MEMORY.bindings]
    KEY_GROUPS = (keys.INJECTIONS, keys.ON_A_MEMORY)

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.prompt = SearchBox(tr("Type a prompt to see what it would get"))
        self.receipts = VirtualList[Receipt](workbench.calls, self._draw_receipt, stay_at_top=True)
        self.receipts.when_empty = self._no_receipts
        self.notes = VirtualList[Note](workbench.calls, receipts.note_row, id="notes", classes="pane")
        self.notes.when_empty = self._no_notes
        self.detail = Reader(id="reasons", classes="pane")
        self.detail.border_title = tr("Why")
        self._frame = Vertical(self.prompt, self.receipts, id="receipts", classes="pane")
        self._all_scopes = False
        self._listed: tuple[str, ...] | None = ()
        self._shown: tuple[Receipt, list[Note]] | None = None
        self._shown_for = ""

    def legend(self) -> Sequence[Fact]:
        return receipts.legend()

    def body(self) -> ComposeResult:
        yield Container(self._frame, self.notes, self.detail, id="injections")

    def panes(self) -> Sequence[Widget]:
        return (self.notes, self.detail) if self._previewed else (self.receipts, self.notes, self.detail)

    def hints(self) -> Sequence[Hint]:
        if self.focused is self.prompt:
            return (keys.OPEN, tr("to the notes")), (keys.BACK, tr("clear"))
        first: Hint = (keys.OPEN, tr("notes")) if self.focused is self.receipts else keys.BACK
        widen = (keys.WIDEN, tr("this project") if self._all_scopes else "")
        return keys.PREVIEW, first, keys.FORGET, keys.UNHELPFUL, keys.EDIT, keys.UNDO, widen

    def reload(self, own: bool, go_to: str | None) -> None:
        state, stored = self.workbench.watcher.state, self.workbench.engine.receipts
        scope_ids = None if self._all_scopes or state is None else (state.scope.id,)
        if scope_ids == self._listed:
            self.receipts.reload(urgent=own)
        else:
            self._listed = scope_ids
            self.receipts.show(
                Paged(lambda: stored.count(scope_ids), lambda *page: stored.list(scope_ids, *page))
            )
        self._read_notes(hold_keys=own)

    def memory(self) -> Memory | None:
        return self.notes.current.memory if self.notes.current else None

    def on_virtual_list_changed(self, event: VirtualList.Changed) -> None:
        if event.rows is self.notes:
            self._show_reasons()
        elif self._subject != self._shown_for:
            self._read_notes(hold_keys=True)
        self._label()

    def on_virtual_list_clicked(self, event: VirtualList.Clicked) -> None:
        if event.twice:
            self.action_open()

    def on_descendant_focus(self) -> None:
        if self.focused is not self.detail:
            self._show_reasons()

    def on_input_changed(self) -> None:
        self._read_notes(hold_keys=True)
        self._label()

    def on_input_submitted(self) -> None:
        self.set_focus(self.panes()[0])

    def action_preview(self) -> None:
        self.set_focus(self.prompt)

    def action_open(self) -> None:
        self.action_cycle_panes(1)

    def action_back(self) -> None:
        if self.focused in (self.prompt, self.panes()[0]):
            self.prompt.clear()
            self._label()
        super().action_back()

    def action_widen(self) -> None:
        self._all_scopes = not self._all_scopes
        self.reload(True, None)

    @property
    def _previewed(self) -> str:
        return self.prompt.value.strip()

    @property
    def _subject(self) -> str:
        receipt = self.receipts.current
        return f"preview {self._previewed}" if self._previewed else receipt.id if receipt else ""

    def _read_notes(self, *, hold_keys: bool) -> None:
        engine, subject, prompt, chosen = (
            self.workbench.engine,
            self._subject,
            self._previewed,
            self.receipts.current,
        )

        def read() -> tuple[Receipt, list[Note]] | None:
            receipt = (
                engine.injection.preview(prompt, timeout=_PREVIEW_MODEL_SECONDS).receipt if prompt else chosen
            )
            return (receipt, receipts.read_notes(engine, receipt)) if receipt else None

        def show(found: tuple[Receipt, list[Note]] | None) -> None:
            if subject == self._subject:
                is_another, self._shown, self._shown_for = subject != self._shown_for, found, subject
                self.notes.show_rows(found[1] if found else (), from_start=is_another)

        self.workbench.calls.read(self.notes, read, show, hold_keys=hold_keys)

    def _show_reasons(self) -> None:
        if self._shown is None:
            self.detail.show(())
        elif self.focused in (self.notes, self.detail) and (note := self.notes.current):
            self.detail.show(receipts.note_detail(note), note.id)
        else:
            self.detail.show(
                receipts.receipt_detail(*self._shown, preview=bool(self._previewed)), self._shown_for
            )

    def _label(self) -> None:
        state = self.workbench.watcher.state
        where = tr("all scopes") if self._all_scopes or not state else state.scope.name
        self.set_class(bool(self._previewed), "previewing")
        self.set_class(not self._previewed and not self.receipts.total, "empty")
        self._frame.border_title = line(
            tr("Preview: nothing is sent") if self._previewed else tr("Prompts · {place}", place=where)
        )
        self._frame.border_subtitle = "" if self._previewed else self.receipts.status
        if self._shown:
            receipt = self._shown[0]
            held = len(receipt.held) + receipt.unlisted
            self.notes.border_title = tr("{sent} in · {held} held back", sent=len(receipt.sent), held=held)
            self.notes.border_subtitle = tr(
                "{used} of {budget} tokens", used=f"{receipt.tokens:,}", budget=f"{receipt.budget:,}"
            )

    def _draw_receipt(self, receipt: Receipt, width: int) -> Content:
        return receipts.receipt_row(receipt, width, with_scope=self._all_scopes)

    def _no_notes(self) -> list[Block]:
        paused = self._shown is not None and self._shown[0].paused
        return [
            muted(tr("Injection was paused.") if paused else tr("No memory came close, so nothing went in."))
        ]

    def _no_receipts(self) -> list[Block]:
        return [
            BLANK,
            heading(tr("No prompts yet")),
            plain(tr("Each time an agent asks for context, a receipt appears here: what went in, and why.")),
            BLANK,
            self.workbench.hint(keys.PREVIEW, tr("tries a prompt now")),
            *([] if self._all_scopes else [self.workbench.hint(keys.WIDEN, tr("looks in all scopes"))]),
        ]
