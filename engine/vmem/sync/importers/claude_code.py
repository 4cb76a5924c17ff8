"""Claude Code's own memory: `projects/<project>/memory/`, with MEMORY.md and a file a topic."""

import re
from pathlib import Path

from vmem.files import is_markdown, markdown_files, opening
from vmem.model.bundle import Note
from vmem.sync.importers.documents import read_document
from vmem.sync.importers.markdown import topic_of
from vmem.sync.importers.rows import Found, from_files, kind_of, source
from vmem.sync.importers.splitter import pieces

TOOL = "Claude Code"
_INDEX = "MEMORY.md"
_PLACES = ("memory", "*/memory", "projects/*/memory")
_INDEX_LINE = re.compile(r"(?m)^[ \t]*[-*+] \[[^\n]{0,500}?\]\([^():\n]{1,500}\.md\).*\n?")
_TYPED = re.compile(rb"---\s+name:.*\n\s{0,8}type: (?:user|feedback|project|reference)\s", re.DOTALL)
_FIRST_HEADING = re.compile(r"\s*# (.+)")


def holds(path: Path) -> bool:
    return bool(_folders(path))


def read(path: Path) -> Found:
    for folder in _folders(path):
        yield from _folder_notes(folder, list(markdown_files(folder)) if path.is_dir() else [path.absolute()])


def _folders(path: Path) -> list[Path]:
    path = path.absolute()
    if not path.is_dir():
        is_ours = _project(path.parent) or _TYPED.match(opening(path)) or path.name == _INDEX
        return [path.parent] if is_markdown(path) and is_ours and _is_memory(path.parent) else []
    if _is_memory(path):
        return [path]
    return [folder for place in _PLACES for folder in sorted(path.glob(place)) if _project(folder)]


def _is_memory(folder: Path) -> bool:
    """Outside its usual place, the folder is known by its index and the front matter of its files."""
    if _project(folder):
        return True
    return (folder / _INDEX).is_file() and any(_TYPED.match(opening(file)) for file in folder.glob("*.md"))


def _project(folder: Path) -> str | None:
    """The project's path with dashes for all else but letters and digits, which cannot be reversed."""
    slug = folder.parent.name
    is_slug = re.fullmatch(r"(?:[A-Za-z]-)?-[A-Za-z0-9-]*", slug)
    return slug if folder.name == "memory" and is_slug else None


def _folder_notes(folder: Path, files: list[Path]) -> Found:
    project = _project(folder)
    return from_files(
        files,
        lambda file: _index_notes(file, project) if file.name == _INDEX else _topic(file, folder, project),
    )


def _index_notes(path: Path, project: str | None) -> Found:
    for piece in pieces(_INDEX_LINE.sub("", read_document(path).body)):
        yield Note(
            piece.text,
            source(TOOL, project, _INDEX, *piece.topics, piece.text),
            title=piece.heading if piece.topics else None,
            project=project,
            topic=topic_of(*piece.topics),
        )


def _topic(path: Path, folder: Path, project: str | None) -> Found:
    document = read_document(path)
    if not (text := document.body.strip() or document.value("description")):
        yield "it has no text"
        return
    heading = _FIRST_HEADING.match(text)
    their_type = document.value("type")
    yield Note(
        text,
        source(TOOL, project or text, path.relative_to(folder).as_posix()),
        title=document.value("name") or (heading[1] if heading else path.stem),
        project=project,
        tags=(their_type,) if their_type else (),
        kind=kind_of(their_type),
    )
