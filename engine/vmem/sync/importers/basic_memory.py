"""A basic-memory project: a folder of Markdown notes, which it marks with a permalink."""

from pathlib import Path

from vmem.files import markdown_files
from vmem.model.bundle import Note
from vmem.sync.importers.markdown import opening_document, read_document
from vmem.sync.importers.rows import Found, from_files, from_iso, kind_of, source

TOOL = "basic-memory"


def holds(path: Path) -> bool:
    files = list(markdown_files(path)) if path.is_dir() else [path]
    marked = sum(map(_is_marked, files))
    return marked > 0 and 2 * marked >= len(files)


def read(path: Path) -> Found:
    path = path.absolute()
    if not path.is_dir():
        return _note(path, None)
    files = list(markdown_files(path))
    project = _project_folder(path, files)
    return from_files(files, lambda file: _note(file, project))


def _is_marked(path: Path) -> bool:
    """Check for `permalink` and `type`. Static sites use the first too, but not the second."""
    return {"permalink", "type"} <= opening_document(path).front.fields.keys()


def _project_folder(folder: Path, files: list[Path]) -> Path:
    """Return the folder, or the one tree of folders that is all it holds."""
    places = [file.relative_to(folder).parts for file in files]
    tops = {parts[0] for parts in places}
    return folder / tops.pop() if len(tops) == 1 and all(len(parts) > 2 for parts in places) else folder


def _note(path: Path, project: Path | None) -> Found:
    document = read_document(path)
    yield from document.notices
    if not document.body.strip():
        yield "it has no text"
        return
    place = path.relative_to(project or path.parent)
    yield Note(
        document.body,
        source(TOOL, project.name if project else document.body, place.as_posix()),
        title=document.value("title") or path.stem,
        project=project.name if project else None,
        created_at=from_iso(document.value("created"), zone=None),
        tags=document.tags,
        kind=kind_of(document.value("type")),
        topic="/".join(place.parent.parts),
    )
