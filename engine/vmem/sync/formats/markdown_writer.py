"""Lays a Markdown export out in a folder, around whatever else a person keeps there."""

import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from vmem.errors import InvalidInputError
from vmem.files import already_exists, failures_named, written_atomically
from vmem.model.memory import Memory
from vmem.model.scope import GLOBAL
from vmem.sync.formats.escapes import comment, inline
from vmem.sync.formats.filenames import Names
from vmem.sync.formats.manifest import VERSION
from vmem.sync.formats.markdown_page import NO_TOPIC, PAGE_MARK, Header, page_text
from vmem.sync.formats.markdown_reader import (
    INDEX,
    INDEX_MARK,
    MAX_PAGE_BYTES,
    check_index,
    is_index,
    own_pages,
)

_GUIDE = """# Memories

Edit the pages, then run `vmem import` on this folder. vmem rewrites this index, and reads nothing from it.

- To change a memory, edit its text or its `##` heading, and leave the comment under the heading.
- To add one, add a `## Title` section to a page.
- To change its topic or scope, move its whole section to another page.
- Deleting a section forgets nothing: use `vmem forget`.
"""

_Pages = Mapping[str, Sequence[Memory]]


def write_file(memories: Sequence[Memory], path: Path, *, overwrite: bool) -> None:
    """Write all the pages into one file, one after another."""
    pages = ["".join(page_text(path.name, page)) for page in _pages(memories, path, set()).values()]
    empty = comment(PAGE_MARK, Header(VERSION, GLOBAL, GLOBAL, path.name)) + "\n"
    with written_atomically(path, MAX_PAGE_BYTES, overwrite=overwrite) as draft:
        draft.write_text("\n".join(pages) or empty, "utf-8", newline="\n")


def write_folder(memories: Sequence[Memory], path: Path, *, overwrite: bool) -> None:
    with failures_named(path, "written"):
        exists = os.path.lexists(path)
        if exists and (not path.is_dir() or any(path.iterdir())):
            if not is_index(path / INDEX):
                raise InvalidInputError(
                    "{path} exists and is not a vmem Markdown export, so it stays. Name a new folder.",
                    path=path,
                )
            if not overwrite:
                raise already_exists(path)
            check_index(path / INDEX)
        old = own_pages(path)
        pages = _pages(memories, path, old)
        draft = Path(tempfile.mkdtemp(prefix=".vmem-", suffix=".tmp", dir=path if exists else path.parent))
        try:
            for file, page in pages.items():
                _write(draft / file, page_text(file, page))
            _write(draft / INDEX, _index_text(pages))
            if exists:
                _move_in(draft, path, pages, old)
            else:
                draft.rename(path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _pages(memories: Iterable[Memory], folder: Path, old: set[Path]) -> _Pages:
    scopes: dict[tuple[str, str], dict[str, list[Memory]]] = defaultdict(lambda: defaultdict(list))
    for memory in memories:
        scopes[memory.scope, memory.scope_id][memory.topic].append(memory)
    ours = old | {page.parent for page in old}
    folders = Names(_others(folder, ours))
    pages = {}
    for (scope, _), topics in sorted(scopes.items()):
        name = folders.claim(scope)
        files = Names(_others(folder / name, ours))
        for topic, page in sorted(topics.items()):
            file = files.claim(topic or NO_TOPIC, ".md")
            pages[f"{name}/{file}"] = sorted(page, key=lambda memory: (memory.created_at, memory.id))
    return pages


def _others(folder: Path, ours: set[Path]) -> list[str]:
    return [entry.name for entry in folder.iterdir() if entry not in ours] if folder.is_dir() else []


def _index_text(pages: _Pages) -> Iterator[str]:
    yield f"{comment(INDEX_MARK, {'version': VERSION})}\n\n{_GUIDE}"
    scope_id = None
    for file, page in pages.items():
        if page[0].scope_id != scope_id:
            scope_id = page[0].scope_id
            yield f"\n## {inline(page[0].scope)}\n\n"
        yield f"- [{inline(page[0].topic) or NO_TOPIC}]({quote(file)}): {len(page):,}\n"


def _write(path: Path, text: Iterable[str]) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.touch(mode=0o600)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(text)
        file.flush()
        os.fsync(file.fileno())


def _move_in(draft: Path, folder: Path, pages: _Pages, old: set[Path]) -> None:
    """Move the files one by one: swapping the folder would move .git and the person's other files."""
    # The index goes first: it marks the folder as an export, so an interrupted run can be repeated.
    for file in (INDEX, *pages):
        (folder / file).parent.mkdir(mode=0o700, exist_ok=True)
        (draft / file).replace(folder / file)
    for stale in old - {folder / file for file in pages}:
        stale.unlink()
        with suppress(OSError):  # It holds other files still.
            stale.parent.rmdir()
