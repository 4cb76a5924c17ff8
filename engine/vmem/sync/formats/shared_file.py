"""The Markdown file through which a team shares notes. A change touches only its own notes' lines."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import dropwhile, pairwise
from typing import Any

from vmem.errors import InvalidInputError
from vmem.model.bundle import SHARED_FILE, Note
from vmem.model.ids import digest
from vmem.model.memory import DEFAULTS, KINDS, LISTS, TRIGGERS, Memory
from vmem.sync.formats.markdown_text import from_inline, inline, text_of, written
from vmem.text.markdown import MarkedSection, marked_sections
from vmem.text.secrets import without_private

_HEADER = "<!-- vmem-shared 1 -->"
_INTRODUCTION = """# Shared notes

What this team wants its coding agents to know. `vmem share ID` adds a note and `vmem unshare ID` removes one.
You can edit this file too: keep each `##` heading with the comment under it. Teammates review every change.
"""
# Git reports a conflict when two branches add lines at one place, so a note follows any note or slot.
# With no slots, two additions to a file of four notes conflict one time in five, and with 32 one in fifty.
_SLOTS = 32
_SLOT = re.compile(r"<!-- vmem-slot \d+ -->\s*\Z")
_MARKER = re.compile(r"<!-- vmem ([0-9a-f]{8,32}) -->\s*\Z")
_CODE_SPAN = re.compile(r"(?<!`)(`++)(.+?)(?<!`)\1(?!`)")
_LISTS = (*LISTS, "tags")
_DETAILS = (*_LISTS, "guard", "kind", "topic", "importance")
_NAME = rf"\b(?i:({'|'.join(_DETAILS)})):"
_DETAIL = re.compile(rf"> ?{_NAME}")
_DETAIL_OR_CODE = re.compile(rf"(?<!`)(`++).+?(?<!`)\1(?!`)|(?<!\S){_NAME}")
# A formatter turns `__init__` into `**init**`, and `*.ts` into `\*.ts`.
_STABLE = re.compile(rf"(?s){_CODE_SPAN.pattern}|\*\*\w[^*]{{0,200}}\*\*|(?<=[^\W_])_(?=[^\W_])")
_LONGEST_DETAILS = 120_000


def has_header(text: str) -> bool:
    return text.lstrip().startswith("<!-- vmem-shared ")


def read(text: str) -> tuple[list[Note], tuple[str, ...]]:
    """Return the notes, each with its id as `source`, and what was left out."""
    if not text.lstrip().startswith(_HEADER):
        raise InvalidInputError("{file} was written by a newer vmem. Upgrade vmem.", file=SHARED_FILE)
    visible, notices = without_private(text, SHARED_FILE)
    _, *sections = marked_sections(visible.split("\n"), _MARKER, _SLOT)
    notes: list[Note] = []
    skipped = list(notices)
    for section in sections:
        try:
            notes += _note(section)
        except ValueError as error:
            skipped.append(f"{SHARED_FILE}, line {section.start + 1}: {error}")
    return notes, tuple(skipped)


def updated(text: str, notes: Mapping[str, Memory | None]) -> str:
    """Return the text with these notes under their ids. None removes one. Empty text starts a file."""
    slots = "".join(f"<!-- vmem-slot {number} -->\n" for number in range(_SLOTS - len(notes)))
    lines = (text or f"{_HEADER}\n{_INTRODUCTION}\n{slots}").strip().split("\n")
    found = list(marked_sections(lines, _MARKER, _SLOT))
    sections = [list(lines[section.start : section.end]) for section in found]
    for section, note_id in zip(sections, map(_id_in, found), strict=True):
        if note_id in notes:
            section[:] = _lines(note_id, memory) if (memory := notes[note_id]) else []
    known = set(map(_id_in, found))
    if new := {note_id: memory for note_id, memory in notes.items() if memory and note_id not in known}:
        places = list(filter(None, sections))
        place = places[
            int(digest(*(memory.text for memory in new.values())), 16) % len(places) if text else 0
        ]
        place += [""] * bool(place[-1])
        place += [line for note_id, memory in new.items() for line in _lines(note_id, memory)]
    # A slot that has lost its last note needs no blank line.
    for section, following in pairwise([*(kept := list(filter(None, sections))), [""]]):
        if _SLOT.match(section[0]) and section[1:] == [""] and not following[0].startswith("##"):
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
    is_fragile = _DETAIL.match(memory.text) or re.search(r"[*_\\]", _STABLE.sub("", memory.text))
    return [
        f"## {memory.kind.capitalize() if names_kind else inline(memory.title)}",
        f"<!-- vmem {note_id} -->",
        *(f"> {name.capitalize()}: {value}" for name, value in details.items() if value),
        "",
        *written(memory.text, fenced=bool(is_fragile)).split("\n"),
        "",
    ]


def _code(value: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", value)), default=0))
    return f"{fence}{value}{fence}" if len(fence) == 1 else f"{fence} {value} {fence}"


def _id_in(section: MarkedSection) -> str:
    return marker[1] if (marker := _MARKER.match(section.marker)) else ""


def _details(body: Sequence[str]) -> tuple[dict[str, str], Sequence[str]]:
    """Return the values in the quotation above a note's text, however it is wrapped, and the other lines."""
    lines, joined = list(dropwhile(lambda line: not line.strip(), body)), ""
    while lines and lines[0].startswith(">") and (_DETAIL.match(lines[0]) or joined.endswith((",", ":"))):
        joined += " " + lines.pop(0)[1:].strip()
    if body[:1] == [""] and not any(map(str.strip, lines)):
        return {}, body  # The quotation is the note's text.
    names = [found for found in _DETAIL_OR_CODE.finditer(joined[:_LONGEST_DETAILS]) if found[2]]
    ends = [*(found.start() for found in names), _LONGEST_DETAILS][1:]
    return {n[2].lower(): joined[n.end() : end].strip() for n, end in zip(names, ends, strict=True)}, lines


def _note(section: MarkedSection) -> Iterator[Note]:
    title, (details, body) = from_inline(section.heading), _details(section.body)
    if not (text := text_of(body)):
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


def _items(value: str) -> tuple[str, ...]:
    """Return the code spans, or if a person wrote none, the words between commas."""
    items = [span[1] for span in _CODE_SPAN.findall(value)]
    return tuple(filter(None, map(str.strip, items or re.sub(r"\\(?=[*_])", "", value).split(","))))
