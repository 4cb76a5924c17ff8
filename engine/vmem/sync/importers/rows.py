"""What the importers share: rows become notes, and a bad row is reported while the rest are read."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from vmem.errors import InvalidInputError
from vmem.model.bundle import Note, Notes
from vmem.model.ids import digest
from vmem.model.memory import Kind
from vmem.sync.formats.exports import UNREADABLE
from vmem.text.display import visible
from vmem.validation import MAX_LABEL_LENGTH

_Row = TypeVar("_Row")

Found = Iterator[Note | str]
"""Notes, and for each row that cannot be one, which it is and why."""

_KINDS: dict[str, Kind] = {
    "architecture": "decision",
    "bug-fix": "fix",
    "bugfix": "fix",
    "decision": "decision",
    "feedback": "preference",
    "preference": "preference",
    "session_summary": "summary",
    "user": "preference",
}


def from_rows(
    noun: str, rows: Iterable[object], shape: type[_Row], note: Callable[[_Row], Note | None]
) -> Found:
    """Yield each row's note, or why it has none. `note` gives None for a row that is gone."""
    for number, row in enumerate(rows, 1):
        try:
            if made := note(msgspec.convert(row, shape)):
                yield made if made.text.strip() else f"{noun} {number}: it has no text"
        except UNREADABLE as error:
            yield f"{noun} {number}: {error}"


def from_files(paths: Iterable[Path], read: Callable[[Path], Found]) -> Found:
    for path in paths:
        try:
            for item in read(path):
                yield f"{path}: {item}" if isinstance(item, str) and str(path) not in item else item
        except InvalidInputError as error:
            yield str(error)


def gathered(tool: str, found: Iterable[Note | str]) -> Notes:
    notes: dict[str, Note] = {}
    skipped = []
    for item in found:
        if isinstance(item, str):
            skipped.append(visible(item))
            continue
        note = tidy(item)
        if notes.setdefault(note.source, note).text != note.text:
            # Two rows claim one id. Both are kept, told apart by their text.
            other = source(tool, note.source, note.text)
            notes[other] = replace(note, source=other)
    return Notes(tool, list(notes.values()), tuple(skipped))


def source(tool: str, *identity: object) -> str:
    """Return a note's key. It is a digest, since ids and file names can hold a note's words."""
    return f"{tool.lower().replace(' ', '-')}:{digest(*map(str, identity))}"


def kind_of(their_type: str | None) -> Kind | None:
    return _KINDS.get((their_type or "").lower())


def from_epoch(count: object, per_second: int = 1) -> datetime | None:
    """Return None for a time that makes no sense: the note matters more than its date."""
    try:
        return datetime.fromtimestamp(count / per_second, UTC) if isinstance(count, int | float) else None
    except (ValueError, OverflowError, OSError):
        return None


def from_iso(text: object, zone: tzinfo | None = UTC) -> datetime | None:
    """Parse a time. `zone` is for one that names none, and None there means local time."""
    try:
        moment = datetime.fromisoformat(str(text).strip())
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        return None


def comma_list(text: str | None) -> tuple[str, ...]:
    return tuple(item for part in (text or "").replace("，", ",").split(",") if (item := part.strip()))


def tidy(note: Note) -> Note:
    """Return the note with labels that fit their limits, and None for those that are empty."""
    text, title, topic = note.text.strip(), (note.title or "").strip(), note.topic or ""
    if len(title) > MAX_LABEL_LENGTH:
        text, title = f"{title}\n\n{text}", ""
    if len(topic) > MAX_LABEL_LENGTH:
        topic = topic[: MAX_LABEL_LENGTH + 1].rpartition("/")[0]
    tags = tuple(dict.fromkeys(filter(None, note.tags)))
    return replace(
        note, text=text, title=title or None, topic=topic or None, project=note.project or None, tags=tags
    )
