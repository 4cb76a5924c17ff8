from collections.abc import Sequence

from semantic_text_splitter import TextSplitter


class SemanticChunker:
    """Cuts at the largest boundary that fits: a paragraph, a line, a sentence, a word."""

    def __init__(self, size: int = 800, overlap: int = 100) -> None:
        if not (isinstance(size, int) and isinstance(overlap, int) and 50 <= size <= 20_000):
            raise ValueError("size must be a whole number of characters, from 50 to 20,000")
        if not 0 <= overlap <= size // 2:
            raise ValueError("overlap must be from 0 to half the size")
        self._splitter = TextSplitter(size, overlap)

    def spans(self, text: str) -> Sequence[tuple[int, int]]:
        return [(start, start + len(chunk)) for start, chunk in self._splitter.chunk_indices(text)]
