"""Lists sessions, opens or follows one, searches what was said, and teaches vmem from a receipt."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input

from vmem.model.clock import now
from vmem.model.injection import Receipt
from vmem.model.memory import Memory
from vmem.ports.hosts import find_host
from vmem_tui import keys
from vmem_tui.dialogs.form import Form
from vmem_tui.flows.changes import confirm_purge, copy
from vmem_tui.flows.corrections import not_here, should_have_gone_in
from vmem_tui.flows.edit import MemoryEdit
from vmem_tui.language import phrase, tr, trn
from vmem_tui.screens.list_screen import ListScreen, ScopeIds
from vmem_tui.screens.sessions import render, timeline
from vmem_tui.screens.sessions.timeline import ListedNote, SessionOrStep, SessionRow, SessionStep
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import BLANK, Block
from vmem_tui.widgets.text import heading, line, plain
from vmem_tui.widgets.virtual_list import SearchBox, VirtualList, Whole
from vmem_tui.workbench import Workbench

_PREVIEW_MODEL_SECONDS = 1.0
_RECEIPTS_AT_A_TIME = 500
_STILL_RUNNING = timedelta(hours=1)


class _Opened(NamedTuple):
    session: str
    since: datetime
    came_from: str
    """The row of the list to go back to."""


class SessionsScreen(ListScreen[SessionOrStep]):
    """The sessions or the events of one, the notes of the row under the cursor, and the detail of either."""

    KEY_GROUPS = (keys.SESSIONS, keys.ON_A_RECEIPT, keys.ON_A_MEMORY, keys.UNREVIEWED)
    BINDINGS = keys.bindings(keys.ON_A_RECEIPT, keys.SESSIONS, keys.ON_A_MEMORY, keys.UNREVIEWED)
    LEGEND = render.LEGEND
    SEARCH_PROMPT = phrase("Search what was said")

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.prompt = SearchBox(tr("Type a prompt to see what it would get"))
        self.notes = VirtualList[ListedNote](workbench.calls, render.note_row, id="notes", classes="pane")
        self._opened: _Opened | None = None
        self._following = True
        self._newest: Receipt | None = None
        self._cursor_was_on = ""
        self._most_receipts = _RECEIPTS_AT_A_TIME
        self._shown: tuple[SessionOrStep, Sequence[Block]] | None = None
        self._shown_for = ""

    def body(self) -> ComposeResult:
        yield self.prompt
        yield Container(self.frame, Vertical(self.notes, self.detail, id="receipt"), id="review")

    def panes(self) -> Sequence[Widget]:
        notes = (self.notes,) if self.notes.total else ()
        if self._previewed:
            return self.notes, self.detail
        return (self.rows, *notes, self.detail) if self.rows.total else (self.rows,)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Among the notes, the key that purges a session purges the memory."""
        return action != "purge_session" or not self._on_a_note

    def reload(self, own: bool, go_to: str | None) -> None:
        if asked := bool(self.workbench.view_wanted):
            self.workbench.view_wanted, self._following, self._newest = "", True, None
        super().reload(own, None)
        newest = partial(self.workbench.engine.receipts.list, self.scope_ids, 0, 1)
        self.workbench.calls.read(Receipt, newest, partial(self._follow, asked), hold_keys=own)
        self._read_detail(hold_keys=own)

    def source(self, scope_ids: ScopeIds) -> Whole[SessionOrStep]:
        engine = self.workbench.engine
        if opened := self._opened:
            return Whole(partial(timeline.read_session, engine, scope_ids, opened.session, opened.since))
        if self.sought:
            return Whole(partial(timeline.search, engine, scope_ids, self.sought))
        receipts = partial(engine.receipts.list, scope_ids, 0)
        return Whole(lambda: timeline.list_sessions(engine, scope_ids, receipts(self._most_receipts)))

    def draw_row(self, row: SessionOrStep, width: int) -> Content:
        return render.row(row, width, self.sought.split())

    def list_title(self) -> str:
        if not self._opened:
            return self.where
        said = (row.text for row in self.rows.rows if isinstance(row, SessionStep) and render.is_prompt(row))
        return " · ".join(
            filter(None, (tr("Following") if self._following else tr("Session"), next(said, "")))
        )

    def when_empty(self) -> Sequence[Block]:
        hint = self.workbench.hint
        return [
            BLANK,
            heading(tr("No sessions")),
            plain(tr("Each session appears here as it happens: what was said, what vmem sent, and why.")),
            BLANK,
            hint(keys.BACKFILL, tr("reads this project's past sessions")),
            hint(keys.PREVIEW, tr("tries a prompt now")),
            *([] if self.all_scopes else [hint(keys.WIDEN, tr("looks in all scopes"))]),
        ]

    def row_hints(self) -> Sequence[Hint]:
        row, note = self.rows.current, self.notes.current
        if self.focused is self.prompt:
            return (keys.OPEN, tr("to the notes")), (keys.BACK, tr("clear"))
        reviewing = (keys.ADOPT, keys.REJECT) if note and note.memory and note.memory.unreviewed else ()
        teaching = (*reviewing, keys.SHOULD_HAVE, keys.NOT_HERE) if note else (keys.SHOULD_HAVE,)
        if self._on_a_note or self._previewed:
            pointer = ((keys.OPEN, tr("open that session")),) if note and note.session else ()
            changing = (keys.TRIGGERS, keys.FORGET, keys.EDIT, keys.UNDO)
            return *pointer, *teaching, keys.NUMBERS, keys.BACK, *changing
        if row is None:
            return keys.SEARCH, keys.PREVIEW, keys.BACKFILL, self.widen_hint
        remember = (keys.REMEMBER,) if isinstance(row, SessionStep) and row.said else ()
        if not self._opened:
            return keys.OPEN, *remember, keys.SEARCH, keys.PREVIEW, keys.PURGE_SESSION, self.widen_hint
        first = ((keys.OPEN, tr("notes")), *teaching) if note else (*remember, *teaching)
        return (keys.BACK, tr("all sessions")), *first, keys.NUMBERS, keys.SEARCH, keys.PREVIEW, keys.UNDO

    def memory(self) -> Memory | None:
        return self.notes.current.memory if self.notes.current else None

    def rows_changed(self, event: VirtualList.Changed | None = None) -> None:
        if event and event.rows is self.notes:
            self._draw_detail()
            return
        rows, was_on = self.rows, self._cursor_was_on
        self._cursor_was_on = rows.current.id if rows.current else ""
        if was_on and self._cursor_was_on != was_on:
            so_far = rows.rows[: rows.cursor + 1] if self._opened else ()
            self._following = self._newest is not None and any(row.id == self._newest.id for row in so_far)
        if not self._opened and rows.cursor == rows.total - 1 and self._has_more_receipts():
            self._most_receipts += _RECEIPTS_AT_A_TIME
            rows.reload()
        super().rows_changed(event)

    def show_detail(self) -> None:
        self._read_detail(hold_keys=self._subject != self._shown_for)

    def on_descendant_focus(self) -> None:
        if self.focused is not self.detail:
            self._draw_detail()

    def typed(self, event: Input.Changed) -> None:
        if event.input is self.prompt:
            self.set_class(bool(self._previewed), "previewing")
            self._read_detail(hold_keys=True)
        else:
            super().typed(event)

    def action_preview(self) -> None:
        self.set_focus(self.prompt)

    def action_search(self) -> None:
        self.prompt.clear()
        self._close_session()
        super().action_search()

    def action_widen(self) -> None:
        self._opened = None
        super().action_widen()

    def action_open(self) -> None:
        row, note = self.rows.current, self.notes.current
        if self._on_a_note and note and note.session:
            self.prompt.clear()
            self._following = False
            self._open(note.session, note.receipt.at, note.line.messages)
        elif self._opened or self.focused is not self.rows or row is None:
            super().action_open()
        elif isinstance(row, SessionRow):
            self._open(row.id, min([row.at, *(receipt.at for receipt in row.receipts)]))
        else:
            self._open(row.session, row.at, [row.said.message] if row.said else ())

    def action_back(self) -> None:
        if self.focused is self.prompt or (self._previewed and self.focused is self.panes()[0]):
            self.prompt.clear()
            self.remove_class("previewing")
            self.set_focus(self.rows)
        elif self._opened and self.focused is self.rows:
            self._close_session()
        else:
            super().action_back()

    def action_should_have(self) -> None:
        if self._shown is None:
            self.workbench.warn(tr("There is nothing here for that key to act on."))
            return
        row, note = self._shown[0], self.notes.current
        others = reversed(self.rows.rows) if self._opened and not self._previewed else ()
        receipts = [receipt for each in (row, *others) for receipt in each.receipts]
        held = note.memory if note and self._on_a_note and not note.line.tier else None

        def offer(recent: list[Receipt]) -> None:
            failures_first = sorted(recent, key=lambda each: each.moment != "failure")
            own = len(row.receipts) if isinstance(row, SessionStep) else 0
            # Only the last actions keep their errors, so those stand in for their receipts.
            cursors = [next((a for a in recent if a.id == each.id), each) for each in receipts[:own]]
            if moments := [*cursors, *failures_first, *receipts[own:]]:
                should_have_gone_in(self.workbench, held, moments)
            else:
                self.workbench.warn(tr("vmem saw nothing of this session as it ran."))

        self.workbench.fetch(lambda: self.workbench.engine.injection.recent_actions(row.session), offer)

    def action_not_here(self) -> None:
        if (note := self.notes.current) and note.memory and note.line.tier:
            not_here(self.workbench, note.memory, note.line, note.receipt)
        else:
            self.workbench.warn(tr("That key acts on a memory that went in."))

    def action_remember(self) -> None:
        if row := self.one():
            self.workbench.fetch(
                partial(self.workbench.engine.scopes.find, row.scope_id),
                lambda scope: MemoryEdit(self.workbench, scope.name, Form()).open(Form(row.text)),
            )

    def action_copy(self) -> None:
        if self._on_a_note:
            super().action_copy()
        elif row := self.one():
            copy(self.workbench, lambda: row.text, trn("{count} message", "{count} messages", 1))

    def action_purge_session(self) -> None:
        if row := self.one():
            warning = tr(
                "Its messages, summary, snapshots and waiting candidates are erased. This cannot be undone."
            )
            erase = partial(self.workbench.engine.conversations.purge, [row.session])
            confirm_purge(self.workbench, 1, "session", warning, erase, [line(row.text)], self._close_session)

    @property
    def _previewed(self) -> str:
        return self.prompt.value.strip()

    @property
    def _subject(self) -> str:
        row = self.rows.current
        return f"preview {self._previewed}" if self._previewed else row.id if row else ""

    @property
    def _on_a_note(self) -> bool:
        return self.focused in (self.notes, self.detail) and self.notes.current is not None

    def _has_more_receipts(self) -> bool:
        return sum(len(row.receipts) for row in self.rows.rows) == self._most_receipts

    def _follow(self, asked: bool, newest: Sequence[Receipt]) -> None:
        """Go to a receipt that has just come, unless the person is looking at something else."""
        before, self._newest = self._newest, newest[0] if newest else None
        if (receipt := self._newest) is None or (before and before.id == receipt.id):
            return
        if self.focused is not self.rows or (self.sought and not asked):
            self._following = False
        elif self._following and (asked or now() - receipt.at < _STILL_RUNNING):
            self._open(timeline.session_of(receipt), receipt.at, [receipt.id])

    def _open(self, session: str, since: datetime, at: Collection[str] = ()) -> None:
        """Show a session, with the cursor on the first of these messages or receipts."""
        if same := self._opened is not None and self._opened.session == session:
            assert self._opened
            since = min(since, self._opened.since)
        came_from = row.id if self.sought and (row := self.rows.current) else session
        read = partial(timeline.read_session, self.workbench.engine, self.scope_ids, session, since)

        def show(events: list[SessionStep]) -> None:
            if not events:
                self.workbench.warn(tr("That session is no longer kept."))
                return
            wanted = (each.id for each in events if each.id in at or (each.said and each.said.message in at))
            self._opened = _Opened(session, since, came_from)
            self.set_focus(self.rows)
            if same:
                self.rows.reload(urgent=True, go_to=next(wanted, None))
            else:
                self.start_over(go_to=next(wanted, None))

        self.workbench.calls.read(_Opened, read, show, hold_keys=True)

    def _close_session(self) -> None:
        self._following = False
        if opened := self._opened:
            self._opened = None
            self.start_over(go_to=opened.came_from)

    def _read_detail(self, *, hold_keys: bool) -> None:
        engine, subject, numbers = self.workbench.engine, self._subject, self.workbench.numbers
        prompt, chosen, words = self._previewed, self.rows.current, self.sought.split()

        def read() -> tuple[SessionOrStep, list[ListedNote], list[Block]] | None:
            row = chosen
            if prompt:  # For the agent of the session in view, which loads some rule files itself.
                origin = chosen.receipts[0].origin if chosen and chosen.receipts else ""
                host = origin if find_host(origin) else ""
                block = engine.injection.preview(prompt, timeout=_PREVIEW_MODEL_SECONDS, host=host)
                row = timeline.event_of(block.receipt)
            if row is None:
                return None
            notes = timeline.read_notes(engine, row)
            return row, notes, render.detail(engine, row, notes, words, preview=bool(prompt), numbers=numbers)

        def show(found: tuple[SessionOrStep, list[ListedNote], list[Block]] | None) -> None:
            if subject == self._subject:
                is_another, self._shown_for = subject != self._shown_for, subject
                self._shown = found and (found[0], found[2])
                self.notes.show_rows(found[1] if found else (), from_start=is_another)

        self.workbench.calls.read(self.notes, read, show, hold_keys=hold_keys)

    def _draw_detail(self) -> None:
        self.set_class(bool(self.notes.total), "with-notes")
        if self.focused is self.notes and self.notes not in self.panes():
            self.set_focus(self.panes()[0])
        self.refresh_bars()
        if self._shown is None:
            self.detail.show(())
            return
        row, blocks = self._shown
        self.notes.border_title, self.notes.border_subtitle = render.tally(row)
        self.detail.border_title = line(
            tr("Preview: nothing is sent") if self._previewed else render.origin(row)
        )
        if self._on_a_note and (note := self.notes.current):
            self.detail.show(render.note_detail(note, numbers=self.workbench.numbers), note.id)
        else:
            self.detail.show(blocks, self._shown_for)
