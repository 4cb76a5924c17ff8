"""Reads a Markdown file as its front matter and its body, with private spans and secrets taken out."""

from pathlib import Path

from msgspec import Struct

from vmem.files import MEGABYTE, read_prose
from vmem.sync.importers.rows import comma_list
from vmem.text.front_matter import FrontMatter, split_front_matter
from vmem.text.secrets import redact, unclosed_notice

MAX_MARKDOWN_BYTES = 16 * MEGABYTE


class Document(Struct, frozen=True):
    front: FrontMatter
    notices: tuple[str, ...]
    """What to tell the person if part of it is left out."""

    @property
    def body(self) -> str:
        return self.front.body

    def value(self, name: str) -> str | None:
        nested = self.front.fields.get("metadata")
        found = self.front.value(name) or (nested.get(name) if isinstance(nested, dict) else None)
        return found if isinstance(found, str) else None

    @property
    def tags(self) -> tuple[str, ...]:
        return comma_list(self.value("tags")) or self.front.items("tags")


def read_document(path: Path) -> Document:
    return document_from(read_prose(path, MAX_MARKDOWN_BYTES), str(path))


def document_from(text: str, name: str) -> Document:
    """Redact the whole text first, since a span or a secret may reach across the notes that it gives."""
    notice = unclosed_notice(text, name)
    return Document(split_front_matter(redact(text, keep_lines=True), name), (notice,) if notice else ())
