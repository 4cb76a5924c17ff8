"""A list of things that wait for a person, beside the one under the cursor in full."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.widget import Widget

from vmem.model.scope import GLOBAL
from vmem_tui import keys
from vmem_tui.language import tr
from vmem_tui.screens.tab import TabScreen
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import Block, Reader
from vmem_tui.widgets.sources import R, Source
from vmem_tui.widgets.text import line
from vmem_tui.widgets.virtual_list import VirtualList
from vmem_tui.workbench import Workbench

T = TypeVar("T")
ScopeIds = tuple[str, ...] | None


class ReviewScreen(TabScreen, Generic[R]):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.rows = VirtualList[R](workbench.calls, self.draw_row, id="queue", classes="pane")
        self.rows.when_empty = self.when_empty
        self.detail = Reader(id="item", classes="pane")
        self.all_scopes = False
        self._listed: ScopeIds = ()
        self._detailed: R | None = None

    def source(self, scope_ids: ScopeIds) -> Source[R]:
        raise NotImplementedError

    def draw_row(self, row: R, width: int) -> Content:
        raise NotImplementedError

    def when_empty(self) -> Sequence[Block]:
        raise NotImplementedError

    def at_a_glance(self, row: R) -> Sequence[Block]:
        """What can be shown without the engine."""
        raise NotImplementedError

    def looked_up(self, row: R) -> Sequence[Block] | None:
        """Runs in a thread, and takes the place of `at_a_glance`."""
        return None

    def list_title(self) -> str:
        return self.where

    def detail_title(self, row: R) -> str:
        return ""

    @property
    def scope_ids(self) -> ScopeIds:
        reading = self.workbench.watcher.reading
        return None if self.all_scopes or reading is None else reading.visible

    @property
    def where(self) -> str:
        reading = self.workbench.watcher.reading
        if self.all_scopes or reading is None:
            return tr("All scopes")
        return GLOBAL if reading.scope.id == GLOBAL else f"{reading.scope.name} + {GLOBAL}"

    @property
    def widen_hint(self) -> Hint:
        return keys.WIDEN, tr("this project") if self.all_scopes else ""

    def body(self) -> ComposeResult:
        yield Container(self.rows, self.detail, id="review")

    def panes(self) -> Sequence[Widget]:
        return (self.rows, self.detail) if self.rows.total else (self.rows,)

    def reload(self, own: bool, go_to: str | None) -> None:
        if self.scope_ids == self._listed:
            self.rows.reload(urgent=own, go_to=go_to)
        else:
            self.start_over()

    def start_over(self) -> None:
        self._listed = self.scope_ids
        self.rows.show(self.source(self._listed))

    def targets(self) -> list[str]:
        """The selected ids, or else the one under the cursor."""
        return list(self.rows.selected) or ([row.id] if (row := self.one()) else [])

    def one(self) -> R | None:
        if (row := self.rows.current) is None:
            self.workbench.toast(tr("There is nothing here for that key to act on."), "warning")
        return row

    def answer(self, ids: Sequence[str], work: Callable[[], T], describe: Callable[[T], str]) -> None:
        """The rows leave at once, so that the next one has the cursor before the write has ended."""
        self.rows.select(())
        self.set_focus(self.rows)
        self.workbench.act(work, describe, finished=self.rows.take_out(ids))

    def on_virtual_list_changed(self) -> None:
        rows = self.rows
        selected = tr("{count} selected", count=f"{len(rows.selected):,}") if rows.selected else ""
        rows.border_title = line(self.list_title())
        rows.border_subtitle = line(" · ".join(filter(None, (selected, rows.position))))
        self.set_class(not rows.total, "empty")
        if not rows.total and self.focused is self.detail:
            self.set_focus(rows)
        self._show_detail()
        self.refresh_bars()

    def on_virtual_list_clicked(self, event: VirtualList.Clicked) -> None:
        if event.twice:
            self.action_open()

    def action_open(self) -> None:
        self.action_cycle_panes(1)

    def action_select(self) -> None:
        self.rows.toggle_selected()

    def action_select_all(self) -> None:
        self.rows.select_all()

    def action_widen(self) -> None:
        self.all_scopes = not self.all_scopes
        self.start_over()

    def action_back(self) -> None:
        if self.focused is self.rows:
            self.rows.select(())
        super().action_back()

    def redraw_detail(self) -> None:
        self._detailed = None
        self._show_detail()

    def _show_detail(self) -> None:
        row, before = self.rows.current, self._detailed
        self._detailed = row
        if row is None:
            self.detail.show(())
            return
        self.detail.border_title = line(self.detail_title(row))
        if row != before:
            self.detail.show(self.at_a_glance(row), row.id)

        def show(blocks: Sequence[Block] | None) -> None:
            if blocks is not None and self._detailed == row:
                self.detail.show(blocks, row.id)

        # This fails if the row has just gone, and then the list is about to move on.
        self.workbench.calls.read(self.detail, lambda: self.looked_up(row), show, failed=lambda _: None)
