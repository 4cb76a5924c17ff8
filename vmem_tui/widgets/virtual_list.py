"""A list of any length that holds only the rows near its cursor, with its sources and its search box."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from msgspec import Struct
from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.widgets import Input

from vmem_tui import keys
from vmem_tui.language import tr
from vmem_tui.runtime.calls import Calls
from vmem_tui.widgets.reader import BLANK, Block, Lines, lay_out

REACH = 150
"""How many rows are read on each side of the cursor."""


class HasId(Protocol):
    @property
    def id(self) -> str: ...


R = TypeVar("R", bound=HasId)


class Window(Struct, Generic[R], frozen=True):
    total: int
    offset: int
    rows: Sequence[R]

    def at(self, index: int) -> R | None:
        return self.rows[index - self.offset] if 0 <= index - self.offset < len(self.rows) else None

    def find(self, ids: Sequence[str]) -> int | None:
        """Return the index of the first of these ids that is here."""
        places = {row.id: index for index, row in enumerate(self.rows, self.offset)}
        return next((places[id_] for id_ in ids if id_ in places), None)


class Whole(Struct, Generic[R], frozen=True):
    """Rows that are few enough to read at once, such as the hits of a search."""

    read: Callable[[], Sequence[R]]

    def window(self, around: int, total_before: int, seek: Sequence[str]) -> Window[R]:
        rows = self.read()
        return Window(len(rows), 0, rows)

    def ids(self) -> Sequence[str]:
        return [row.id for row in self.read()]


class Paged(Struct, Generic[R], frozen=True):
    count: Callable[[], int]
    page: Callable[[int, int], Sequence[R]]
    """Given an offset and a limit."""
    ids: Callable[[], Sequence[str]]
    """Asked only to select, or when a sought row has moved far or has gone."""

    def window(self, around: int, total_before: int, seek: Sequence[str]) -> Window[R]:
        """Return the rows near the first of `seek` that still exists, or else near the index `around`."""
        total = self.count()
        # Most changes add rows at the top, which moves the cursor's row down by as many.
        for guess in dict.fromkeys((around, around + total - total_before)):
            window = self._near(guess, total)
            if not seek or window.find(seek[:1]) is not None:
                return window
        places = {id_: index for index, id_ in enumerate(self.ids())}
        return self._near(next((places[id_] for id_ in seek if id_ in places), around), total)

    def _near(self, index: int, total: int) -> Window[R]:
        offset = max(0, min(index, total) - REACH)
        rows = self.page(offset, 2 * REACH)
        # Another process may have written since the count.
        end = offset + len(rows)
        return Window(max(total, end) if len(rows) == 2 * REACH else end, offset, rows)


RowSource = Whole[R] | Paged[R]
_NEIGHBOURS_SOUGHT = 20
_QUIET_SECONDS = 0.2


class _Range(Struct, frozen=True):
    """A selection that follows the cursor. Rows that arrive after it began stay out of it."""

    ids: Sequence[str]
    anchor: int
    selected_before: dict[str, None]


class VirtualList(Lines, Generic[R]):
    """A list whose cursor stays on its row, and if it can on its screen line, through every reload."""

    @dataclass
    class Changed(Message):
        """The cursor, the rows or the selection changed."""

        rows: Lines

    @dataclass
    class Clicked(Message):
        twice: bool

    def __init__(
        self,
        calls: Calls,
        draw: Callable[[R, int], Content],
        *,
        id: str | None = None,
        classes: str = "",
        stay_at_top: bool = False,
    ) -> None:
        """Set up a list. `draw` is given a row and a width. With `stay_at_top`, new rows scroll into view."""
        super().__init__(id=id, classes=classes)
        self.cursor = 0
        self.selected: dict[str, None] = {}
        self.when_empty: Callable[[], Sequence[Block]] = tuple
        self.arrived_above = 0
        """Rows that were added out of sight since the list was last at its top."""
        self._calls = calls
        self._draw = draw
        self._stay_at_top = stay_at_top
        self._source: RowSource[R] | None = None
        self._window: Window[R] | None = None
        self._leaving: set[str] = set()
        self._go_to: str | None = None
        self._from_start = False
        self._generation = 0
        self._asked_at = 0.0
        self._range: _Range | None = None

    @property
    def current(self) -> R | None:
        return self._window.at(self.cursor) if self._window else None

    @property
    def is_empty(self) -> bool:
        """Check whether it is known to have no rows, which it is not before the first have been read."""
        return self._window is not None and not self.total

    @property
    def rows(self) -> Sequence[R]:
        """Return the rows in hand, which for a `Whole` source are all of them."""
        return self._window.rows if self._window else ()

    @property
    def status(self) -> str:
        """Return the words for the pane's border: what is selected and where the cursor is, or a wait."""
        if self._from_start and time.monotonic() - self._asked_at >= _QUIET_SECONDS:
            return tr("searching…")
        place = tr("{done} of {total}", done=f"{self.cursor + 1:,}", total=f"{self.total:,}")
        selected = tr("{count} selected", count=f"{len(self.selected):,}") if self.selected else ""
        notes = [tr("range") if self._range else "", selected, place if self.total else ""]
        return " · ".join(filter(None, notes))

    def show(self, source: RowSource[R], *, go_to: str | None = None) -> None:
        """Start on other rows. The old ones stay in view until the new ones come."""
        self._source, self._from_start, self._go_to = source, True, None
        self.selected, self._range, self._asked_at = {}, None, time.monotonic()
        self.set_timer(_QUIET_SECONDS * 1.1, lambda: self._changed() if self._from_start else None)
        self.reload(urgent=True, go_to=go_to)

    def show_rows(self, rows: Sequence[R], *, go_to: str | None = None, from_start: bool = False) -> None:
        """Show rows that are at hand already."""
        self._source, self._go_to, self._from_start = None, go_to, from_start
        self._generation += 1
        self._take(Window(len(rows), 0, rows))

    def reload(self, *, urgent: bool = False, go_to: str | None = None) -> None:
        """Read the rows again. When `urgent`, reads in flight are dropped, and later keys wait for this."""
        if (source := self._source) is None:
            return
        self._generation += urgent
        self._go_to = go_to or self._go_to
        generation, total, seek = self._generation, self.total, self._sought()
        around = 0 if self._from_start else self.cursor

        def arrived(window: Window[R]) -> None:
            if generation != self._generation:
                return
            if (now_sought := self._sought()) != seek and window.find(now_sought[:1]) is None and now_sought:
                self.reload(urgent=urgent)  # The cursor has moved on, out of these rows.
            else:
                self._take(window)

        hold_keys = urgent or (self.total > 0 and self.current is None)
        self._calls.read(self, lambda: source.window(around, total, seek), arrived, hold_keys=hold_keys)

    def take_out(self, ids: Collection[str]) -> Callable[[], None]:
        """Hide rows that a write is about to remove. Call what this returns once the write has ended."""
        self._leaving.update(ids)
        if self._window:
            self._take(self._window)
        return lambda: self._leaving.difference_update(ids)

    def toggle_selected(self) -> None:
        if self._range:
            self.toggle_range()
        elif row := self.current:
            if row.id in self.selected:
                del self.selected[row.id]
            else:
                self.selected[row.id] = None
            self.action_step(1)

    def select(self, ids: Collection[str]) -> None:
        self.selected, self._range = dict.fromkeys(ids), None
        self._changed()

    def select_all(self) -> None:
        self._with_all_ids(self.select)

    def toggle_range(self) -> None:
        """Start selecting the rows that the cursor passes, or stop and keep them."""

        def start(ids: Sequence[str]) -> None:
            if (row := self.current) and row.id in ids:
                self._range = _Range(ids, ids.index(row.id), self.selected)
                self._moved()

        if self._range:
            self.select(self.selected)
        else:
            self._with_all_ids(start)

    def action_step(self, lines: int) -> None:
        self.cursor += lines
        self._moved()

    def scroll_lines(self, lines: int) -> None:
        super().scroll_lines(lines)
        self.cursor = max(self.top, min(self.cursor, self.top + self.size.height - 1))
        self._moved()

    def on_resize(self) -> None:
        self._keep_cursor_in_view()
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.x < self.line_width and self.top + offset.y < self.total:
            self.action_step(self.top + offset.y - self.cursor)
            self.post_message(self.Clicked(twice=event.chain > 1))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return max(self.total, 1)

    def line_at(self, index: int) -> Content:
        if self._window is None:
            return BLANK
        if not self.total:
            lines = lay_out(self.when_empty(), self.line_width - 1)
            return Content(" ") + lines[index] if index < len(lines) else BLANK
        if (row := self._window.at(index)) is None:
            return Content.assemble((" …", "$muted")) if index < self.total else BLANK
        mark = ("▌", "$accent") if row.id in self.selected else " "
        drawn = Content.assemble(mark, self._draw(row, self.line_width - 1))
        drawn = drawn.truncate(self.line_width, ellipsis=True, pad=True)
        if index == self.cursor:
            active = self.has_focus or not self.can_focus
            return drawn.stylize_before("bold on $cursor" if active else "on $surface")
        return drawn.stylize_before("$accent") if row.id in self.selected else drawn

    def _with_all_ids(self, use: Callable[[Sequence[str]], None]) -> None:
        def arrived(ids: Sequence[str]) -> None:
            if source is self._source:
                use(ids)

        if source := self._source:
            self._calls.read((self, "all"), source.ids, arrived, hold_keys=True)

    def _extend_range(self) -> None:
        if (span := self._range) and (row := self.current) and row.id in span.ids:
            first, last = sorted((span.anchor, span.ids.index(row.id)))
            self.selected = span.selected_before | dict.fromkeys(span.ids[first : last + 1])

    def _sought(self) -> list[str]:
        """Return the ids for the cursor to land on: the row asked for, its own, then those after it."""
        wanted = [self._go_to] if self._go_to else []
        if self._from_start or not self._window:
            return wanted
        near = map(self._window.at, range(self.cursor, self.cursor + _NEIGHBOURS_SOUGHT))
        return wanted + [row.id for row in near if row] if self.current else wanted

    def _take(self, window: Window[R]) -> None:
        rows = [row for row in window.rows if row.id not in self._leaving]
        window = Window(window.total - len(window.rows) + len(rows), window.offset, rows)
        found = window.find(self._sought())
        if self._from_start:
            self.cursor, self.top, self.arrived_above = found or 0, 0, 0
        elif found is not None:
            sent_there = self._go_to is not None and window.find([self._go_to]) is not None
            if not sent_there and not (self._stay_at_top and self.top == 0):
                self.top += found - self.cursor
                self.arrived_above += max(0, min(found - self.cursor, window.total - self.total))
            self.cursor = found
        if window.total != self.total and self.styles.is_auto_height:
            self.refresh(layout=True)
        self._window, self.total, self._go_to, self._from_start = window, window.total, None, False
        if window.total == len(rows):
            self.selected = {row.id: None for row in rows if row.id in self.selected}
        self._moved()

    def _moved(self) -> None:
        self._keep_cursor_in_view()
        self._extend_range()
        if window := self._window:
            ahead = (max(0, self.cursor - REACH // 2), min(self.total - 1, self.cursor + REACH // 2))
            if self.total and not all(map(window.at, ahead)):
                self.reload()
        self._changed()

    def _keep_cursor_in_view(self) -> None:
        self.cursor = max(0, min(self.cursor, self.total - 1))
        if height := self.size.height:
            self.top = max(0, self.cursor - height + 1, min(self.top, self.cursor, self.total - height))
        self.arrived_above = min(self.arrived_above, self.top)

    def _changed(self) -> None:
        self.refresh()
        self.post_message(self.Changed(self))


MAX_TYPED_LENGTH = 100_000


class SearchBox(Input):
    """One line above a list. It shows only while it has the focus or holds text."""

    BINDINGS = keys.bindings(Binding("down", "submit", show=False))

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholder=placeholder, compact=True, max_length=MAX_TYPED_LENGTH)

    def on_input_changed(self, event: Input.Changed) -> None:
        self.set_class(bool(event.value), "in-use")
