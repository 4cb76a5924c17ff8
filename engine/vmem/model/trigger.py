"""Triggers say at which of an agent's actions a note is sent. They are given, or derived from its text."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from vmem.model.command_patterns import command_anchor
from vmem.model.file_patterns import matches, path_anchors, pattern_anchors
from vmem.model.mentions import mentioned_commands, mentioned_names, mentioned_paths, name_key

ERROR_ANCHOR = "! "

_AGENTS_FOLDER = re.compile(r"(?<=/)\.(?!github/)|(?<=/)\.github/(?:copilot-)?instructions")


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


def given_triggers(
    files: tuple[str, ...], commands: tuple[str, ...], errors: tuple[str, ...]
) -> list[Trigger]:
    return [
        *(Trigger("file", pattern) for pattern in files if not pattern.startswith("!")),
        *(Trigger("command", prefix) for prefix in commands if not prefix.startswith("!")),
        *(Trigger("error", piece) for piece in errors),
    ]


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
