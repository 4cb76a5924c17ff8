"""Writes and reads a Markdown export: one file, or a folder in which a person may keep other files too.

Each page holds the memories of one topic in one scope.
"""

import os
import re
import shutil
import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote

import msgspec
from msgspec.structs import asdict, replace

from vmem.errors import InvalidInputError
from vmem.files import (
    MEGABYTE,
    already_exists,
    failures_named,
    is_markdown,
    markdown_files,
    opening,
    read_lines,
    written_atomically,
)
from vmem.model.authorship import approval_fields
from vmem.model.bundle import Export, Note, Notes
from vmem.model.ids import SHORT_ID_LENGTH, digest, short_id
from vmem.model.memory import DEFAULTS, KINDS, Memory
from vmem.model.scope import GLOBAL
from vmem.model.trigger import Triggers
from vmem.sync.formats.exports import UNREADABLE, VERSION, Id, RecordId, check_version
from vmem.sync.formats.markdown_text import comment, from_inline, inline, text_of, written
from vmem.text.display import visible
from vmem.text.markdown import MarkedSection, marked_sections
from vmem.text.secrets import without_private

INDEX = "index.md"
INDEX_MARK = "vmem-index"
MAX_PAGE_BYTES = 512 * MEGABYTE
PAGE_MARK = "vmem-page"
NO_TOPIC = "(no topic)"
_MEMORY_MARK = "vmem"
_MARKER = re.compile(rf"\s*<!--\s*{_MEMORY_MARK}\s")
_UNTITLED = re.compile(rf"\([0-9a-f]{{{SHORT_ID_LENGTH}}}\)")

_Moment = Annotated[datetime, msgspec.Meta(tz=True)]
_Approval = Annotated[str, msgspec.Meta(pattern=r"\Aapproved:", max_length=1000)]


class PageHeader(msgspec.Struct):
    version: int
    scope: str
    scope_id: RecordId
    file: str
    """Where vmem wrote it, which tells the page from a person's copy of it."""


