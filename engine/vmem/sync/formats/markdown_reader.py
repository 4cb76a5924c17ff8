"""Reads a Markdown export back, after a person has worked in it."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from vmem.errors import InvalidInputError
from vmem.files import MEGABYTE, markdown_files, opening, read_lines
from vmem.model.bundle import Note, Notes
from vmem.sync.formats.manifest import check_version
from vmem.sync.formats.markdown_page import PAGE_MARK, Header, added_source, comment_value, page_notes
from vmem.sync.formats.records import UNREADABLE
from vmem.text.display import visible

INDEX = "index.md"
INDEX_MARK = "vmem-index"
MAX_PAGE_BYTES = 512 * MEGABYTE


def is_index(path: Path) -> bool:
    return _is_marked(path, INDEX_MARK)


def is_page(path: Path) -> bool:
    return _is_marked(path, PAGE_MARK)


def check_index(path: Path) -> None:
    _comment(path, next(filter(str.strip, read_lines(path, MAX_PAGE_BYTES)), ""))


def own_pages(folder: Path) -> set[Path]:
    """Return the pages that are still where vmem wrote them."""
    pages = set()
    for path in filter(is_page, markdown_files(folder)):
        try:
            header, _, _ = next(_pages_in(path))
        except InvalidInputError:
            continue
        if _is_in_place(path, header) and path.parent.parent == folder:
            pages.add(path)
    return pages


def read_pages(root: Path, paths: Iterable[Path]) -> Notes:
    found: list[tuple[bool, Note | str]] = []
    scopes: dict[Path, Header] = {}
    added = []
    for path in paths:
        if not is_page(path):
            added.append(path)
            continue
        for header, lines, first_line in _pages_in(path):
            in_place = _is_in_place(path, header)
            if in_place or path.parent not in scopes:
                scopes[path.parent] = header
            items = page_notes(lines, header, path.stem, first_line)
            found += ((in_place, item) for item in _located(items, path, root))
    for path in added:
        found += ((False, item) for item in _located(_added_page(path, scopes.get(path.parent)), path, root))
    items_in_order = [item for _, item in sorted(found, key=lambda pair: not pair[0])]
    return Notes(
        "vmem",
        list(_one_for_each_id(item for item in items_in_order if isinstance(item, Note))),
        tuple(item for item in items_in_order if isinstance(item, str)),
    )


def _added_page(path: Path, scope: Header | None) -> Iterator[Note | str]:
    """Read a file that a person made as a page of the scope whose folder holds it."""
    if scope is None:
        yield "it is not a page of the export, nor beside one"
        return
    try:
        yield from page_notes(read_lines(path, MAX_PAGE_BYTES), scope, path.stem)
    except InvalidInputError as error:
        yield str(error)


def _located(items: Iterable[Note | str], path: Path, root: Path) -> Iterator[Note | str]:
    name = path.relative_to(root).as_posix()
    return (visible(f"{name}: {item}") if isinstance(item, str) else item for item in items)


def _one_for_each_id(notes: Iterable[Note]) -> Iterator[Note]:
    """Turn an edited copy of a section into a new note, and drop an exact copy."""
    texts: dict[str, str] = {}
    for note in notes:
        if note.memory_id is None:
            yield note
        elif note.memory_id not in texts:
            texts[note.memory_id] = note.text
            yield note
        elif texts[note.memory_id] != note.text:
            yield replace(note, source=added_source(note.text), memory_id=None, version=None, created_at=None)


def _is_in_place(path: Path, header: Header) -> bool:
    return header.file == f"{path.absolute().parent.name}/{path.name}"


def _is_marked(path: Path, mark: str) -> bool:
    return opening(path).startswith(f"<!-- {mark} ".encode())


def _pages_in(path: Path) -> Iterator[tuple[Header, list[str], int]]:
    """Yield each page's header, its lines, and the number of the first. A single file holds several."""
    lines = read_lines(path, MAX_PAGE_BYTES)
    starts = [place for place, line in enumerate(lines) if line.lstrip().startswith(f"<!-- {PAGE_MARK}")]
    for start, end in pairwise([*(starts or [0]), len(lines)]):
        try:
            header = msgspec.convert(_comment(path, lines[start]), Header)
        except UNREADABLE as error:
            raise _damaged(path, error) from None
        yield header, lines[start + 1 : end], start + 2


def _comment(path: Path, line: str) -> dict[str, Any]:
    try:
        content = msgspec.json.decode(comment_value(line), type=dict[str, Any])
    except UNREADABLE as error:
        raise _damaged(path, error) from None
    check_version(path, content.get("version"))
    return content


def _damaged(path: Path, error: Exception) -> InvalidInputError:
    return InvalidInputError(
        "The vmem comment at the top of {path} is damaged ({reason}). Restore that line.",
        path=path,
        reason=error,
    )
