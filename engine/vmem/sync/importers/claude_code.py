"""Claude Code's own memory: `projects/<project>/memory/`, with MEMORY.md and a file a topic."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from vmem.files import MEGABYTE, head, is_markdown, markdown_files
from vmem.model.bundle import Note, RuleFile
from vmem.sync.formats.exports import UNREADABLE
from vmem.sync.importers.markdown import opening_document, pieces, read_document
from vmem.sync.importers.rows import Found, from_files, gathered, kind_of, source

TOOL = "Claude Code"
_INDEX = "MEMORY.md"
_TYPES = ("user", "feedback", "project", "reference")
_PLACES = ("memory", "*/memory", "projects/*/memory")
_INDEX_LINE = re.compile(r"(?m)^[ \t]*[-*+] \[[^\n]{0,500}?\]\([^():\n]{1,500}\.md\).*\n?")
_WORKING_FOLDER = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.){1,4000}")')
_FIRST_HEADING = re.compile(r"\s*# (.+)")


def holds(path: Path) -> bool:
    return bool(_folders(path))


def read(path: Path) -> Found:
    for folder in _folders(path):
        home = project_folder(folder)
        for item in _notes(folder, list(markdown_files(folder)) if path.is_dir() else [path.absolute()]):
            yield item if isinstance(item, str) else replace(item, folder=home)


def _folders(path: Path) -> list[Path]:
    path = path.absolute()
    if not path.is_dir():
        is_ours = _project(path.parent) or _is_typed(path) or path.name == _INDEX
        return [path.parent] if is_markdown(path) and is_ours and _is_memory(path.parent) else []
    if _is_memory(path):
        return [path]
    return [folder for place in _PLACES for folder in sorted(path.glob(place)) if _project(folder)]


def _is_memory(folder: Path) -> bool:
    """Check for a memory folder. Outside its usual place, it is known by its index and front matter."""
    if _project(folder):
        return True
    return (folder / _INDEX).is_file() and any(map(_is_typed, folder.glob("*.md")))


def _is_typed(path: Path) -> bool:
    document = opening_document(path)
    return "name" in document.front.fields and document.value("type") in _TYPES


def _project(folder: Path) -> str | None:
    """Return the project's name: its path, with dashes for all but letters and digits."""
    slug = folder.parent.name
    is_slug = re.fullmatch(r"(?:[A-Za-z]-)?-[A-Za-z0-9-]*", slug)
    return slug if folder.name == "memory" and is_slug else None


def project_folder(folder: Path) -> str | None:
    """Return the project that a memory folder belongs to: by its sessions, else by looking for its name."""
    if not (slug := _project(folder)):
        return None
    for transcript in sorted(folder.parent.glob("*.jsonl"))[:20]:
        for found in _WORKING_FOLDER.findall(head(transcript, MEGABYTE)):
            with suppress(*UNREADABLE):
                if _slug(path := msgspec.json.decode(found, type=str))[:200] == slug[:200]:
                    return path
    top, rest = (f"{slug[0]}:/", slug[2:]) if slug[0] != "-" else ("/", slug)
    matches = list(islice(_folders_named(Path(top), rest), 2))
    return str(matches[0]) if len(matches) == 1 else None


def _folders_named(parent: Path, slug: str) -> Iterator[Path]:
    if not slug:
        yield parent
        return
    with suppress(OSError):
        for child in parent.iterdir():
            if f"{slug}-".startswith(f"-{_slug(child.name)}-") and child.is_dir() and not child.is_symlink():
                yield from _folders_named(child, slug[len(_slug(child.name)) + 1 :])


def _slug(path: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", path)


def followed_file(folder: Path, path: Path) -> RuleFile:
    found = gathered(TOOL, _notes(folder, [path]))
    return RuleFile(path.relative_to(folder).as_posix(), found.notes, found.skipped)


def _notes(folder: Path, files: list[Path]) -> Found:
    project = _project(folder)
    return from_files(
        files,
        lambda file: _index_notes(file, project) if file.name == _INDEX else _topic(file, folder, project),
    )


def _index_notes(path: Path, project: str | None) -> Found:
    document = read_document(path)
    yield from document.notices
    for piece in pieces(_INDEX_LINE.sub("", document.body)):
        yield Note(
            piece.text,
            source(TOOL, project, _INDEX, *piece.headings, piece.words),
            title=piece.title if piece.headings else None,
            project=project,
        )


def _topic(path: Path, folder: Path, project: str | None) -> Found:
    document = read_document(path)
    yield from document.notices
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