class _Marker(Triggers, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The comment under a memory's heading. Its fields have the names that they have in a Memory."""

    id: Id
    version: Id
    created_at: _Moment = msgspec.field(name="created")
    kind: str = DEFAULTS["kind"]
    tags: tuple[str, ...] = ()
    importance: int = DEFAULTS["importance"]
    pinned: bool = False
    expires_at: _Moment | None = msgspec.field(default=None, name="expires")
    cues: tuple[str, ...] = ()
    metadata: dict[str, Any] = msgspec.field(default_factory=dict)
    guard: bool = False
    source: str = ""
    triggers_by: Annotated[str, msgspec.Meta(pattern=r"\A(?:file|model|)\Z")] = ""
    approvals: dict[_Approval, Id] = msgspec.field(default_factory=dict)


def _page_text(file: str, memories: Sequence[Memory]) -> Iterator[str]:
    first = memories[0]
    yield comment(PAGE_MARK, PageHeader(VERSION, first.scope, first.scope_id, file))
    yield f"\n\n# {inline(first.topic) or NO_TOPIC}\n"
    for memory in memories:
        values = {name: getattr(memory, name) for name in _Marker.__struct_fields__ if name != "approvals"}
        approvals = (approval_fields(author, memory.title, memory.text) for author in memory.approved_by)
        marker = _Marker(**values, approvals={name: each[name] for each in approvals for name in each})
        yield f"\n## {inline(memory.title) or f'({memory.short_id})'}\n"
        yield f"{comment(_MEMORY_MARK, marker)}\n\n{written(memory.text)}\n"


def _comment_value(line: str) -> str:
    """Return the JSON in one of vmem's comments."""
    return "{" + line.partition("{")[2].rstrip().removesuffix("-->")


def _page_notes(
    lines: list[str], header: PageHeader, default_topic: str, first_line: int = 1
) -> Iterator[Note | str]:
    """Yield each section as a note, or as the reason why it cannot be read."""
    text, notices = without_private("\n" * (first_line - 1) + "\n".join(lines), "its text")
    yield from notices
    preamble, *sections = marked_sections(text.split("\n")[first_line - 1 :], _MARKER)
    topic, body = default_topic, list(preamble.body)
    if title := next((line for line in body if line.lstrip().startswith("# ")), None):
        body.remove(title)
        topic = "" if (heading := title.strip()[2:].strip()) == NO_TOPIC else from_inline(heading)
    for section in (replace(preamble, body=body), *sections):
        try:
            if note := _note(section, header, topic):
                yield note
        except UNREADABLE as error:
            yield f"line {first_line + section.start}: {error}"


def _added_source(text: str) -> str:
    return f"markdown:{digest(text)}"


def _note(section: MarkedSection, header: PageHeader, topic: str) -> Note | None:
    title = "" if _UNTITLED.fullmatch(section.heading) else from_inline(section.heading)
    text = text_of(section.body)
    place: dict[str, Any] = {"topic": topic or None, "project": header.scope, "scope_id": header.scope_id}
    if not section.marker:
        if not text:
            text, title = title, ""
        return Note(text, _added_source(text), title or None, **place) if text else None
    try:
        marker = msgspec.json.decode(_comment_value(section.marker), type=_Marker)
    except UNREADABLE as error:
        raise ValueError(f"its vmem comment is damaged ({error})") from None
    if marker.kind not in KINDS:
        raise ValueError(f"{marker.kind!r} is not a kind. Choose one of: {', '.join(KINDS)}")
    if not text:
        raise ValueError("it has no text. To remove a memory, forget it in vmem")
    values = asdict(marker)
    values |= {"memory_id": values.pop("id"), "file": values.pop("source")}
    return Note(text, f"vmem:{marker.id}", title or None, **values, **place)


def is_index(path: Path) -> bool:
    return _is_marked(path, INDEX_MARK)


def _is_page(path: Path) -> bool:
    return _is_marked(path, PAGE_MARK)


def _check_index(path: Path) -> None:
    """Refuse an index that is damaged, or that a newer vmem wrote."""
    _comment(path, next(filter(str.strip, read_lines(path, MAX_PAGE_BYTES)), ""))


def _own_pages(folder: Path) -> set[Path]:
    """Return the pages that are still where vmem wrote them."""
    pages = set()
    for path in filter(_is_page, markdown_files(folder)):
        try:
            header, _, _ = next(_pages_in(path))
        except InvalidInputError:
            continue
        if _is_in_place(path, header) and path.parent.parent == folder:
            pages.add(path)
    return pages


def _read_pages(root: Path, paths: Iterable[Path]) -> Notes:
    found: list[tuple[bool, Note | str]] = []
    scopes: dict[Path, PageHeader] = {}
    added = []
    for path in paths:
        if not _is_page(path):
            added.append(path)
            continue
        for header, lines, first_line in _pages_in(path):
            in_place = _is_in_place(path, header)
            if in_place or path.parent not in scopes:
                scopes[path.parent] = header
            items = _page_notes(lines, header, path.stem, first_line)
            found += ((in_place, item) for item in _located(items, path, root))
    for path in added:
        found += ((False, item) for item in _located(_added_page(path, scopes.get(path.parent)), path, root))
    items_in_order = [item for _, item in sorted(found, key=lambda pair: not pair[0])]
    return Notes(
        "vmem",
        list(_one_for_each_id(item for item in items_in_order if isinstance(item, Note))),
        tuple(item for item in items_in_order if isinstance(item, str)),
    )


def _added_page(path: Path, scope: PageHeader | None) -> Iterator[Note | str]:
    """Read a file that a person made as a page of the scope whose folder holds it."""
    if scope is None:
        yield "it is not a page of the export, nor beside one"
        return
    try:
        yield from _page_notes(read_lines(path, MAX_PAGE_BYTES), scope, path.stem)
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
            yield replace(
                note, source=_added_source(note.text), memory_id=None, version=None, created_at=None
            )


def _is_in_place(path: Path, header: PageHeader) -> bool:
    return header.file == f"{path.absolute().parent.name}/{path.name}"


def _is_marked(path: Path, mark: str) -> bool:
    return opening(path).startswith(f"<!-- {mark} ".encode())


def _pages_in(path: Path) -> Iterator[tuple[PageHeader, list[str], int]]:
    """Yield each page's header, its lines, and the number of the first. A single file holds several."""
    lines = read_lines(path, MAX_PAGE_BYTES)
    starts = [place for place, line in enumerate(lines) if line.lstrip().startswith(f"<!-- {PAGE_MARK}")]
    for start, end in pairwise([*(starts or [0]), len(lines)]):
        try:
            header = msgspec.convert(_comment(path, lines[start]), PageHeader)
        except UNREADABLE as error:
            raise _damaged(path, error) from None
        yield header, lines[start + 1 : end], start + 2


def _comment(path: Path, line: str) -> dict[str, Any]:
    try:
        content = msgspec.json.decode(_comment_value(line), type=dict[str, Any])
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


_LONGEST_FILE_NAME = 40
# Windows's devices, and the files that coding agents obey or that mark an export.
_RESERVED = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d|agents|claude|gemini|index|node_modules")


class FileNames:
    """Gives out names within one folder that are safe and distinct on Linux, macOS and Windows."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(map(_folded, taken))

    def claim(self, label: str, suffix: str = "") -> str:
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", label).lower())
        stem = name = "-".join(words)[:_LONGEST_FILE_NAME].rstrip("-") or "unnamed"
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


def _write_file(memories: Sequence[Memory], path: Path, *, overwrite: bool) -> None:
    """Write all the pages into one file, one after another."""
    pages = ["".join(_page_text(path.name, page)) for page in _pages(memories, path, set()).values()]
    empty = comment(PAGE_MARK, PageHeader(VERSION, GLOBAL, GLOBAL, path.name)) + "\n"
    with written_atomically(path, MAX_PAGE_BYTES, overwrite=overwrite) as draft:
        draft.write_text("\n".join(pages) or empty, "utf-8", newline="\n")


def _write_folder(memories: Sequence[Memory], path: Path, *, overwrite: bool) -> None:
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
            _check_index(path / INDEX)
        old = _own_pages(path)
        pages = _pages(memories, path, old)
        draft = Path(tempfile.mkdtemp(prefix=".vmem-", suffix=".tmp", dir=path if exists else path.parent))
        try:
            for file, page in pages.items():
                _write(draft / file, _page_text(file, page))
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
        write = _write_file if is_markdown(path) and not path.is_dir() else _write_folder
        write(export.memories, path, overwrite=overwrite)

    def recognises(self, path: Path) -> bool:
        """Accept the whole folder, its index, one scope's folder, or one page."""
        if is_index(path) or _is_page(path) or is_index(path / INDEX):
            return True
        try:
            return any(is_markdown(entry) and _is_page(entry) for entry in path.iterdir())
        except OSError:
            return False

    def read(self, path: Path) -> Notes:
        if not self.recognises(path):
            raise InvalidInputError("{path} is not a vmem Markdown export.", path=path)
        if _is_page(path):
            return _read_pages(path.parent, [path])
        index = path if is_index(path) else path / INDEX
        with failures_named(path, "read"):
            if is_index(index):
                _check_index(index)
            return _read_pages(
                index.parent, (file for file in markdown_files(index.parent) if not is_index(file))
            )
