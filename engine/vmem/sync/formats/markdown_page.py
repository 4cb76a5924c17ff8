"""One page of a Markdown export: the memories of one topic in one scope."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any

import msgspec

from vmem.model.authorship import approval_fields
from vmem.model.bundle import Note
from vmem.model.ids import SHORT_ID_LENGTH, digest
from vmem.model.memory import DEFAULTS, KINDS, Memory
from vmem.model.trigger import Triggers
from vmem.sync.formats import markdown_text
from vmem.sync.formats.escapes import comment, from_inline, inline
from vmem.sync.formats.fences import Fences
from vmem.sync.formats.manifest import VERSION
from vmem.sync.formats.records import UNREADABLE, Id, RecordId

PAGE_MARK = "vmem-page"
NO_TOPIC = "(no topic)"
_MEMORY_MARK = "vmem"
_MARKER = re.compile(rf"\s*<!--\s*{_MEMORY_MARK}\s")
_SECTION = re.compile(r" {0,3}##(?:[ \t]|\Z)")
_UNTITLED = re.compile(rf"\([0-9a-f]{{{SHORT_ID_LENGTH}}}\)")

_Moment = Annotated[datetime, msgspec.Meta(tz=True)]


class Header(msgspec.Struct):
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


@dataclass(slots=True)
class _Section:
    line: int
    heading: str = ""
    marker: str | None = None
    body: list[str] = field(default_factory=list)


def page_text(file: str, memories: Sequence[Memory]) -> Iterator[str]:
    first = memories[0]
    yield comment(PAGE_MARK, Header(VERSION, first.scope, first.scope_id, file))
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
        yield f"{comment(_MEMORY_MARK, marker)}\n\n{markdown_text.written(memory.text)}\n"


def comment_value(line: str) -> str:
    """Return the JSON in one of vmem's comments."""
    return "{" + line.partition("{")[2].rstrip().removesuffix("-->")


def page_notes(
    lines: list[str], header: Header, default_topic: str, first_line: int = 1
) -> Iterator[Note | str]:
    """Yield each section as a note, or as the reason why it cannot be read."""
    text, notices = markdown_text.without_private("\n" * (first_line - 1) + "\n".join(lines), "its text")
    yield from notices
    sections = _sections(text.split("\n")[first_line - 1 :], first_line)
    preamble = next(sections)
    topic = default_topic
    start = next((place for place, line in enumerate(preamble.body) if line.lstrip().startswith("# ")), None)
    if start is not None:
        heading = preamble.body.pop(start).strip()[2:].strip()
        topic = "" if heading == NO_TOPIC else from_inline(heading)
    for section in (preamble, *sections):
        try:
            if note := _note(section, header, topic):
                yield note
        except UNREADABLE as error:
            yield f"line {section.line}: {error}"


def added_source(text: str) -> str:
    return f"markdown:{digest(text)}"


def _sections(lines: Iterable[str], first_line: int) -> Iterator[_Section]:
    section, fences = _Section(first_line), Fences()
    for number, line in enumerate(lines, first_line):
        # A marker counts even inside a fence, so that one left open cannot swallow the memories below.
        if _MARKER.match(line):
            if not section.heading or section.marker or any(map(str.strip, section.body)):
                heading = _take_last_heading(section.body)
                yield section
                section = _Section(number, heading)
            section.marker, fences = line, Fences()
        elif not fences.is_code(line) and _SECTION.match(line):
            yield section
            section = _Section(number, line)
        else:
            section.body.append(line)
    yield section


def _take_last_heading(body: list[str]) -> str:
    while body and not body[-1].strip():
        body.pop()
    return body.pop() if body and _SECTION.match(body[-1]) else ""


def _note(section: _Section, header: Header, topic: str) -> Note | None:
    heading = section.heading.strip()[2:].strip()
    title = "" if _UNTITLED.fullmatch(heading) else from_inline(heading)
    text = markdown_text.read(section.body)
    place: dict[str, Any] = {"topic": topic or None, "project": header.scope, "scope_id": header.scope_id}
    if section.marker is None:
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
