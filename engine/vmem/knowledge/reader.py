"""Reads Markdown, reStructuredText, HTML, PDF and plain text as sections of passages.

What cannot be read is an InvalidInputError that names it.
"""

import io
import logging
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from html import unescape
from itertools import accumulate, islice
from pathlib import Path
from typing import Literal

from msgspec import Struct

from vmem.errors import InvalidInputError, Message
from vmem.files import MEGABYTE, checked_size, failures_named, read_prose
from vmem.model.document import Section
from vmem.model.ids import digest
from vmem.ports.knowledge import Chunker
from vmem.text.cleaning import storable
from vmem.text.front_matter import split_front_matter
from vmem.text.markdown import MarkdownBlock, blocks, sections
from vmem.text.purged import PurgedTexts, sentence_digests
from vmem.text.secrets import redact, unclosed_notice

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


class TextPart(Struct, frozen=True):
    heading: str
    lines: list[str]
    numbers: list[int]
    """Each line's number in the source, or its page."""


def _parts_of(
    lines: list[str], found: Iterable[MarkdownBlock], numbers: list[int] | None = None
) -> Iterator[TextPart]:
    numbers = numbers or list(range(1, len(lines) + 1))
    for section in sections(found, len(lines)):
        titles = (" ".join(heading.content.split())[:_LONGEST_HEADING] for heading in section.headings)
        span = slice(section.start, section.end)
        yield TextPart(" › ".join(filter(None, titles)), lines[span], numbers[span])


def _markdown_parts(text: str) -> Iterator[TextPart]:
    # Front matter ends in a line of dashes, which would make a heading of it.
    body = text
    with suppress(InvalidInputError):
        front = split_front_matter(text, "")
        body = "\n" * front.lines + front.body
    return _parts_of(text.split("\n"), blocks(body.split("\n")))


def _rst_parts(text: str) -> Iterator[TextPart]:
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
    return _parts_of(lines, headings)


def _plain_parts(text: str) -> Iterator[TextPart]:
    return _parts_of(text.split("\n"), ())


def _html_parts(text: str, hide: Callable[[list[str]], list[str]]) -> Iterator[TextPart]:
    """`hide` is given the page's lines before they are split, since markup can disguise what must go."""
    page = HtmlPage(text)
    lines = hide(page.lines)
    headings = (
        MarkdownBlock("heading", start, end, lines[start].rstrip("¶#"), level)
        for level, start, end in page.headings
    )
    return _parts_of(lines, headings, page.numbers)


MAX_TEXT_BYTES = 20 * MEGABYTE
MAX_PDF_BYTES = 100 * MEGABYTE
_HTML = (".html", ".htm", ".xhtml")
_OUTLINES: dict[str, Callable[[str], Iterable[TextPart]]] = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".mdc"), _markdown_parts),
    **dict.fromkeys((".rst", ".rest", ".rst.txt"), _rst_parts),
    **dict.fromkeys((".txt", ".text", ".adoc", ""), _plain_parts),
}
_INLINE_FILE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{200,}")
_NOTHING_PURGED = PurgedTexts()


def is_document(path: Path) -> bool:
    return path.suffix.lower() in (*_OUTLINES, *_HTML, ".pdf")


class DocumentFile:
    """A file that is read at once and parsed later, so that an unchanged one costs little."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._is_pdf = path.suffix.lower() == ".pdf"
        if not checked_size(path, MAX_PDF_BYTES if self._is_pdf else MAX_TEXT_BYTES):
            raise self._error("{path} is empty.")
        with failures_named(path, "read"):
            self._data = path.read_bytes() if self._is_pdf else b""
        self.text = "" if self._is_pdf else read_prose(path, MAX_TEXT_BYTES).rstrip()
        self.digest = digest(self.text, self._data.decode("latin-1"))
        self.notice: Message | None = None
        """Set by `sections` if an unclosed <private> tag hid the rest."""

    def sections(self, chunker: Chunker, purged: PurgedTexts = _NOTHING_PURGED) -> list[Section]:
        unit: Literal["line", "page"] = "page" if self._is_pdf else "line"
        parts = list(self._parts())
        sections = [_chunked(part, chunker, unit, purged.in_notes) for part in parts]
        # What is left of a purged file that was renamed or copied is its headings and its short lines.
        is_struck = purged.in_notes.quoted_in([part.lines for part in parts])
        if is_struck and not any(sentence_digests(section.text) for section in sections):
            raise self._error("The text of {path} was purged. To add it again, name the file itself.")
        if sections := [section for section in sections if section.spans]:
            return sections
        if self.notice:
            raise InvalidInputError(self.notice)
        raise self._error("{path} has no text layer." if self._is_pdf else "{path} has no text.")

    def _parts(self) -> Iterable[TextPart]:
        if self._is_pdf:
            pages = [page.split("\n") for page in self._pages()]
            lines = iter(self._hidden([line for page in pages for line in page]))
            return [TextPart("", list(islice(lines, len(p))), [n] * len(p)) for n, p in enumerate(pages, 1)]
        text = "\n".join(self._hidden([_INLINE_FILE.sub("…", self.text)]))
        suffix = ".rst.txt" if self._path.name.lower().endswith(".rst.txt") else self._path.suffix.lower()
        if suffix in _HTML:
            return _html_parts(text, self._hidden)
        parts = list(_OUTLINES.get(suffix, _plain_parts)(text))
        has_only_headings = not any(line.strip() for part in parts for line in part.lines)
        return _plain_parts(text) if has_only_headings else parts

    def _hidden(self, lines: list[str]) -> list[str]:
        """Return the lines, each in its place, without secrets and private spans."""
        text = storable("\n".join(lines))
        self.notice = self.notice or unclosed_notice(text, str(self._path))
        return redact(text, keep_lines=True).split("\n")

    def _pages(self) -> list[str]:
        from pypdf import PdfReader

        logging.getLogger("pypdf").setLevel(logging.CRITICAL)
        try:
            reader = PdfReader(io.BytesIO(self._data))
            # Many are locked against editing only, with an empty password.
            if not reader.is_encrypted or reader.decrypt(""):
                return [page.extract_text() for page in reader.pages]
        except Exception as error:  # noqa: BLE001 - pypdf raises all kinds for a damaged file
            raise self._error("{path} is not a PDF that can be read ({reason}).", reason=str(error)) from None
        raise self._error("{path} is encrypted.")

    def _error(self, template: str, **values: str) -> InvalidInputError:
        return InvalidInputError(template, path=str(self._path), **values)


def _chunked(part: TextPart, chunker: Chunker, unit: Literal["line", "page"], purged: PurgedTexts) -> Section:
    text = purged.strike("\n".join(part.lines), "")
    spans = tuple((start, end) for start, end in chunker.spans(text) if text[start:end].strip())
    line_ends = list(accumulate(len(line) + 1 for line in text.split("\n")))

    def number(offset: int) -> int:
        return part.numbers[min(bisect_right(line_ends, offset), len(part.numbers) - 1)]

    lines = tuple((number(start), number(end - 1)) for start, end in spans)
    return Section(purged.strike(part.heading, ""), text, unit, spans, lines)
