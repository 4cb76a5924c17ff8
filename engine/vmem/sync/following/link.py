"""The link from a memory to the file that it follows. It holds digests, and none of the file's words."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec

from vmem.model.bundle import SHARED_FILE, Note
from vmem.model.conflict import value_of
from vmem.model.ids import digest, short_id
from vmem.model.memory import LISTS, TAG
from vmem.model.revision import Fields, Record, members
from vmem.text.cleaning import dedupe_key

FOLLOWED = "followed"
ACCEPTED = "accepted:"
"""Followed by an author: they take this note's file as their own rules."""
FOLLOWING = ("text", "title", "kind", "topic", "importance", "guard", "source", *LISTS, "tags")
"""The fields that a file can set."""


class Link(msgspec.Struct, frozen=True, omit_defaults=True):
    file: str
    note: str = ""
    """The digest of the note as the file last had it."""
    words: str = ""
    """The digest of its text alone."""
    id: str = ""
    """Its id in the shared file."""
    said: dict[str, str] = {}
    """The digest of each value that the file last gave, which tells the person's edits from the file's."""
    gone: Literal["", "forgotten", "kept"] = ""
    """What became of the memory when the note left the file."""

    def fields(self) -> dict[str, Any]:
        return {FOLLOWED: msgspec.to_builtins(self)}

    def differs(self, name: str, fields: Fields) -> bool:
        """Check whether these fields have another value than the file last gave."""
        return self.said.get(name) != said(fields, (name,)).get(name)


def link_of(record: Record) -> Link | None:
    stored = record.fields.get(FOLLOWED)
    return msgspec.convert(stored, Link) if stored else None


def link_to(file: str, note: Note, fields: Fields) -> Link:
    note_id = note.source if file == SHARED_FILE and ":" not in note.source else ""
    return Link(file, note_digest(note), words_digest(note.text), note_id, said(fields))


def versions_seen(record: Record) -> set[str]:
    """Return the digests of the versions of its note that this store has taken in or written."""
    return {link.get("note", "") for revision in record.revisions if (link := revision.fields.get(FOLLOWED))}


def note_digest(note: Note) -> str:
    shown = (note.text, note.title, note.kind, note.topic, note.importance, note.guard, note.tags)
    return digest(msgspec.json.encode([*shown, *(getattr(note, name) for name in LISTS)]).decode())[:16]


def words_digest(text: str) -> str:
    return dedupe_key(text)[:16]


def value_in(fields: Fields, name: str) -> Any:
    return list(members(fields, TAG)) if name == "tags" else value_of(fields.get(name), name)


def said(fields: Fields, names: tuple[str, ...] = FOLLOWING) -> dict[str, str]:
    values: Mapping[str, Any] = {name: value_in(fields, name) for name in names}
    return {
        name: short_id(digest(msgspec.json.encode(value).decode()))
        for name, value in values.items()
        if value != value_in({}, name)
    }
