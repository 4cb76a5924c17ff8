"""The base of the tabs that show a list, which can be searched and selected, beside its current row."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Static

from vmem.model.scope import GLOBAL
from vmem_tui import keys
from vmem_tui.language import phrase, tr
from vmem_tui.screens.memory_actions import MemoryActions
from vmem_tui.widgets.bars import Hint
from vmem_tui.widgets.reader import BLANK, Block, Reader
from vmem_tui.widgets.text import line, muted
from vmem_tui.widgets.virtual_list import R, RowSource, SearchBox, VirtualList
from vmem_tui.workbench import Workbench

T = TypeVar("T")
ScopeIds = tuple[str, ...] | None


class ListScreen(MemoryActions, Generic[R]):
    SEARCH_PROMPT = phrase("Type to narrow the list")

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.rows = VirtualList[R](workbench.calls, self.draw_row)
        self.rows.when_empty = self.instead_of_rows
        self.search = SearchBox(tr(self.SEARCH_PROMPT))
        self.sought = ""
        self.detail = Reader(id="item", classes="pane")
        self.all_scopes = False
        self.frame = Vertical(self.search, self.rows, id="queue", classes="pane")
        self._banner = Static(id="banner")
        self._listed: ScopeIds = ()
        self._detailed: R | None = None
        self._is_looked_up = False

    def source(self, scope_ids: ScopeIds) -> RowSource[R]:
        raise NotImplementedError

    def draw_row(self, row: R, width: int) -> Content:
        raise NotImplementedError

    def when_empty(self) -> Sequence[Block]:
        raise NotImplementedError

    def row_hints(self) -> Sequence[Hint]:
        raise NotImplementedError

    def at_a_glance(self, row: R) -> Sequence[Block]:
        """Draw what can be shown of a row without the engine."""
        raise NotImplementedError

    def looked_up(self, row: R) -> Sequence[Block] | None:
        """Draw the row in full, in a thread. The result takes the place of `at_a_glance`."""
        return None

    def banner(self) -> Content | None:
        """Return a line to show above the list, if something needs saying whatever the list holds."""
        return None

    def list_title(self) -> str:
        return self.where

    def detail_title(self, row: R) -> str:
        return ""

    @property
    def scope_ids(self) -> ScopeIds:
        state = self.workbench.watcher.state
        return None if self.all_scopes or state is None else state.visible

    @property
    def where(self) -> str:
        state = self.workbench.watcher.state
        if self.all_scopes or state is None:
            return tr("All scopes")
        return GLOBAL if state.scope.id == GLOBAL else f"{state.scope.name} + {GLOBAL}"

    @property
    def widen_hint(self) -> Hint:
        return keys.WIDEN, tr("this project") if self.all_scopes else ""

    def body(self) -> ComposeResult:
        yield self._banner
        yield Container(self.frame, self.detail, id="review")

    def panes(self) -> Sequence[Widget]:
        return (self.rows, self.detail) if self.rows.total else (self.rows,)

    def hints(self) -> Sequence[Hint]:
        if self.focused is self.search:
            return (keys.OPEN, tr("to the results")), (keys.BACK, tr("clear"))
        return self.row_hints()

    def is_sought(self, *texts: str) -> bool:
        """Check whether a row's texts hold every word in the search box."""
        words = self.sought.casefold().split()
        whole = " ".join(texts).casefold() if words else ""
        return all(word in whole for word in words)

    def reload(self, own: bool, go_to: str | None) -> None:
        if self.scope_ids == self._listed:
            self.rows.reload(urgent=own, go_to=go_to)
        else:
            self.start_over()

    def start_over(self, go_to: str | None = None) -> None:
        self._listed = self.scope_ids
        self.rows.show(self.source(self._listed), go_to=go_to)

    def selected_ids(self) -> Sequence[str]:
        return list(self.rows.selected)

    def clear_selection(self) -> None:
        self.rows.select(())

    def take_out(self, ids: Sequence[str]) -> Callable[[], None]:
        return self.rows.take_out(ids)

    def targets(self) -> list[str]:
        """Return the selected ids, or else the one under the cursor."""
        return list(self.rows.selected) or ([row.id] if (row := self.one()) else [])

    def one(self) -> R | None:
        if (row := self.rows.current) is None:
            self.workbench.warn(tr("There is nothing here for that key to act on."))
        return row

    def answer(self, ids: Sequence[str], work: Callable[[], T], describe: Callable[[T], str]) -> None:
        """Make a change that removes rows. They leave at once, so that the next one has the cursor."""
        self.rows.select(())
        self.set_focus(self.rows)
        self.workbench.act(work, describe, finished=self.rows.take_out(ids))

    def on_virtual_list_changed(self, event: VirtualList.Changed) -> None:
        self.rows_changed(event)

    def rows_changed(self, event: VirtualList.Changed | None = None) -> None:
        """Unlike a handler of Textual's, which runs in every base class, this can be overridden."""
        rows = self.rows
        arrived = tr("↑ {count} new", count=f"{rows.arrived_above:,}") if rows.arrived_above else ""
        self.frame.border_title = line(self.list_title())
        self.frame.border_subtitle = line(" · ".join(filter(None, (arrived, rows.status))))
        self._banner.display = (banner := self.banner()) is not None
        self._banner.update(banner or "", layout=False)
        self.set_class(rows.is_empty, "empty")
        if self.focused is self.detail and self.detail not in self.panes():
            self.set_focus(rows)
        self.show_detail()
        self.refresh_bars()

    def on_virtual_list_clicked(self, event: VirtualList.Clicked) -> None:
        if event.twice:
            self.double_clicked()

    def double_clicked(self) -> None:
        self.action_open()

    def on_input_changed(self, event: Input.Changed) -> None:
        self.typed(event)

    def typed(self, event: Input.Changed) -> None:
        if (sought := event.value.strip()) != self.sought:
            self.sought = sought
            self.start_over(go_to=self.rows.current.id if self.rows.current and not sought else None)

    def on_input_submitted(self) -> None:
        self.set_focus(self.panes()[0])

    def action_search(self) -> None:
        self.set_focus(self.search)

    def action_open(self) -> None:
        self.action_cycle_panes(1)

    def action_select(self) -> None:
        self.rows.toggle_selected()

    def action_select_all(self) -> None:
        self.set_focus(self.rows)
        self.rows.select_all()

    def action_select_range(self) -> None:
        self.set_focus(self.rows)
        self.rows.toggle_range()

    def action_widen(self) -> None:
        self.all_scopes = not self.all_scopes
        self.start_over()

    def action_back(self) -> None:
        if self.focused not in (self.rows, self.search):
            pass
        elif self.rows.selected:
            self.rows.select(())
        elif self.search.value or self.focused is self.search:
            self.search.clear()
        else:
            self.back_out()
        super().action_back()

    def back_out(self) -> None:
        """Handle escape once no selection or search is left to clear."""

    def redraw_detail(self) -> None:
        self._detailed = None
        self.show_detail()

    def instead_of_rows(self) -> Sequence[Block]:
        return self.no_match() if self.sought else self.when_empty()

    def no_match(self) -> list[Block]:
        clears = tr("clears the search") if self.sought else tr("clears the filters")
        return [muted(tr("Nothing here matches.")), BLANK, self.workbench.hint(keys.BACK, clears)]

    def show_detail(self) -> None:
        row, before = self.rows.current, self._detailed
        self._detailed = row
        if row is None:
            self.detail.show(())
            return
        self.detail.border_title = line(self.detail_title(row))
        if before is None or row.id != before.id or not self._is_looked_up:
            self.detail.show(self.at_a_glance(row), row.id)

        def show(blocks: Sequence[Block] | None) -> None:
            self._is_looked_up = blocks is not None
            if blocks is not None and self._detailed == row:
                self.detail.show(blocks, row.id)

        # This fails if the row has just gone, and then the list is about to move on.
        self.workbench.calls.read(self.detail, lambda: self.looked_up(row), show, failed=lambda _: None)
