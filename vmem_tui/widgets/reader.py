"""A scrolling pane of paragraphs and labelled facts."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from msgspec import Struct
from rich.cells import cell_len
from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip

from vmem_tui.widgets.lines import Lines
from vmem_tui.widgets.text import wrap

BLANK = Content("")


class Fact(Struct, frozen=True):
    """A label, and a value that wraps beside it. The labels of one pane line up."""

    label: str
    value: Content
    label_style: str = "$muted"


Drawing = Callable[[int], Sequence[Content]]
"""Given the width, returns lines that fit it."""
Block = Content | Fact | Drawing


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
    indent = 2 + max((cell_len(block.label) for block in blocks if isinstance(block, Fact)), default=0)
    return [line for block in blocks for line in _lines(block, width, indent)]


def _lines(block: Block, width: int, indent: int) -> Iterator[Content]:
    if isinstance(block, Content):
        yield from wrap(block, width)
    elif isinstance(block, Fact):
        label = Content.assemble((block.label, block.label_style)).truncate(indent, pad=True)
        for place, line in enumerate(wrap(block.value, width - indent)):
            yield Content.assemble(" " * indent if place else label, line)
    else:
        yield from block(width)
