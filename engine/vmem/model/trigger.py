"""Triggers say at which of an agent's actions a note is sent. They are given, or derived from its text."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct

from vmem.model.command_patterns import command_anchor
from vmem.model.file_patterns import matches, path_anchors, pattern_anchors
from vmem.model.mentions import mentioned_commands, mentioned_names, mentioned_paths, name_key

ERROR_ANCHOR = "! "

_AGENTS_FOLDER = re.compile(r"(?<=/)\.(?!github/)|(?<=/)\.github/(?:copilot-)?instructions")


class TriggerKind(Struct, frozen=True):
    name: Literal["file", "command", "error"]
    field: str
    """What its list is called in records, formats, JSON and tools."""
    separators: str
    """The marks that end an item in a typed list. The first is the one that is shown."""
    has_exclusions: bool
    """An item that starts with `!` is an exception."""

    def excludes(self, item: str) -> bool:
        return self.has_exclusions and item.startswith("!")

    def join(self, items: Iterable[str]) -> str:
        return f"{self.separators[0]} ".join(items)


TRIGGER_KINDS = (
    TriggerKind("file", "files", ",，、", has_exclusions=True),
    TriggerKind("command", "commands", ";", has_exclusions=True),
    TriggerKind("error", "errors", ";", has_exclusions=False),
)
"""Validation, formats and forms follow this table. CONTRIBUTING.md says what else a new kind needs."""


class Trigger(Struct, frozen=True):
    kind: Literal["file", "name", "command", "error", "words", "collection"]
    """A `name` is an identifier that a file may be named after. `words` are shared with a failure."""
    pattern: str
    subject: str = ""
    """The file or the command that it matched, if it did."""
    derived: bool = False
    """vmem took it from the note's text or source."""

    def covers(self, path: str) -> bool:
        if self.kind == "name":
            return name_key(path) == name_key(self.pattern)
        return self.kind == "file" and matches(self.pattern, path)

    @property
    def anchors(self) -> set[str]:
        """The keys under which it is indexed."""
        if self.kind == "command":
            return {command_anchor(self.pattern)}
        if self.kind == "error":
            return {ERROR_ANCHOR + comparable_output(self.pattern)}
        return {f"= {name_key(self.pattern)}"} if self.kind == "name" else pattern_anchors(self.pattern)


class Triggers(Struct, frozen=True, kw_only=True):
    """The triggers that a note was given. Every record that carries them extends this."""

    files: tuple[str, ...] = ()
    """Paths, folders and globs, from the project's root."""
    commands: tuple[str, ...] = ()
    """The first words of commands."""
    errors: tuple[str, ...] = ()
    """Literal pieces of error output."""

    @property
    def trigger_lists(self) -> dict[str, Any]:
        """Each kind's items by field, to pass on to another record as keywords."""
        return {kind.field: getattr(self, kind.field) for kind in TRIGGER_KINDS}

    @property
    def trigger_items(self) -> list[str]:
        """All kinds' items as they were written, exclusions too."""
        return [item for items in self.trigger_lists.values() for item in items]

    @property
    def given_triggers(self) -> list[Trigger]:
        return [
            Trigger(kind.name, item)
            for kind in TRIGGER_KINDS
            for item in getattr(self, kind.field)
            if not kind.excludes(item)
        ]

    @property
    def has_triggers(self) -> bool:
        """Whether it was given any, other than exclusions."""
        return bool(self.given_triggers)


@lru_cache(maxsize=4096)
def derived_triggers(content: str, source: str) -> tuple[Trigger, ...]:
    """Return the triggers of a note that was given none: what it names, and the folder of its source."""
    folder = source_folder(source)
    globs = [
        *([folder] if folder else []),
        *(glob for path in mentioned_paths(content) for glob in _globs(path)),
    ]
    return (
        *(Trigger("file", glob, derived=True) for glob in globs),
        *(Trigger("name", name, derived=True) for name in mentioned_names(content)),
        *(Trigger("command", prefix, derived=True) for prefix in mentioned_commands(content)),
    )


def source_folder(source: str) -> str:
    """Return the folder that a rule file governs. One in an agent's own folder governs its parent."""
    return _AGENTS_FOLDER.split(f"/{source}", maxsplit=1)[0].rpartition("/")[0][1:]


def file_keys(path: str) -> set[str]:
    """Return the anchors of every trigger that could cover this path."""
    return {*path_anchors(path), f"= {name_key(path)}"}


def comparable_output(text: str) -> str:
    return " ".join(text.casefold().split())


def _globs(path: str) -> list[str]:
    path = path if path.startswith("**/") else f"**/{path}"
    return [path] if "." in path.rpartition("/")[2][1:] or path.endswith("*") else [f"{path}/**"]
