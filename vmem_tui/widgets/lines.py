"""The base of everything that scrolls. It draws only the lines in view, so its length costs nothing."""

from collections.abc import Hashable
from functools import cached_property
from typing import ClassVar

from textual import events
from textual.binding import BindingType
from textual.cache import LRUCache
from textual.content import Content
from textual.strip import Strip
from textual.visual import Visual
from textual.widget import Widget

from vmem_tui import keys

_WHEEL_LINES = 3


class Lines(Widget, can_focus=True, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = keys.MOVING.bindings
    ALLOW_SELECT = False

    total = 0
    top = 0

    @property
    def line_width(self) -> int:
        """Return the width for text, which leaves the last column to the scroll bar."""
        return max(self.size.width - 1, 1)

    def line_at(self, index: int) -> Content:
        """Return one line. It is also asked for the blank lines past the end."""
        raise NotImplementedError

    def action_step(self, lines: int) -> None:
        self.scroll_lines(lines)

    def action_page(self, pages: int) -> None:
        self.action_step(pages * max(self.size.height - 1, 1))

    def action_top(self) -> None:
        self.action_step(-self.total)

    def action_bottom(self) -> None:
        self.action_step(self.total)

    def scroll_lines(self, lines: int) -> None:
        self.top = max(0, min(self.top + lines, self.total - self.size.height))
        self.refresh()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.scroll_lines(_WHEEL_LINES)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.scroll_lines(-_WHEEL_LINES)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.x >= self.line_width:
            self.scroll_lines(round(offset.y / max(self.size.height - 1, 1) * self.total) - self.top)

    def render_line(self, y: int) -> Strip:
        text, width, thumb = self.line_at(self.top + y), self.size.width, self._on_thumb(y)
        key = (text.plain, tuple(text.spans), width, thumb, self.app.theme, self.visual_style)
        if (strip := self._strips.get(key)) is None:
            drawn = Content.assemble(
                text.truncate(self.line_width, pad=True), ("▐" if thumb else " ", "$frame")
            )
            # Twice the width, so that Textual never wraps the line by its own measure.
            [strip] = Visual.to_strips(self, drawn, 2 * width + 2, 1, self.visual_style)
            strip = self._strips[key] = strip.adjust_cell_length(width, self.rich_style)
        return strip

    @cached_property
    def _strips(self) -> LRUCache[Hashable, Strip]:
        """Cache styled lines, since a key press changes few of those in view."""
        return LRUCache(512)

    def _on_thumb(self, y: int) -> bool:
        height = self.size.height
        if self.total <= height:
            return False
        length = max(1, height * height // self.total)
        start = round((height - length) * self.top / (self.total - height))
        return start <= y < start + length
