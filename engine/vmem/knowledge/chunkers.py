"""Cuts a document's section into passages."""

import re
from collections.abc import Iterator, Sequence

from semantic_text_splitter import TextSplitter

Span = tuple[int, int]

_FENCE = re.compile(r"[ \t>]*(`{3,}(?!.*`)|~{3,})")
_STRUCTURED = re.compile(r"(?m)^(?:[ \t>]*(?:```|~~~|\|)| {3}|\t)")
# How many times the size a section, and a code block or table, may be and still stay whole.
_WHOLE_SECTION, _WHOLE_CODE = 1.5, 4
# The splitter's time grows with the square of a run that has no break in it.
_WINDOW = 40_000


class SemanticChunker:
    """Keeps a short section whole, and cuts a longer one between its paragraphs, code blocks and tables.

    Only a block that is too long by itself is cut, at a line, a sentence or a word, with some overlap.
    """

    def __init__(self, size: int = 800, overlap: int = 100) -> None:
        if not (isinstance(size, int) and isinstance(overlap, int) and 50 <= size <= 20_000):
            raise ValueError("size must be a whole number of characters, from 50 to 20,000")
        if not 0 <= overlap <= size // 2:
            raise ValueError("overlap must be from 0 to half the size")
        self._size = size
        self._splitter = TextSplitter(size, overlap)

    def spans(self, text: str) -> Sequence[Span]:
        blocks = list(_blocks(text))
        if blocks and blocks[-1][1] - blocks[0][0] <= _WHOLE_SECTION * self._size:
            return [(blocks[0][0], blocks[-1][1])]
        spans: list[Span] = []
        for start, end in blocks:
            whole = _WHOLE_CODE if _STRUCTURED.search(text, start, end) else _WHOLE_SECTION
            if spans and end - spans[-1][0] <= self._size:
                spans[-1] = spans[-1][0], end
            elif end - start <= whole * self._size:
                spans.append((start, end))
            else:
                spans += self._pieces(text, start, end)
        return spans

    def _pieces(self, text: str, start: int, end: int) -> Iterator[Span]:
        while start < end:
            stop = min(start + max(_WINDOW, 4 * self._size), end)
            chunks = self._splitter.chunk_indices(text[start:stop])
            pieces = [(start + offset, start + offset + len(chunk)) for offset, chunk in chunks]
            # The window's edge is no boundary, so its last piece is cut again with what follows.
            start = pieces.pop()[0] if stop < end and len(pieces) > 1 else stop
            yield from pieces


def _blocks(text: str) -> Iterator[Span]:
    """Yield the runs of lines between blank ones. Code stays in one, with a lead-in that ends in a colon."""
    start = end = 0
    fence, after_blank, in_indented = "", False, False
    for match in re.finditer(r"(?m)^.*$", text):
        if not (line := match[0].rstrip()):
            after_blank = True
            continue
        is_indented = line.startswith(("   ", "\t"))
        goes_on = fence or not after_blank or text[end - 1] in ":：" or (is_indented and in_indented)
        if end and not goes_on:
            yield start, end
        start, end = start if end and goes_on else match.start(), match.start() + len(line)
        if mark := _FENCE.match(line):
            fence = mark[1] if not fence else "" if mark[1].startswith(fence) else fence
        after_blank, in_indented = False, is_indented
    if end:
        yield start, end
