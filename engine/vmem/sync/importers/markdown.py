"""Any Markdown file or folder, such as AGENTS.md, split at its headings and bullets."""

from pathlib import Path

from vmem.files import markdown_files
from vmem.model.bundle import Note
from vmem.sync.importers.documents import read_document
from vmem.sync.importers.rows import Found, from_files, from_iso, source
from vmem.sync.importers.splitter import pieces

TOOL = "Markdown"
_NAMES_THAT_SAY_NOTHING = ("agents", "claude", "gemini", "index", "memory", "readme")


def read(path: Path) -> Found:
    if not path.is_dir():
        return _notes(path, ())
    return from_files(markdown_files(path), lambda file: _notes(file, _place(file.relative_to(path))))


def topic_of(*names: str) -> str:
    return "/".join(name.replace("/", "-") for name in names if name)


def _place(file: Path) -> tuple[str, ...]:
    folders = file.parent.parts
    return folders if file.stem.lower() in _NAMES_THAT_SAY_NOTHING else (*folders, file.stem)


def _notes(path: Path, place: tuple[str, ...]) -> Found:
    document = read_document(path)
    created_at = from_iso(document.value("created") or document.value("date"), zone=None)
    for piece in pieces(document.body):
        yield Note(
            piece.text,
            source(TOOL, path.name, *piece.topics, piece.text),
            title=piece.heading or document.value("title"),
            topic=topic_of(*place, *piece.topics),
            tags=document.tags,
            created_at=created_at,
        )
