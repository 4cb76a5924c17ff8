"""Triggers say at which of an agent's actions a note is sent. They are given, or derived from its text."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice, takewhile
from typing import Any, Literal

from msgspec import Struct

from vmem.model.command_patterns import command_anchor
from vmem.model.file_patterns import matches, path_anchors, pattern_anchors

_READ_CHARACTERS = 4000
_MOST = 40
_URL = re.compile(r"\w{2,10}://\S+")
_PLACEHOLDER = re.compile(r"<[\w-]{1,40}>|\{[\w-]{0,40}\}")
_WORD = re.compile(r"[\w.@*/-]++", re.ASCII)
_FILE_NAME = re.compile(r"(?:[\w*@-][\w*.@-]*)?\.[A-Za-z][A-Za-z0-9]{0,11}|[A-Z]\w*file")
_SIGN_OF_A_PATH = re.compile(r"[/\\]|\.[A-Za-z]|file")
_ABBREVIATION = re.compile(r"(?:\w\.)+\w")
_IDENTIFIER = re.compile(r"[A-Z][a-z0-9]+(?:[A-Z]+[a-z0-9]*)+|[a-z][a-z0-9]+(?:[A-Z_][a-z0-9]+)+")
_CODE = re.compile(r"`([^`\n]{1,200})`")
_FENCED = re.compile(r"```(?:bash|sh|shell|console|zsh)?\n([^`]*)")
_PROGRAM = re.compile(r"(?:\./)?[a-z][\w./-]*")
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9:_-]*")
# Outside code marks, only these are taken for commands: none of them is also an English word.
_IN_PROSE = re.compile(
    r"\b(?:cargo|docker|dotnet|gh|git|gradle|helm|kubectl|mvn|npm|pip|pnpm|terraform|uv|yarn)"
    r" (?:run )?[a-z][a-z0-9:_-]*[a-z0-9]",
    re.ASCII,
)


def mentioned_paths(text: str) -> list[str]:
    """Return the paths, globs and file names in a text. Each may lie at any depth of the checkout."""
    if not _SIGN_OF_A_PATH.search(text, 0, _READ_CHARACTERS):  # Most notes, and a large import has many.
        return []
    text = _PLACEHOLDER.sub("*", _URL.sub(" ", text[:_READ_CHARACTERS]))
    text = re.sub(r"(?<=[\w.])\\", "/", text)  # As in db\migrations\.
    in_code = " ".join(_CODE.findall(text))
    found = []
    for word in _WORD.findall(text.replace("**", " ") if "**/" not in text and "/**" not in text else text):
        path = word.rstrip(".").removeprefix("./").lstrip("/")
        if path.isalnum() and not path.endswith("file"):  # Nearly every word.
            continue
        name = path.rpartition("/")[2]
        is_file = _FILE_NAME.fullmatch(name) and not _ABBREVIATION.fullmatch(name)
        # In prose, one slash between two words is mostly "or".
        is_folder = "/" in path and (path.endswith("/") or path.count("/") > 1 or path in in_code)
        if (is_file or is_folder) and ".." not in path and re.search("[A-Za-z]", path):
            found.append(path.rstrip("/"))
    return list(dict.fromkeys(found))[:_MOST]


def mentioned_names(text: str) -> list[str]:
    """Return the identifiers in a text, since a class or module often has a file of that name."""
    words = re.findall(r"\b[A-Za-z][a-z0-9]++[A-Z_]\w*", text[:_READ_CHARACTERS], re.ASCII)
    return list(dict.fromkeys(word for word in words if _IDENTIFIER.fullmatch(word)))[:_MOST]


def name_key(name: str) -> str:
    """Return the same key for `OrderState`, `order_state` and `src/order-state.ts`."""
    return re.sub(r"[\W_]", "", name.rpartition("/")[2].lstrip(".").partition(".")[0]).lower()


def mentioned_commands(text: str) -> list[str]:
    """Return each command in a text, as its program and up to two subcommands."""
    text = text[:_READ_CHARACTERS]
    lines = [*_CODE.findall(text), *(line for code in _FENCED.findall(text) for line in code.splitlines())]
    found = []
    for words in (piece.split() for line in lines for piece in line.removeprefix("$ ").split("&&")):
        if len(words) > 1 and _PROGRAM.fullmatch(words[0]) and words[1][0] not in "=:{(+<>":
            found.append(" ".join([words[0], *islice(takewhile(_SUBCOMMAND.fullmatch, words[1:]), 2)]))
    return list(dict.fromkeys([*found, *_IN_PROSE.findall(_CODE.sub(" ", text))]))[:_MOST]


ERROR_ANCHOR = "! "

_AGENTS_FOLDER = re.compile(r"(?<=/)\.(?!github/)|(?<=/)\.github/(?:copilot-)?instructions")
_RULE_FILE = re.compile(r"/(?:AGENTS|CLAUDE|GEMINI|QWEN)[.\w]*\.md$|/\.[^/]*rules|/\.[^/]+/")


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


def governed_folder(source: str) -> str:
    """Return the folder to which the notes of this file keep, if it is a rule file of a subfolder."""
    return source_folder(source) if _RULE_FILE.search(f"/{source}") else ""


def file_keys(path: str) -> set[str]:
    """Return the anchors of every trigger that could cover this path."""
    return {*path_anchors(path), f"= {name_key(path)}"}


def comparable_output(text: str) -> str:
    return " ".join(text.casefold().split())


def _globs(path: str) -> list[str]:
    path = path if path.startswith("**/") else f"**/{path}"
    return [path] if "." in path.rpartition("/")[2][1:] or path.endswith("*") else [f"{path}/**"]
