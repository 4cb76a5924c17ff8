"""A file as sections of chunks. Whatever cannot be read is an InvalidInputError that names it."""

import io
import logging
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import Literal

from vmem.errors import InvalidInputError
from vmem.files import MEGABYTE, checked_size, failures_named, read_prose
from vmem.knowledge.outlines import Part, html_parts, markdown_parts, plain_parts, rst_parts
from vmem.model.document import Section
from vmem.model.ids import digest
from vmem.ports.knowledge import Chunker
from vmem.text.cleaning import storable
from vmem.text.secrets import redact

MAX_TEXT_BYTES = 20 * MEGABYTE
MAX_PDF_BYTES = 100 * MEGABYTE
_OUTLINES: dict[str, Callable[[str], Iterable[Part]]] = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".mdc"), markdown_parts),
    **dict.fromkeys((".rst", ".rest", ".rst.txt"), rst_parts),
    **dict.fromkeys((".html", ".htm", ".xhtml"), html_parts),
    **dict.fromkeys((".txt", ".text", ".adoc", ""), plain_parts),
}


def is_document(path: Path) -> bool:
    return path.suffix.lower() in (*_OUTLINES, ".pdf")


class SourceFile:
    """Reading it is cheap, so that an unchanged file is known before it is parsed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._is_pdf = path.suffix.lower() == ".pdf"
        if not checked_size(path, MAX_PDF_BYTES if self._is_pdf else MAX_TEXT_BYTES):
            raise InvalidInputError(f"{path} is empty.")
        with failures_named(path, "read"):
            self._data = path.read_bytes() if self._is_pdf else b""
        self._text = "" if self._is_pdf else read_prose(path, MAX_TEXT_BYTES).lstrip("\ufeff").rstrip()
        if "\0" in self._text:
            raise InvalidInputError(f"{path} is binary, not text.")
        self.digest = digest(self._text, self._data.decode("latin-1"))

    def sections(self, chunker: Chunker) -> list[Section]:
        suffix = ".rst.txt" if self._path.name.lower().endswith(".rst.txt") else self._path.suffix.lower()
        outline, text = _OUTLINES.get(suffix, plain_parts), redact(self._text)
        parts = list(self._pages() if self._is_pdf else outline(text))
        if outline is not html_parts and not any(line.strip() for part in parts for line in part.lines):
            parts = list(plain_parts(text))  # It has headings and nothing else.
        sections = [_chunked(part, chunker, "page" if self._is_pdf else "line") for part in parts]
        if not (sections := [section for section in sections if section.spans]):
            raise InvalidInputError(f"{self._path} has no text{' layer' if self._is_pdf else ''}.")
        return sections

    def _pages(self) -> Iterator[Part]:
        from pypdf import PdfReader

        logging.getLogger("pypdf").setLevel(logging.CRITICAL)
        try:
            reader = PdfReader(io.BytesIO(self._data))
            # Many are locked against editing only, with an empty password.
            locked = reader.is_encrypted and not reader.decrypt("")
            pages = [] if locked else [page.extract_text() for page in reader.pages]
        except Exception as error:  # noqa: BLE001 - pypdf raises all kinds for a damaged file
            raise InvalidInputError(f"{self._path} is not a PDF that can be read ({error}).") from None
        if locked:
            raise InvalidInputError(f"{self._path} is encrypted.")
        for number, page in enumerate(pages, 1):
            lines = page.split("\n")
            yield Part("", lines, [number] * len(lines))


def _chunked(part: Part, chunker: Chunker, unit: Literal["line", "page"]) -> Section:
    # Markup can hide a secret from the first pass, by splitting it from its name.
    text = redact(storable("\n".join(part.lines)))
    spans = tuple((start, end) for start, end in chunker.spans(text) if text[start:end].strip())
    line_ends = list(accumulate(len(line) + 1 for line in text.split("\n")))

    def number(offset: int) -> int:
        return part.numbers[min(bisect_right(line_ends, offset), len(part.numbers) - 1)]

    lines = tuple((number(start), number(end - 1)) for start, end in spans)
    return Section(redact(storable(part.heading)), text, unit, spans, lines)
