"""Reads Markdown as blocks and sections, by their lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

BlockKind = Literal["heading", "paragraph", "bullets", "fence", "html", "break", "other"]
_KINDS: dict[str, BlockKind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "bullet_list_open": "bullets",
    "fence": "fence",
    "html_block": "html",
    "hr": "break",
}
_ENTRY_HEADING = re.compile(r" {0,3}##(?:[ \t]|\Z)")


class MarkdownBlock(Struct, frozen=True):
    kind: BlockKind
    start: int
    end: int
    """Its first line and the line after its last, counted from 0."""
    content: str = ""
    """A heading's words, or a fence's code."""
    level: int = 0
    items: tuple[tuple[int, int], ...] = ()
    """The lines of each bullet."""


class MarkdownSection(Struct, frozen=True):
    """What stands between one heading and the next."""

    headings: tuple[MarkdownBlock, ...]
    """Its own and those above it, the outermost first."""
    start: int
    end: int
    blocks: tuple[MarkdownBlock, ...]


class MarkedSection(Struct, frozen=True):
    """A `##` section of a file that vmem writes, with the comment that says which note it is."""

    start: int
    end: int
    heading: str
    marker: str
    body: Sequence[str]


def blocks(lines: Sequence[str]) -> Iterator[MarkdownBlock]:
    """Yield the outermost blocks."""
    tokens = _tokens(lines)
    starts = [place for place, token in enumerate(tokens) if token.level == 0 and token.map]
    for place, following in pairwise([*starts, len(tokens)]):
        token, inner = tokens[place], tokens[place + 1 : following]
        kind, (start, end) = _KINDS.get(token.type, "other"), token.map or (0, 0)
        if kind == "heading":
            yield MarkdownBlock(kind, start, end, inner[0].content, int(token.tag[1]))
        elif kind == "bullets":
            items = tuple((item.map[0], item.map[1]) for item in inner if item.level == 1 and item.map)
            yield MarkdownBlock(kind, start, end, items=items)
        else:
            yield MarkdownBlock(kind, start, end, token.content.removesuffix("\n"))


def sections(found: Iterable[MarkdownBlock], length: int) -> Iterator[MarkdownSection]:
    """Group the blocks of a text of `length` lines under their headings. The first section has none."""
    headings: tuple[MarkdownBlock, ...] = ()
    start, own = 0, list[MarkdownBlock]()
    for block in found:
        if block.kind != "heading":
            own.append(block)
            continue
        yield MarkdownSection(headings, start, block.start, tuple(own))
        headings = (*(above for above in headings if above.level < block.level), block)
        start, own = block.end, []
    yield MarkdownSection(headings, start, length, tuple(own))


def marked_sections(
    lines: Sequence[str], marker: re.Pattern[str], divider: re.Pattern[str] | None = None
) -> Iterator[MarkedSection]:
    """Cut at each `##` heading, `marker` and `divider`. The first section is what comes before them all.

    Markers count even inside a fence, so that one left open cannot swallow the notes below it.
    """
    cuts, above = [(0, 0, "", "")], 0
    for place, line in enumerate(lines):
        if marker.match(line):
            heading = lines[above] if _ENTRY_HEADING.match(lines[above]) else ""
            cuts.append((above if heading else place, place + 1, heading, line))
        elif divider and divider.match(line):
            cuts.append((place, place + 1, "", line))
        above = place if line.strip() else above
    for (start, first, heading, mark), (end, *_) in pairwise([*cuts, (len(lines), 0, "", "")]):
        body, offset = lines[first:end], first
        # Few sections have another after them that a person added, and parsing is slow.
        for block in blocks(body) if any(map(_ENTRY_HEADING.match, body)) else ():
            if block.kind == "heading" and _ENTRY_HEADING.match(body[block.start]):
                cut = offset + block.start
                yield MarkedSection(start, cut, heading.strip()[2:].strip(), mark, lines[first:cut])
                start, first, heading, mark = cut, cut + 1, lines[cut], ""
        yield MarkedSection(start, end, heading.strip()[2:].strip(), mark, lines[first:end])


def code_lines(lines: Sequence[str]) -> set[int]:
    """Return the places of the lines of fenced code at any depth, with the fences themselves."""
    tokens = _tokens(lines) if any("```" in line or "~~~" in line for line in lines) else ()
    return {place for token in tokens if token.type == "fence" and token.map for place in range(*token.map)}


def rendered(text: str) -> str:
    """Return what a text shows, which a formatter's bullets, escapes, padding and wrapping do not change."""
    html: str = _parser(inline=True).render(text)
    parts = re.split(r"(?s)(<code.*?</code>)", html)
    parts[::2] = (re.sub(r"\s+|</?p>", "", prose) for prose in parts[::2])
    return "".join(parts)


def _tokens(lines: Sequence[str]) -> "list[Token]":
    # The parser would count a carriage return as a line's end.
    return _parser(inline=False).parse("\n".join(lines).replace("\r", " "))


@cache
def _parser(*, inline: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["reference", *([] if inline else ["inline"])])
