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
from vmem_tui.flows.corrections import not_here, should_have_gone_in
from vmem_tui.language import tr
from vmem_tui.screens.injections import render
from vmem_tui.screens.injections.timeline import Note, Row, Session, by_session, read_notes, session_of
from vmem_tui.screens.memory_actions import MemoryActions
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import BLANK, Block, Fact, Reader
from vmem_tui.widgets.text import heading, line, muted, plain
from vmem_tui.widgets.virtual_list import SearchBox, VirtualList, Whole
from vmem_tui.workbench import Workbench

_PREVIEW_MODEL_SECONDS = 1.0
_RECEIPTS_AT_A_TIME = 300
_NEWEST = 1
"""The row of the newest receipt, under that of its session."""


class InjectionsScreen(MemoryActions):
    """Sessions and their receipts, the notes of the one under the cursor, and the reasons for them."""

    BINDINGS: ClassVar[list[BindingType]] = [*keys.INJECTIONS.bindings, *keys.ON_A_MEMORY.bindings]
    KEY_GROUPS = (keys.INJECTIONS, keys.ON_A_MEMORY)

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.prompt = SearchBox(tr("Type a prompt to see what it would get"))
        self.receipts = VirtualList[Row](workbench.calls, self._draw_row, stay_at_top=True)
        self.receipts.when_empty = self._no_receipts
        self.notes = VirtualList[Note](workbench.calls, render.note_row, id="notes", classes="pane")
        self.notes.when_empty = self._no_notes
        self.detail = Reader(id="reasons", classes="pane")
        self.detail.border_title = tr("Why")
        self._frame = Vertical(self.prompt, self.receipts, id="receipts", classes="pane")
        self._all_scopes = False
        self._listed: tuple[str, ...] | None = ()
        self._limit = _RECEIPTS_AT_A_TIME
        self._newest = self._cursor_was_on = ""
        self._shown: tuple[Row, list[Note]] | None = None
        self._shown_for = ""

    def legend(self) -> Sequence[Fact]:
        return render.legend()

    def body(self) -> ComposeResult:
        yield Container(self._frame, self.notes, self.detail, id="injections")

    def panes(self) -> Sequence[Widget]:
        return (self.notes, self.detail) if self._previewed else (self.receipts, self.notes, self.detail)

    def hints(self) -> Sequence[Hint]:
        if self.focused is self.prompt:
            return (keys.OPEN, tr("to the notes")), (keys.BACK, tr("clear"))
        first: Hint = (keys.OPEN, tr("notes")) if self.focused is self.receipts else keys.BACK
        widen = (keys.WIDEN, tr("this project") if self._all_scopes else "")
        teaching = (keys.SHOULD_HAVE, keys.NOT_HERE) if self._shown else ()
        return first, *teaching, keys.PREVIEW, keys.TRIGGERS, keys.FORGET, keys.EDIT, keys.UNDO, widen

    def reload(self, own: bool, go_to: str | None) -> None:
        state, stored = self.workbench.watcher.state, self.workbench.engine.receipts
        scope_ids = None if self._all_scopes or state is None else (state.scope.id,)
        if scope_ids == self._listed:
            self.receipts.reload(urgent=own)
        else:
            self._listed = scope_ids
            self._newest = self._cursor_was_on = ""
            self.receipts.show(Whole(lambda: by_session(stored.list(scope_ids, 0, self._limit))))
        self._read_notes(hold_keys=own)

    def memory(self) -> Memory | None:
        return self.notes.current.memory if self.notes.current else None

    def on_virtual_list_changed(self, event: VirtualList.Changed) -> None:
        if event.rows is self.notes:
            self._show_reasons()
        else:
            self._follow()
            if self._subject != self._shown_for or isinstance(self.receipts.current, Session):
                self._read_notes(hold_keys=self._subject != self._shown_for)
        self._label()

    def on_virtual_list_clicked(self, event: VirtualList.Clicked) -> None:
        if event.twice:
            self.action_open()

    def on_descendant_focus(self) -> None:
        if self.focused is not self.detail:
            self._show_reasons()
        self._label()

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

    def action_should_have(self) -> None:
        if self._shown is None:
            self.workbench.toast(tr("There is nothing here for that key to act on."), "warning")
            return
        row, note = self._shown[0], self.notes.current
        receipts = session_of(row, self.receipts.rows).receipts if not self._previewed else ()
        on_held_note = note and self.focused in (self.notes, self.detail) and not note.line.tier
        memory = note.memory if note and on_held_note else None
        should_have_gone_in(self.workbench, memory, [*([row] if isinstance(row, Receipt) else []), *receipts])

    def action_not_here(self) -> None:
        if (note := self.notes.current) and note.memory and note.line.tier:
            not_here(self.workbench, note.memory, note.line, note.receipt)
        else:
            self.workbench.toast(tr("That key acts on a memory that went in."), "warning")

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

    @property
    def _following(self) -> bool:
        return self._cursor_was_on == self._newest and self.focused is self.receipts

    def _follow(self) -> None:
        """Keep a cursor that is on the newest receipt there, and read older ones once it reaches the end."""
        listed = self.receipts
        newest = listed.rows[_NEWEST].id if listed.rows else ""
        if newest != self._newest and (self._following or not self._newest):
            listed.action_step(_NEWEST - listed.cursor)
            listed.scroll_lines(-listed.top)
        self._newest, self._cursor_was_on = newest, listed.current.id if listed.current else ""
        if (
            listed.cursor == listed.total - 1
            and sum(isinstance(r, Receipt) for r in listed.rows) == self._limit
        ):
            self._limit += _RECEIPTS_AT_A_TIME
            listed.reload()

    def _read_notes(self, *, hold_keys: bool) -> None:
        engine, subject = self.workbench.engine, self._subject
        prompt, chosen = self._previewed, self.receipts.current

        def read() -> tuple[Row, list[Note]] | None:
            row = (
                engine.injection.preview(prompt, timeout=_PREVIEW_MODEL_SECONDS).receipt if prompt else chosen
            )
            return (row, read_notes(engine, row)) if row else None

        def show(found: tuple[Row, list[Note]] | None) -> None:
            if subject == self._subject:
                is_another, self._shown, self._shown_for = subject != self._shown_for, found, subject
                self.notes.show_rows(found[1] if found else (), from_start=is_another)

        self.workbench.calls.read(self.notes, read, show, hold_keys=hold_keys)

    def _show_reasons(self) -> None:
        if self._shown is None:
            self.detail.show(())
        elif self.focused in (self.notes, self.detail) and (note := self.notes.current):
            self.detail.show(render.note_detail(note), note.id)
        else:
            self.detail.show(render.detail(*self._shown, preview=bool(self._previewed)), self._shown_for)

    def _label(self) -> None:
        state = self.workbench.watcher.state
        where = tr("all scopes") if self._all_scopes or not state else state.scope.name
        self.set_class(bool(self._previewed), "previewing")
        self.set_class(not self._previewed and not self.receipts.total, "empty")
        self._frame.border_title = line(
            tr("Preview: nothing is sent")
            if self._previewed
            else f"{tr('Following') if self._following else tr('Receipts')} · {where}"
        )
        self._frame.border_subtitle = "" if self._previewed else self.receipts.status
        if self._shown and isinstance(session := self._shown[0], Session):
            self.notes.border_title = tr("{sent} in this session", sent=len(self._shown[1]))
            self.notes.border_subtitle = tr("{count} tok", count=f"{session.tokens:,}")
        elif self._shown and isinstance(receipt := self._shown[0], Receipt):
            held = len(receipt.held) + receipt.unlisted
            self.notes.border_title = tr("{sent} in · {held} held back", sent=len(receipt.sent), held=held)
            self.notes.border_subtitle = tr(
                "{used} of {budget} tokens", used=f"{receipt.tokens:,}", budget=f"{receipt.budget:,}"
            )

    def _draw_row(self, row: Row, width: int) -> Content:
        return render.row(row, width, with_scope=self._all_scopes)

    def _no_notes(self) -> list[Block]:
        paused = self._shown is not None and isinstance(row := self._shown[0], Receipt) and row.paused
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
