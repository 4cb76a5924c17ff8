"""The Markdown file through which a team shares notes. A change touches only its own notes' lines."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from vmem.errors import InvalidInputError
from vmem.model.bundle import SHARED_FILE, Note
from vmem.model.ids import digest
from vmem.model.memory import DEFAULTS, KINDS, LISTS, TRIGGERS, Memory
from vmem.sync.formats import markdown_text
from vmem.sync.formats.escapes import from_inline, inline
from vmem.sync.formats.fences import Fences

_HEADER = "<!-- vmem-shared 1 -->"
_INTRODUCTION = """# Shared notes

What this team wants its coding agents to know. `vmem share` adds a note and `vmem unshare` removes one.
You can edit this file too: keep each `##` heading with the comment under it. Teammates review every change.
"""
# Git reports a conflict when two branches add lines at one place, so there are many places to add them.
_SLOTS = 32
_SLOT = re.compile(r"<!-- vmem-slot \d+ -->\s*")
_MARKER = re.compile(r"<!-- vmem ([0-9a-f]{8,32}) -->\s*")
_DETAIL = re.compile(r"> ?([A-Za-z]+): ?(.*)")
_CODE_SPAN = re.compile(r"(?<!`)(`++)(.+?)(?<!`)\1(?!`)")
_LISTS = (*LISTS, "tags")
_DETAILS = (*_LISTS, "guard", "kind", "topic", "importance")


def has_header(text: str) -> bool:
    return text.lstrip().startswith("<!-- vmem-shared ")


def read(text: str) -> tuple[list[Note], tuple[str, ...]]:
    """Return the notes, each with its id as `source`, and what was left out."""
    if not text.lstrip().startswith(_HEADER):
        raise InvalidInputError("{file} was written by a newer vmem. Upgrade vmem.", file=SHARED_FILE)
    visible, notices = markdown_text.without_private(text, SHARED_FILE)
    preamble, *sections = _sections(visible.split("\n"))
    notes: list[Note] = []
    skipped, number = list(notices), len(preamble) + 1
    for section in sections:
        try:
            notes += _note(section)
        except ValueError as error:
            skipped.append(f"{SHARED_FILE}, line {number}: {error}")
        number += len(section)
    return notes, tuple(skipped)


def updated(text: str, notes: Mapping[str, Memory | None]) -> str:
    """Return the text with these notes under their ids. None removes one. Empty text starts a file."""
    slots = "".join(f"<!-- vmem-slot {number} -->\n" for number in range(_SLOTS))
    sections = _sections((text.strip() or f"{_HEADER}\n{_INTRODUCTION}\n{slots.strip()}").split("\n"))
    known = set()
    for section in sections:
        if (note_id := _id_in(section)) in notes:
            known.add(note_id)
            section[:] = _lines(note_id, memory) if (memory := notes[note_id]) else []
    if new := {note_id: memory for note_id, memory in notes.items() if memory and note_id not in known}:
        places = [section for section in sections if section and _SLOT.fullmatch(section[0])] or sections[-1:]
        place = places[int(digest(*(memory.text for memory in new.values())), 16) % len(places)]
        place += [""] * bool(place and place[-1])
        place += [line for note_id, memory in new.items() for line in _lines(note_id, memory)]
    # A slot that has lost its last note needs no blank line.
    for section, following in zip(kept := list(filter(None, sections)), [*kept[1:], [""]], strict=True):
        if _SLOT.fullmatch(section[0]) and section[1:] == [""] and not following[0].startswith("##"):
            section.pop()
    return "\n".join(line for section in kept for line in section).rstrip() + "\n"


def _lines(note_id: str, memory: Memory) -> list[str]:
    # Without a title, the heading names the kind.
    names_kind = not memory.title
    details = {name: ", ".join(map(_code, getattr(memory, name))) for name in _LISTS} | {
        "guard": "yes" * memory.guard,
        "kind": memory.kind * (not names_kind and (memory.kind != "fact" or memory.title.lower() in KINDS)),
        "topic": memory.topic and _code(memory.topic),
        "importance": str(memory.importance) * (memory.importance != DEFAULTS["importance"]),
    }
    return [
        f"## {memory.kind.capitalize() if names_kind else inline(memory.title)}",
        f"<!-- vmem {note_id} -->",
        *(f"> {name.capitalize()}: {value}" for name, value in details.items() if value),
        "",
        *markdown_text.written(memory.text).split("\n"),
        "",
    ]


def _code(value: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", value)), default=0))
    return f"{fence}{value}{fence}" if len(fence) == 1 else f"{fence} {value} {fence}"


def _sections(lines: Sequence[str]) -> list[list[str]]:
    """Cut the lines at each note and each slot."""
    sections: list[list[str]] = [[]]
    fences = Fences()
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        is_heading, is_marker = line.startswith("## "), _MARKER.fullmatch(line)
        # These count even inside a fence, so that one left open cannot swallow the notes below.
        if _SLOT.fullmatch(line) or is_marker or (is_heading and _MARKER.fullmatch(following)):
            fences = Fences()
        has_heading = is_marker and [held[:3] for held in sections[-1] if held.strip()] == ["## "]
        if not fences.is_code(line) and (
            is_heading or _SLOT.fullmatch(line) or (is_marker and not has_heading)
        ):
            sections.append([])
        sections[-1].append(line)
    return sections


def _id_in(section: Sequence[str]) -> str:
    return next((marker[1] for line in section if (marker := _MARKER.fullmatch(line))), "")


def _note(section: Sequence[str]) -> Iterator[Note]:
    title = from_inline(section[0][3:].strip()) if section[0].startswith("## ") else ""
    body = [line for line in section[bool(title) :] if not (_MARKER.fullmatch(line) or _SLOT.fullmatch(line))]
    details: dict[str, str] = {}
    while body and (detail := _DETAIL.fullmatch(body[0])) and detail[1].lower() in _DETAILS:
        details[detail[1].lower()] = detail[2].strip()
        body.pop(0)
    if not (text := markdown_text.read(body)):
        if _id_in(section):
            raise ValueError("this note has no text")
        return
    if "kind" not in details and title.lower() in KINDS:
        details["kind"], title = title.lower(), ""
    if details.get("kind", "fact") not in KINDS or details.get("importance", "3") not in tuple("12345"):
        raise ValueError(f"the kind is one of {', '.join(KINDS)}, and the importance is from 1 to 5")
    values: dict[str, Any] = {name: _items(details.get(name, "")) for name in _LISTS}
    values |= {"kind": details.get("kind"), "topic": next(iter(_items(details.get("topic", ""))), None)}
    yield Note(
        text,
        _id_in(section),
        title or None,
        importance=int(details.get("importance", DEFAULTS["importance"])),
        guard=details.get("guard", "").lower() in ("yes", "true"),
        file=SHARED_FILE,
        triggers_by="file" if any(values[name] for name in TRIGGERS) else "",
        **values,
    )


def _items(written: str) -> tuple[str, ...]:
    """Return the code spans, or if a person wrote none, the words between commas."""
    items = [span[1] for span in _CODE_SPAN.findall(written[:120_000])] or written.split(",")
    return tuple(filter(None, map(str.strip, items)))
