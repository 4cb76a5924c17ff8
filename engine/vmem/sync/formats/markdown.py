"""Exports Markdown pages, in one file or a folder, around whatever else a person keeps there."""

import os
import re
import shutil
import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from vmem.errors import InvalidInputError
from vmem.files import already_exists, failures_named, is_markdown, markdown_files, written_atomically
from vmem.model.bundle import Export, Notes
from vmem.model.ids import digest, short_id
from vmem.model.memory import Memory
from vmem.model.scope import GLOBAL
from vmem.sync.formats.markdown_page import (
    INDEX,
    INDEX_MARK,
    MAX_PAGE_BYTES,
    NO_TOPIC,
    PAGE_MARK,
    PageHeader,
    check_index,
    is_index,
    is_page,
    own_pages,
    page_text,
    read_pages,
)
from vmem.sync.formats.markdown_text import comment, inline
from vmem.sync.formats.records import VERSION

_MAX_LENGTH = 40
# Windows's devices, and the files that coding agents obey or that mark an export.
_RESERVED = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d|agents|claude|gemini|index|node_modules")


class FileNames:
    """Gives out names within one folder that are safe and distinct on Linux, macOS and Windows."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(map(_folded, taken))

    def claim(self, label: str, suffix: str = "") -> str:
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", label).lower())
        stem = name = "-".join(words)[:_MAX_LENGTH].rstrip("-") or "unnamed"
        mark = label
        while _RESERVED.fullmatch(_folded(name)) or _folded(name + suffix) in self._taken:
            mark = digest(mark)
            name = f"{stem}-{short_id(mark)}"
        self._taken.add(_folded(name + suffix))
        return name + suffix


def _folded(name: str) -> str:
    """Return the name as Windows and macOS compare it, without case or Unicode form."""
    return unicodedata.normalize("NFKC", name.upper().casefold())


_GUIDE = """# Memories

Edit the pages, then run `vmem import .` in this folder. vmem rewrites this index, and reads nothing from it.

- To change a memory, edit its text or its `##` heading, and leave the comment under the heading.
- To add one, add a `## Title` section to a page.
- To change its topic or scope, move its whole section to another page.
- Deleting a section forgets nothing: use `vmem forget ID`.
"""

_Pages = Mapping[str, Sequence[Memory]]


def write_file(memories: Sequence[Memory], path: Path, *, overwrite: bool) -> None:
    """Write all the pages into one file, one after another."""
    pages = ["".join(page_text(path.name, page)) for page in _pages(memories, path, set()).values()]
    empty = comment(PAGE_MARK, PageHeader(VERSION, GLOBAL, GLOBAL, path.name)) + "\n"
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
    folders = FileNames(_others(folder, ours))
    pages = {}
    for (scope, _), topics in sorted(scopes.items()):
        name = folders.claim(scope)
        files = FileNames(_others(folder / name, ours))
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


class MarkdownSerializer:
    suffix = ""
    carries: Literal["memories"] = "memories"

    def write(self, export: Export, path: Path, *, overwrite: bool) -> None:
        write = write_file if is_markdown(path) and not path.is_dir() else write_folder
        write(export.memories, path, overwrite=overwrite)

    def recognises(self, path: Path) -> bool:
        """Accept the whole folder, its index, one scope's folder, or one page."""
        if is_index(path) or is_page(path) or is_index(path / INDEX):
            return True
        try:
            return any(is_markdown(entry) and is_page(entry) for entry in path.iterdir())
        except OSError:
            return False

    def read(self, path: Path) -> Notes:
        if not self.recognises(path):
            raise InvalidInputError("{path} is not a vmem Markdown export.", path=path)
        if is_page(path):
            return read_pages(path.parent, [path])
        index = path if is_index(path) else path / INDEX
        with failures_named(path, "read"):
            if is_index(index):
                check_index(index)
            return read_pages(
                index.parent, (file for file in markdown_files(index.parent) if not is_index(file))
            )
