"""Writes and reads the pages of a Markdown export. Each holds the memories of one topic in one scope."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace

from vmem.errors import InvalidInputError
from vmem.files import MEGABYTE, markdown_files, opening, read_lines
from vmem.model.authorship import approval_fields
from vmem.model.bundle import Note, Notes
from vmem.model.ids import SHORT_ID_LENGTH, digest
from vmem.model.memory import DEFAULTS, KINDS, Memory
from vmem.model.trigger import Triggers
from vmem.sync.formats.markdown_text import comment, from_inline, inline, text_of, without_private, written
from vmem.sync.formats.records import UNREADABLE, VERSION, Id, RecordId, check_version
from vmem.text.display import visible
from vmem.text.markdown import MarkedSection, marked_sections

PAGE_MARK = "vmem-page"
NO_TOPIC = "(no topic)"
_MEMORY_MARK = "vmem"
_MARKER = re.compile(rf"\s*<!--\s*{_MEMORY_MARK}\s")
_UNTITLED = re.compile(rf"\([0-9a-f]{{{SHORT_ID_LENGTH}}}\)")

_Moment = Annotated[datetime, msgspec.Meta(tz=True)]


class PageHeader(msgspec.Struct):
    version: int
    scope: str
    scope_id: RecordId
    file: str
    """Where vmem wrote it, which tells the page from a person's copy of it."""


class _Marker(Triggers, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    id: Id
    version: Id
    created: _Moment
    kind: str = DEFAULTS["kind"]
    tags: tuple[str, ...] = ()
    importance: int = DEFAULTS["importance"]
    pinned: bool = False
    expires: _Moment | None = None
    cues: tuple[str, ...] = ()
    metadata: dict[str, Any] = msgspec.field(default_factory=dict)
    guard: bool = False
    source: str = ""
    triggers_by: Annotated[str, msgspec.Meta(pattern=r"\A(?:file|model|)\Z")] = ""
    approvals: dict[Annotated[str, msgspec.Meta(pattern=r"\Aapproved:", max_length=1000)], Id] = (
        msgspec.field(default_factory=dict)
    )


def page_text(file: str, memories: Sequence[Memory]) -> Iterator[str]:
    first = memories[0]
    yield comment(PAGE_MARK, PageHeader(VERSION, first.scope, first.scope_id, file))
    yield f"\n\n# {inline(first.topic) or NO_TOPIC}\n"
    for memory in memories:
        marker = _Marker(
            id=memory.id,
            version=memory.version,
            created=memory.created_at,
            kind=memory.kind,
            tags=memory.tags,
            importance=memory.importance,
            pinned=memory.pinned,
            expires=memory.expires_at,
            cues=memory.cues,
            metadata=dict(memory.metadata),
            **memory.trigger_lists,
            guard=memory.guard,
            source=memory.source,
            triggers_by=memory.triggers_by,
            approvals={
                name: words
                for author in memory.approved_by
                for name, words in approval_fields(author, memory.title, memory.text).items()
            },
        )
        yield f"\n## {inline(memory.title) or f'({memory.short_id})'}\n"
        yield f"{comment(_MEMORY_MARK, marker)}\n\n{written(memory.text)}\n"


def comment_value(line: str) -> str:
    """Return the JSON in one of vmem's comments."""
    return "{" + line.partition("{")[2].rstrip().removesuffix("-->")


def page_notes(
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
    for section in (msgspec.structs.replace(preamble, body=body), *sections):
        try:
            if note := _note(section, header, topic):
                yield note
        except UNREADABLE as error:
            yield f"line {first_line + section.start}: {error}"


def added_source(text: str) -> str:
    return f"markdown:{digest(text)}"


def _note(section: MarkedSection, header: PageHeader, topic: str) -> Note | None:
    title = "" if _UNTITLED.fullmatch(section.heading) else from_inline(section.heading)
    text = text_of(section.body)
    place: dict[str, Any] = {"topic": topic or None, "project": header.scope, "scope_id": header.scope_id}
    if not section.marker:
        if not text:
            text, title = title, ""
        return Note(text, added_source(text), title or None, **place) if text else None
    try:
        marker = msgspec.json.decode(comment_value(section.marker), type=_Marker)
    except UNREADABLE as error:
        raise ValueError(f"its vmem comment is damaged ({error})") from None
    if marker.kind not in KINDS:
        raise ValueError(f"{marker.kind!r} is not a kind. Choose one of: {', '.join(KINDS)}")
    if not text:
        raise ValueError("it has no text. To remove a memory, forget it in vmem")
    return Note(
        text=text,
        source=f"vmem:{marker.id}",
        title=title or None,
        created_at=marker.created,
        tags=marker.tags,
        kind=marker.kind,
        importance=marker.importance,
        pinned=marker.pinned,
        expires_at=marker.expires,
        cues=marker.cues,
        metadata=marker.metadata,
        memory_id=marker.id,
        version=marker.version,
        **marker.trigger_lists,
        guard=marker.guard,
        file=marker.source,
        triggers_by=marker.triggers_by,
        approvals=marker.approvals,
        **place,
    )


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
    scopes: dict[Path, PageHeader] = {}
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


def _added_page(path: Path, scope: PageHeader | None) -> Iterator[Note | str]:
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
