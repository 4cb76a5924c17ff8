"""Turns a note into the fields of a memory, without the lines of notes that the person forgot."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import PurePath
from statistics import harmonic_mean
from typing import Any

from msgspec.structs import replace

from vmem.model.bundle import Note
from vmem.model.clock import now, to_millis
from vmem.model.memory import DEFAULTS, TAG, Draft
from vmem.model.revision import Fields, Record, set_fields
from vmem.ports.storage import VectorBackend
from vmem.sync.importers.markdown import with_subject
from vmem.text.cleaning import dedupe_key
from vmem.text.display import one_line
from vmem.text.markdown import code_lines
from vmem.text.overlap import TermIndex, held
from vmem.text.secrets import redact
from vmem.text.terms import query_terms
from vmem.validation import check_guard, checked_tags, stored_fields

_LEAST_SHARED = 0.5
_SHORTEST_LINE_BYTES = 12


def note_fields(note: Note) -> dict[str, Any]:
    """Return a note's fields, checked and redacted, other than its scope."""
    labels = (note.title or "", note.kind or "fact", note.topic or "", (), note.metadata)
    draft = replace(
        Draft(note.text, *labels, note.importance or 3, cues=note.cues, **note.trigger_lists),
        files=[path for path in note.files if not re.match(r"!?(?:[/\\]|[A-Za-z]:)", path)],
        guard=note.guard,
        source=note.file,
    )
    check_guard(note.guard, note.commands)
    return {
        **stored_fields(draft, PurePath),
        **set_fields(TAG, checked_tags(note.tags)),
        "triggers_by": note.triggers_by,
        "pinned": note.pinned,
        "expires": note.expires_at and to_millis(note.expires_at),
    }


def first_fields(note: Note, fields: Fields, scope_id: str, origin: str) -> dict[str, Any]:
    """Return what the first revision of a note's memory sets."""
    created = max(to_millis(min(note.created_at or now(), now())), 0)
    given = {name: value for name, value in fields.items() if value != DEFAULTS.get(name)}
    return given | {**note.approvals, "scope": scope_id, "origin": origin, "created": created}


def why_skipped(note: Note, reason: object) -> str:
    return f"“{one_line(redact(note.text[:2000]), 40)}”: {reason}"


class Subjects:
    """Puts a title into its note's text where equal texts under other titles would show as one memory."""

    def __init__(self, backend: VectorBackend, scope_id: str, notes: Iterable[Note]) -> None:
        self._titles: dict[str, set[tuple[str, str]]] = defaultdict(set)
        """For each text, the ids and titles of the memories that have it."""
        keys = {(dedupe_key(note.text), bool(note.title)) for note in notes}
        titled = {key for key, has_title in keys if has_title}
        for key in (key for key in titled if (key, False) in keys):
            self._titles[key].add(("", ""))
        found = backend.memories.ids_with_text(scope_id, titled)
        for memory in backend.memories.get([id_ for ids in found.values() for id_ in ids]).values():
            if memory.title and not memory.forgotten:
                self._titles[dedupe_key(memory.text)].add((memory.id, memory.title))

    def told_apart(self, fields: Fields, records: Collection[Record]) -> dict[str, Any]:
        """Return the fields, with the title moved into the text if need be. `records` hold the note now."""
        if not (title := fields["title"]):
            return dict(fields)
        text, own = with_subject(title, fields["text"]), {record.id for record in records}
        holders = self._titles[dedupe_key(fields["text"])]
        if any(id_ not in own and other != title for id_, other in holders) or any(
            revision.fields.get("text") == text for record in records for revision in record.revisions
        ):
            return {**fields, "text": text, "title": ""}
        holders.add(("", title))
        return dict(fields)


def rewordings(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Map each new text's index to that of the old text that it rewords: the two share half their terms."""
    if not (old and new):
        return {}
    old_terms, index = [query_terms(text).keys() for text in old], TermIndex[int]()
    for place, terms in enumerate(old_terms):
        index.add(place, terms)
    scored = []
    for place, terms in enumerate(query_terms(text).keys() for text in new):
        for other in index.nearest(terms, 10):
            score = harmonic_mean([held(terms, old_terms[other]), held(old_terms[other], terms)])
            scored += [(-score, place, other)] if score >= _LEAST_SHARED else []
    pairs: dict[int, int] = {}
    taken = set()
    for _, place, other in sorted(scored):
        if place not in pairs and other not in taken:
            pairs[place] = other
            taken.add(other)
    return pairs


def forgotten_lines(forgotten: Iterable[str], live: Iterable[str]) -> set[str]:
    """Return the keys of the lines of prose that only forgotten texts have."""
    keys = {key for text in forgotten for _, key in _lines(text) if key}
    return keys and keys - {key for text in live for _, key in _lines(text)}


def without_lines(text: str, keys: Collection[str]) -> str:
    """Return the text without these lines, or whole if it has no others."""
    return ("\n".join(line for line, key in _lines(text) if key not in keys).strip() if keys else "") or text


def _lines(text: str) -> Iterator[tuple[str, str]]:
    code = code_lines(lines := text.split("\n"))
    for place, line in enumerate(lines):
        is_telling = place not in code and len(line.strip().encode()) >= _SHORTEST_LINE_BYTES
        # A lead-in or a table's row means nothing without the lines around it.
        stands_alone = not line.startswith("|") and not line.rstrip("*_ ").endswith((":", "："))
        yield line, dedupe_key(line) if is_telling and stands_alone else ""
