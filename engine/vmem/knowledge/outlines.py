"""Finding the headings of a text, and what stands under each."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html.parser import HTMLParser

from vmem.errors import InvalidInputError
from vmem.text.front_matter import split_front_matter

_RULE = re.compile(r"([=\-~^\"'`*+#:._])\1{2,}\s*")
_BLOCKS = frozenset(
    "p div li tr br pre section article dt dd blockquote table ul ol hr figcaption header main".split()  # noqa: SIM905
)
_UNSEEN = frozenset(("script", "style", "template", "noscript", "nav", "title", "svg"))
_LONGEST_HEADING = 120


@dataclass(frozen=True, slots=True)
class Heading:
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


def html_parts(text: str) -> Iterator[Part]:
    page = _Page()
    page.feed(text)
    page.close()
    page.end_line()
    return parts_of(page.lines, page.headings, page.numbers)


class _Page(HTMLParser):
    """The text that a browser would show, a block a line."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        self.numbers: list[int] = []
        self.headings: list[Heading] = []
        self._pieces: list[str] = []
        self._number = 1
        self._unseen: list[str] = []
        self._preformatted = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSEEN:
            self._unseen.append(tag)
        elif tag in _BLOCKS or _heading_level(tag):
            self.end_line()
            self._preformatted |= tag == "pre"
        elif tag in ("td", "th") and self._pieces:
            self._pieces.append(" | ")

    def handle_endtag(self, tag: str) -> None:
        if self._unseen[-1:] == [tag]:
            self._unseen.pop()
        elif tag in _BLOCKS or _heading_level(tag):
            place = len(self.lines)
            self.end_line()
            self._preformatted &= tag != "pre"
            if (level := _heading_level(tag)) and len(self.lines) > place:
                self.headings.append(
                    Heading(level, self.lines[place].rstrip("¶#").strip(), place, len(self.lines))
                )

    def handle_data(self, data: str) -> None:
        if not self._unseen and (self._pieces or data.strip()):
            self._number = self._number if self._pieces else self.getpos()[0]
            self._pieces.append(data)

    def end_line(self) -> None:
        text, self._pieces = "".join(self._pieces), []
        if text.strip():
            lines = text.split("\n") if self._preformatted else [" ".join(text.split())]
            self.lines += [*lines, ""]
            self.numbers += [*range(self._number, self._number + len(lines)), self._number + len(lines) - 1]


def _heading_level(tag: str) -> int:
    return int(tag[1]) if re.fullmatch("h[1-6]", tag) else 0
