"""Panes that scroll: their base, and the reader of paragraphs and labelled facts."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct
from rich.cells import cell_len
from textual import events
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip
from textual.visual import Visual
from textual.widget import Widget

from vmem_tui import keys
from vmem_tui.widgets.text import wrap

_WHEEL_LINES = 3


class Lines(Widget, can_focus=True, inherit_bindings=False):
    BINDINGS = keys.bindings(keys.MOVING)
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


BLANK = Content("")


class Labelled(Struct, frozen=True):
    """A label, and a value that wraps beside it. The labels of one pane line up."""

    label: str
    value: Content
    label_style: str = "$muted"


Drawing = Callable[[int], Sequence[Content]]
"""Given the width, returns lines that fit it."""
Block = Content | Labelled | Drawing


class Reader(Lines):
    def __init__(self, blocks: Sequence[Block] = (), *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self._blocks = blocks
        self._subject: Hashable = None
        self._lines: list[Content] = []
        self._laid_out_for: Size | None = None

    def show(self, blocks: Sequence[Block], subject: Hashable = None) -> None:
        """Show the blocks, keeping the scroll position for as long as the subject is the same."""
        if subject != self._subject:
            self.top = 0
        self._blocks, self._subject = blocks, subject
        self._laid_out_for = None
        self.refresh()

    def scroll_lines(self, lines: int) -> None:
        self._lay_out()
        super().scroll_lines(lines)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(lay_out(self._blocks, max(width - 1, 1)))

    def line_at(self, index: int) -> Content:
        return self._lines[index] if index < len(self._lines) else BLANK

    def render_line(self, y: int) -> Strip:
        self._lay_out()
        return super().render_line(y)

    def _lay_out(self) -> None:
        """Wrap the blocks. It waits until they are drawn, so that a held-down key wraps only what is seen."""
        if self.size.width and self._laid_out_for != self.size:
            self._laid_out_for = self.size
            self._lines = lay_out(self._blocks, self.line_width)
            self.total = len(self._lines)
            self.top = max(0, min(self.top, self.total - self.size.height))


def quoted(text: Content, colour: str = "$frame") -> Drawing:
    """Draw a rule beside every line, so that stored text cannot pass for the interface's own."""
    return lambda width: [Content.assemble(("▎ ", colour), line) for line in wrap(text, width - 2)]


def lay_out(blocks: Sequence[Block], width: int) -> list[Content]:
    indent = 2 + max((cell_len(block.label) for block in blocks if isinstance(block, Labelled)), default=0)
    return [line for block in blocks for line in _lines(block, width, indent)]


def _lines(block: Block, width: int, indent: int) -> Iterator[Content]:
    if isinstance(block, Content):
        yield from wrap(block, width)
    elif isinstance(block, Labelled):
        label = Content.assemble((block.label, block.label_style)).truncate(indent, pad=True)
        for place, line in enumerate(wrap(block.value, width - indent)):
            yield Content.assemble(" " * indent if place else label, line)
    else:
        yield from block(width)
