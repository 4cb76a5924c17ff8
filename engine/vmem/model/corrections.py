"""Lists the edits that would send a memory where it was missed, or keep it from where it was not wanted."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any, Literal

from msgspec import Struct

from vmem.model.command_patterns import commands_in, runs
from vmem.model.file_patterns import matches
from vmem.model.injection import Receipt, When
from vmem.model.memory import Edit, Memory
from vmem.model.trigger import TRIGGER_KINDS, Trigger, Triggers

_MOST_OF_A_KIND = 3
_LONGEST_CUE = 200
_LONGEST_ERROR = 80
_VARYING = re.compile(r"(?<!\S)\S*?(?:[/\\]|\d:\d\d:|\.[a-z]+:\d|\[redacted)\S*|line \d+")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
_FIELDS: dict[str, str] = {
    "name": "files",
    "words": "files",
    **{kind.name: kind.field for kind in TRIGGER_KINDS},
}

STANDING = Edit(kind="preference", **Triggers().trigger_lists)
"""Makes a memory a standing rule, which is sent at the start of every session."""


class Correction(Struct, frozen=True):
    kind: Literal["file", "folder", "command", "error", "prompt", "always", "trigger"]
    value: str
    """The path, command prefix, error, cue or pattern that it is about."""
    edit: Edit
    at_start: bool | None = None
    """Whether the memory would be in a session's first block from then on, if that changes."""


def widenings(memory: Memory, when: When, receipts: Sequence[Receipt]) -> list[Correction]:
    """Return the triggers that would have sent the memory at these moments, the first moment's first."""
    found: dict[tuple[str, str], Correction] = {}
    for each in (each for receipt in receipts for each in _widenings_at(memory, when, receipt)):
        if sum(kind == each.kind for kind, _ in found) < _MOST_OF_A_KIND:
            found.setdefault((each.kind, each.value), each)
    ordered = list(found.values())
    if not memory.guard and when.start not in ("pinned", "standing"):
        ordered.append(Correction("always", "", STANDING))
    return ordered


def narrowings(memory: Memory, trigger: Trigger, receipt: Receipt) -> list[Correction]:
    """Return the ways to keep this trigger from sending the memory here again, the narrowest first."""
    if (field := _FIELDS.get(trigger.kind)) is None:
        return []
    own: tuple[str, ...] = getattr(memory, field)
    found = [
        Correction(kind, value, _setting({field: [*own, f"!{value}"]}))
        for kind, value in _parts_of(trigger, receipt.action.command if receipt.action else "")
        if value not in own and f"!{value}" not in own
    ]
    if trigger.pattern in own and not (memory.guard and own == (trigger.pattern,) and field == "commands"):
        edit = _setting({field: [item for item in own if item != trigger.pattern]})
        found.append(Correction("trigger", trigger.pattern, edit, len(memory.given_triggers) == 1 or None))
    return found


def with_trigger(memory: Memory, field: str, value: str) -> Edit:
    """Return the edit that adds a trigger, and lifts the exclusions that would defeat it.

    It takes the place of vmem's and the chat model's guesses, which must not pass for the person's choice.
    """
    guessed = memory.triggers_by == "model"
    lists = {
        kind.field: [item for item in getattr(memory, kind.field) if kind.excludes(item) or not guessed]
        for kind in TRIGGER_KINDS
    }
    lists[field] = [
        *(item for item in lists[field] if item != value and not _excludes(item, field, value)),
        value,
    ]
    return _setting(lists)


def _excludes(item: str, field: str, value: str) -> bool:
    if not item.startswith("!"):
        return False
    if field == "files":
        return matches(item[1:], value)
    return any(runs(item[1:], command) for command in commands_in(value))


def _widenings_at(memory: Memory, when: When, receipt: Receipt) -> Iterator[Correction]:
    at_start = False if when.start == "standing" else None
    if action := receipt.action:
        for piece in map(_steady_part, reversed(action.output.splitlines())):
            if piece and piece not in memory.errors:
                yield Correction("error", piece, with_trigger(memory, "errors", piece), at_start)
        for words in (command.words for command in commands_in(action.command)):
            if words[0] != "cd" and (prefix := _prefix(words)) not in memory.commands:
                yield Correction("command", prefix, with_trigger(memory, "commands", prefix), at_start)
        for kind, path in (place for file in action.files for place in _file_and_folder(file)):
            if path not in memory.files:
                yield Correction(kind, path, with_trigger(memory, "files", path), at_start)
    elif (cue := " ".join(receipt.prompt.split())[:_LONGEST_CUE].strip()) and cue not in memory.cues:
        yield Correction("prompt", cue, Edit(cues=[*memory.cues, cue]))


def _parts_of(trigger: Trigger, command: str) -> Iterator[tuple[Literal["file", "folder", "command"], str]]:
    """Yield what can be excluded: the file and its folder, or the command with one more word."""
    if trigger.subject:
        for kind, path in _file_and_folder(trigger.subject):
            if trigger.derived or not f"{trigger.pattern}/".startswith(f"{path}/"):
                yield kind, path
    elif trigger.kind == "command":
        ran = next((each.words for each in commands_in(command) if runs(trigger.pattern, each)), ())
        if len(ran) > (length := len(trigger.pattern.split())) and " " not in ran[length]:
            yield "command", " ".join(ran[: length + 1])
        if trigger.derived:
            yield "command", trigger.pattern


def _file_and_folder(path: str) -> Iterator[tuple[Literal["file", "folder"], str]]:
    yield "file", path
    if (folder := str(PurePosixPath(path).parent)) != ".":
        yield "folder", folder


def _steady_part(line: str) -> str:
    """Return the longest part of an error's line that has no path, time or line number, which would vary."""
    return max(_VARYING.split(line), key=len).strip(" :,()[]")[:_LONGEST_ERROR].strip()


def _prefix(words: Sequence[str]) -> str:
    """Return the program with its subcommand, if it has one."""
    return " ".join([words[0], *filter(_SUBCOMMAND.fullmatch, words[1:2])])


def _setting(lists: dict[str, Any]) -> Edit:
    return Edit(**lists)
