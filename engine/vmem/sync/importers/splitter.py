"""Cuts a Markdown text into pieces that each make sense alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt

_PIECE_LENGTH = 2000
"""Prose is cut at the first paragraph past this many characters."""
_BULLET = re.compile(r"\s*[-*+][ \t]{0,4}")
_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    heading: str | None
    """The nearest one above it."""
    topics: tuple[str, ...]
    """The headings above it, less the one that titles the whole text."""


@dataclass(frozen=True, slots=True)
class _Block:
    role: Literal["heading", "break", "paragraph", "bullets", "other"]
    text: str
    level: int = 0
    items: tuple[str, ...] = ()


def pieces(text: str) -> Iterator[Piece]:
    """Each bullet is a piece. Prose stays with its code, tables, steps, and any list that it introduces."""
    blocks = list(_blocks(text))
    levels = [block.level for block in blocks if block.role == "heading"]
    has_title = levels[:1] == [1] and levels.count(1) == 1
    headings: list[_Block] = []
    for run in _runs(blocks):
        if run[0].role == "heading":
            headings = [*(above for above in headings if above.level < run[0].level), run[0]]
            continue
        names = tuple(heading.text for heading in headings)
        for piece in run[0].items or ["\n\n".join(block.text for block in run)]:
            if piece:
                yield Piece(piece, names[-1] if names else None, names[1:] if has_title else names)


def _runs(blocks: list[_Block]) -> Iterator[list[_Block]]:
    run: list[_Block] = []
    length = 0
    for block in blocks:
        introduced = bool(run) and run[-1].text.rstrip("*_ ").endswith((":", "："))
        alone = block.role in ("heading", "break") or (block.role == "bullets" and not introduced)
        if run and (alone or (block.role == "paragraph" and length > _PIECE_LENGTH and not introduced)):
            yield run
            run, length = [], 0
        if alone:
            yield [block]
        else:
            run.append(block)
            length += len(block.text)
    if run:
        yield run


def _blocks(text: str) -> Iterator[_Block]:
    lines = text.split("\n")
    tokens = _PARSER.parse(text)
    items: list[str] = []
    bullets = ""
    for place, token in enumerate(tokens):
        if token.type == "bullet_list_close" and token.level == 0:
            yield _Block("bullets", bullets, items=tuple(items))
        if token.map is None or token.level > 1:
            continue
        own = lines[token.map[0] : token.map[1]]
        written = "\n".join(own).rstrip()
        if token.level == 1:
            if token.type == "list_item_open" and token.markup in "-*+":
                items.append(_without_bullet(own))
        elif token.type == "bullet_list_open":
            items, bullets = [], written
        elif token.type == "heading_open":
            yield _Block("heading", tokens[place + 1].content, int(token.tag[1]))
        elif token.type == "hr":
            yield _Block("break", "")
        elif not _is_comment(written):
            yield _Block("paragraph" if token.type == "paragraph_open" else "other", written)


def _is_comment(written: str) -> bool:
    return written.lstrip().startswith("<!--") and written.find("-->") == len(written) - 3


def _without_bullet(lines: list[str]) -> str:
    first = _BULLET.sub("", lines[0], count=1)
    indent = " " * (len(lines[0]) - len(first))
    return "\n".join([first, *(line.removeprefix(indent) for line in lines[1:])]).strip()
