"""Any Markdown file or folder, split at its headings and bullets."""

from collections.abc import Iterator
from pathlib import Path, PurePath

from vmem.model.bundle import Note
from vmem.sync.importers.documents import Document, read_document
from vmem.sync.importers.rows import Found, from_iso, source
from vmem.sync.importers.splitter import pieces

TOOL = "Markdown"
_NAMES_THAT_SAY_NOTHING = (
    "agents",
    "claude",
    "copilot-instructions",
    "gemini",
    "index",
    "memory",
    "qwen",
    "readme",
)


def read(path: Path, place: PurePath, cited: str) -> Found:
    """Read one file. `place` is its path in the folder that was named, and `cited` that in the project."""
    document = read_document(path)
    yield from document.notices
    yield from notes_in(document, path.name, topic_of(place), cited)


def topic_of(file: PurePath) -> str:
    stem = file.name.partition(".")[0]
    return "/".join((*file.parent.parts, *([] if stem.lower() in ("", *_NAMES_THAT_SAY_NOTHING) else [stem])))


def notes_in(document: Document, name: str, topic: str, cited: str) -> Iterator[Note]:
    created_at = from_iso(document.value("created") or document.value("date"), zone=None)
    for piece in pieces(document.body):
        yield Note(
            piece.text,
            source(TOOL, name, *piece.headings, piece.words),
            title=piece.title or document.value("title"),
            topic=topic,
            tags=document.tags,
            created_at=created_at,
            file=cited,
        )
