"""Finding the headings of a text, and what stands under each."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec import Struct

from vmem.errors import InvalidInputError
from vmem.knowledge.html import Page
from vmem.text.front_matter import split_front_matter

_RULE = re.compile(r"([=\-~^\"'`*+#:._])\1{2,}\s*")
_LONGEST_HEADING = 120


class Heading(Struct, frozen=True):
    level: int
    title: str
    start: int
    end: int
    """The lines that it takes, counted from 0."""


@dataclass(slots=True)
class Part:
    heading: str
    lines: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    """Each line's number in the source, or its page."""


def parts_of(
    lines: list[str], headings: Iterable[Heading], numbers: list[int] | None = None
) -> Iterator[Part]:
    numbers = numbers or list(range(1, len(lines) + 1))
    path: list[Heading] = []
    start = 0
    for heading in (*headings, Heading(0, "", len(lines), len(lines))):
        title = " › ".join(above.title[:_LONGEST_HEADING] for above in path if above.title)
        yield Part(title, lines[start : heading.start], numbers[start : heading.start])
        path = [*(above for above in path if above.level < heading.level), heading]
        start = heading.end


def markdown_parts(text: str) -> Iterator[Part]:
    from markdown_it import MarkdownIt

    # Front matter ends in a line of dashes, which would make a heading of it.
    body = text
    with suppress(InvalidInputError):
        front = split_front_matter(text, "")
        body = "\n" * front.lines + front.body
    tokens = MarkdownIt().disable("inline").parse(body)
    headings = (
        Heading(int(token.tag[1]), " ".join(tokens[place + 1].content.split()), token.map[0], token.map[1])
        for place, token in enumerate(tokens)
        if token.type == "heading_open" and token.map and token.level == 0
    )
    return parts_of(text.split("\n"), headings)


def rst_parts(text: str) -> Iterator[Part]:
    lines = text.split("\n")
    styles: dict[tuple[str, bool], int] = {}
    headings = []
    for place in range(1, len(lines)):
        title, above = lines[place - 1], lines[place - 2] if place > 1 else ""
        if (rule := _RULE.fullmatch(lines[place])) and title.strip() and not _RULE.fullmatch(title):
            overlined = above.rstrip() == lines[place].rstrip()
            if overlined or not (above.strip() or title[0].isspace()):
                level = styles.setdefault((rule[1], overlined), len(styles) + 1)
                headings.append(Heading(level, title.strip(), place - 1 - overlined, place + 1))
    return parts_of(lines, headings)


def plain_parts(text: str) -> Iterator[Part]:
    return parts_of(text.split("\n"), ())


def html_parts(text: str, hide: Callable[[list[str]], list[str]]) -> Iterator[Part]:
    """`hide` is given the page's lines before they are split, since markup can disguise what must go."""
    page = Page(text)
    lines = hide(page.lines)
    headings = (
        Heading(level, lines[start].rstrip("¶#").strip(), start, end) for level, start, end in page.headings
    )
    return parts_of(lines, headings, page.numbers)
