"""Splits Markdown, reStructuredText, HTML and plain text at their headings."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html import unescape

from vmem.errors import InvalidInputError
from vmem.text.front_matter import split_front_matter
from vmem.text.markdown import MarkdownBlock, blocks, sections

_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|title)(?![\w-]).*?(?:</\1\s*>|\Z)|<[!?][^<>]*+>"
    r"""|<(?P<closing>/?)(?P<tag>[a-z][^\s/<>]*+)(?:=\s*+(?:"[^"]*+"|'[^']*+')|[^<>=]++|=){0,500}+>""",
    re.DOTALL | re.IGNORECASE,
)
_BLOCKS = frozenset(
    "p div li tr br pre section article dt dd blockquote table ul ol hr figcaption header main".split()  # noqa: SIM905
)
_UNSEEN = frozenset(("template", "noscript", "nav", "svg"))
_LEVELS = {f"h{level}": level for level in range(1, 7)}


class HtmlPage:
    """The text that a browser would show, a block a line, with each line's number in the source.

    The standard library's parser takes quadratic time over unclosed tags, and lexbor keeps no line numbers.
    """

    def __init__(self, source: str) -> None:
        self.lines: list[str] = []
        self.numbers: list[int] = []
        self.headings: list[tuple[int, int, int]] = []
        """Each one's level, its first line and the line after its last, counted from 0."""
        self._pieces: list[str] = []
        self._first_number = 1
        self._unseen: list[str] = []
        self._preformatted = False
        position, number = 0, 1
        for markup in _MARKUP.finditer(source):
            self._add(source[position : markup.start()], number)
            number += source.count("\n", position, position := markup.end())
            if markup["closing"]:
                self._close(markup["tag"].lower(), number)
            elif markup["tag"] and not (markup["tag"].lower() in _UNSEEN and markup[0].endswith("/>")):
                self._open(markup["tag"].lower(), number)
        self._add(source[position:], number)
        self._end_line()

    def _open(self, tag: str, number: int) -> None:
        if tag in _UNSEEN:
            self._unseen.append(tag)
        elif tag in _BLOCKS or tag in _LEVELS:
            if tag == "br" and self._preformatted:
                self._add("\n", number)
            else:
                self._end_line()
            self._preformatted |= tag == "pre"
        elif tag in ("td", "th") and self._pieces:
            self._pieces.append(" | ")
        elif tag == "code" and not self._preformatted:
            self._add("`", number)

    def _close(self, tag: str, number: int) -> None:
        if self._unseen[-1:] == [tag]:
            self._unseen.pop()
        elif tag in _BLOCKS or tag in _LEVELS:
            place = len(self.lines)
            self._end_line()
            self._preformatted &= tag != "pre"
            if tag in _LEVELS and len(self.lines) > place:
                self.headings.append((_LEVELS[tag], place, len(self.lines)))
        elif tag == "code" and not self._preformatted:
            self._add("`", number)

    def _add(self, text: str, number: int) -> None:
        if not self._unseen and (self._pieces or text.strip()):
            self._first_number = self._first_number if self._pieces else number
            self._pieces.append(unescape(text))

    def _end_line(self) -> None:
        text, self._pieces = "".join(self._pieces), []
        if not text.strip():
            return
        lines = text.rstrip().split("\n") if self._preformatted else [" ".join(text.split())]
        numbers = [*range(self._first_number, self._first_number + len(lines))]
        if self._preformatted:
            lines, numbers = ["```", *lines, "```"], [numbers[0], *numbers, numbers[-1]]
        self.lines += [*lines, ""]
        self.numbers += [*numbers, numbers[-1]]


_RULE = re.compile(r"([=\-~^\"'`*+#:._])\1{2,}\s*")
_LONGEST_HEADING = 120


@dataclass(slots=True)
class TextPart:
    heading: str
    lines: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    """Each line's number in the source, or its page."""


def parts_of(
    lines: list[str], found: Iterable[MarkdownBlock], numbers: list[int] | None = None
) -> Iterator[TextPart]:
    numbers = numbers or list(range(1, len(lines) + 1))
    for section in sections(found, len(lines)):
        titles = (" ".join(heading.content.split())[:_LONGEST_HEADING] for heading in section.headings)
        span = slice(section.start, section.end)
        yield TextPart(" › ".join(filter(None, titles)), lines[span], numbers[span])


def markdown_parts(text: str) -> Iterator[TextPart]:
    # Front matter ends in a line of dashes, which would make a heading of it.
    body = text
    with suppress(InvalidInputError):
        front = split_front_matter(text, "")
        body = "\n" * front.lines + front.body
    return parts_of(text.split("\n"), blocks(body.split("\n")))


def rst_parts(text: str) -> Iterator[TextPart]:
    lines = text.split("\n")
    styles: dict[tuple[str, bool], int] = {}
    headings = []
    for place in range(1, len(lines)):
        title, above = lines[place - 1], lines[place - 2] if place > 1 else ""
        if (rule := _RULE.fullmatch(lines[place])) and title.strip() and not _RULE.fullmatch(title):
            overlined = above.rstrip() == lines[place].rstrip()
            if overlined or not (above.strip() or title[0].isspace()):
                level = styles.setdefault((rule[1], overlined), len(styles) + 1)
                headings.append(MarkdownBlock("heading", place - 1 - overlined, place + 1, title, level))
    return parts_of(lines, headings)


def plain_parts(text: str) -> Iterator[TextPart]:
    return parts_of(text.split("\n"), ())


def html_parts(text: str, hide: Callable[[list[str]], list[str]]) -> Iterator[TextPart]:
    """`hide` is given the page's lines before they are split, since markup can disguise what must go."""
    page = HtmlPage(text)
    lines = hide(page.lines)
    headings = (
        MarkdownBlock("heading", start, end, lines[start].rstrip("¶#"), level)
        for level, start, end in page.headings
    )
    return parts_of(lines, headings, page.numbers)
