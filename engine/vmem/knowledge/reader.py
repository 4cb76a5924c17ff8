"""Reads a file as sections of passages. What cannot be read is an InvalidInputError that names it."""

import io
import logging
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate, islice
from pathlib import Path
from typing import Literal

from vmem.errors import InvalidInputError, Message
from vmem.files import MEGABYTE, checked_size, failures_named, read_prose
from vmem.knowledge.outlines import TextPart, html_parts, markdown_parts, plain_parts, rst_parts
from vmem.model.document import Section
from vmem.model.ids import digest
from vmem.ports.knowledge import Chunker
from vmem.text.cleaning import storable
from vmem.text.purged import PurgedTexts, sentence_digests
from vmem.text.secrets import redact, unclosed_notice

MAX_TEXT_BYTES = 20 * MEGABYTE
MAX_PDF_BYTES = 100 * MEGABYTE
_HTML = (".html", ".htm", ".xhtml")
_OUTLINES: dict[str, Callable[[str], Iterable[TextPart]]] = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".mdc"), markdown_parts),
    **dict.fromkeys((".rst", ".rest", ".rst.txt"), rst_parts),
    **dict.fromkeys((".txt", ".text", ".adoc", ""), plain_parts),
}
_INLINE_FILE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{200,}")
_NOTHING_PURGED = PurgedTexts()


def is_document(path: Path) -> bool:
    return path.suffix.lower() in (*_OUTLINES, *_HTML, ".pdf")


class SourceFile:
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
            return html_parts(text, self._hidden)
        parts = list(_OUTLINES.get(suffix, plain_parts)(text))
        has_only_headings = not any(line.strip() for part in parts for line in part.lines)
        return plain_parts(text) if has_only_headings else parts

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
