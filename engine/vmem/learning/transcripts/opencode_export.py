"""The JSON that opencode prints when it exports a session."""

from typing import Any

from msgspec import Struct, field

from vmem.learning.transcripts import opencode
from vmem.learning.transcripts.collector import Collector
from vmem.learning.transcripts.records import shaped
from vmem.model.transcript import Transcript


class _Location(Struct):
    directory: str | None = None


class _Session(Struct):
    id: str
    title: str | None = None
    parent_id: str | None = field(default=None, name="parentID")
    directory: str | None = None
    location: _Location = field(default_factory=_Location)


class Export(Struct):
    info: _Session
    messages: list[Any]


class _MessageV1(Struct):
    info: Any
    parts: list[Any]


def read(export: Export) -> Transcript | None:
    """Return the session, or None if it is a child of another."""
    session, collector, entries = export.info, Collector(), []
    if session.parent_id:
        return None
    for number, message in enumerate(export.messages, 1):
        with collector.reading(place := f"message {number}"):
            is_v1 = isinstance(message, dict) and "info" in message
            entries.append(_entry_v1(message, place, collector) if is_v1 else opencode.entry_v2(message))
    opencode.collect(entries, collector)
    folder = session.directory or session.location.directory
    return collector.transcript(session.id, opencode.HOST, folder, session.title)


def _entry_v1(data: object, place: str, collector: Collector) -> opencode.Entry:
    message, parts = shaped(data, _MessageV1), []
    for number, part in enumerate(message.parts, 1):
        with collector.reading(f"{place}, part {number}"):
            parts.append(shaped(part, opencode.Part))
    return opencode.entry_v1(message.info, parts)
