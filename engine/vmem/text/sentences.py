"""Sentences of documents, whose lines are often wrapped by hand."""

import re
from collections.abc import Iterator
from itertools import pairwise

from vmem.text.terms import CJK, count_tokens

_MARKER = r"(?:[-*+>|]|#{1,6}|\d{1,3}[.)]|\.\.)[ \t]"
_STARTS_A_BLOCK = re.compile(rf"\s*(?:$|{_MARKER}|\||```|~~~|>>>|\d{{1,3}}、)")
_ENDS_A_BLOCK = re.compile(r"\s*(?:$|#{1,6} |\||```|~~~|\.\. |>>>)")
_LEADING_MARKERS = re.compile(rf"\s*(?:{_MARKER}\s*)*")
_END = re.compile(
    r"(?<=[.!?])(?<!\b[eE]\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\d\.)\s|(?<=\d\.)\s(?=\s*[^a-z\s])|(?<=[。！？；])|\n"
)
_SPACE_IN_CJK = f"(?<=[{CJK}，、]) (?=[{CJK}])"  # Slow to compile, so that waits for text that needs it.
_WRAPPED_LINE_TOKENS = 12


def unwrapped(text: str) -> str:
    """Replace each line end inside a paragraph with a space, so that every character keeps its place."""
    lines = text.split("\n")
    ends = (" " if _runs_on(line, after) else "\n" for line, after in pairwise(lines))
    return "".join(line + end for line, end in zip(lines, ends, strict=False)) + lines[-1]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each sentence starts and ends, without its bullet or the space around it."""
    flowing, start = unwrapped(text), 0
    for end in (*(match.start() for match in _END.finditer(flowing)), len(text)):
        piece = flowing[start:end].rstrip()
        lead = _LEADING_MARKERS.match(piece)
        if lead and any(character.isalpha() for character in piece[lead.end() :]):
            yield start + lead.end(), start + len(piece)
        start = end


def sentences(text: str) -> list[str]:
    """Return each sentence, on one line."""
    return [on_one_line(text[start:end]) for start, end in sentence_spans(text)]


def on_one_line(sentence: str) -> str:
    line = " ".join(sentence.split())
    return line if line.isascii() else re.sub(_SPACE_IN_CJK, "", line)


def _runs_on(line: str, following: str) -> bool:
    if _ENDS_A_BLOCK.match(line) or _STARTS_A_BLOCK.match(following):
        return False
    # A short line was ended on purpose, unless the next one plainly carries it on.
    return count_tokens(line) >= _WRAPPED_LINE_TOKENS or following.lstrip()[0].islower()
