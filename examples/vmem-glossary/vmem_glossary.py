"""A chunker for glossaries, in which each line stands alone."""

import re


class GlossaryChunker:
    def __init__(self, shortest: int = 1) -> None:
        self._line = re.compile(f".{{{shortest},}}")

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [line.span() for line in self._line.finditer(text)]
