"""The settings at the top of a Markdown file, which are YAML or nearly so."""

import re
from itertools import pairwise
from typing import Any

from msgspec import Struct

from vmem.errors import InvalidInputError

MAX_FRONT_MATTER_LENGTH = 20_000
_OPENING = re.compile(
    r"\n*---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*+(?:[\"']?[\w$.-]+[\"']? ?:|---[ \t]*(?:\n|\Z)))"
)
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)
_ENTRY_START = re.compile(r"^(?![\s#\]}]|-\s|\Z)", re.MULTILINE)
_NAME = re.compile(r"([\w$.-]+) ?:(.*)", re.DOTALL)
_COMMENT = re.compile(r" # .*")
_LIST_ITEM = re.compile(r"(?:\{[^{}]*\}|[^,\n])+")


class FrontMatter(Struct, frozen=True):
    fields: dict[str, Any]
    """Strings, lists and mappings only: `true` is the string "true"."""
    body: str
    lines: int = 0
    """How many lines of the file come before the body."""

    def value(self, name: str) -> str | None:
        """Return the field's text, or None if it is missing, empty or not text."""
        found = self.fields.get(name)
        return found if found and isinstance(found, str) else None

    def items(self, name: str) -> tuple[str, ...]:
        """Return a list, or text split at commas. A glob's `{ts,tsx}` stays whole."""
        found = self.fields.get(name)
        if not isinstance(found, list):
            found = _items(self.value(name) or "")
        return tuple(item for item in found if item and isinstance(item, str))


def split_front_matter(text: str, source: str) -> FrontMatter:
    """Split text whose lines end in LF. Broken front matter is an InvalidInputError that names the line."""
    if not (opening := _OPENING.match(text)):
        return FrontMatter({}, text)

    def broken(template: str, offset: int) -> InvalidInputError:
        return InvalidInputError(template, source=source, line=text.count("\n", 0, offset) + 1)

    start = opening.end()
    if not (closing := _CLOSING.search(text, start)) or closing.start() > MAX_FRONT_MATTER_LENGTH:
        raise broken("{source}, line {line}: the front matter is never closed. End it with ---.", start - 1)
    fields: dict[str, Any] = {}
    starts = [match.start() for match in _ENTRY_START.finditer(text, start, closing.start())]
    for first, last in pairwise([*starts, closing.start()]):
        if (entry := _entry(text[first:last])) is None:
            raise broken("{source}, line {line}: the front matter is broken. Write `name: value`.", first)
        fields |= entry
    return FrontMatter(fields, text[closing.end() :], text.count("\n", 0, closing.end()))


def _entry(written: str) -> dict[str, Any] | None:
    import yaml

    named = _NAME.match(written)
    value = named[2].strip() if named else ""
    # YAML would read `!generated/**` as a tag, and drop it.
    if not re.search(r"(?m)^\s*(?:- +)?!", value):
        try:
            if isinstance(entry := yaml.load(written, yaml.BaseLoader), dict):
                return entry
        except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
            pass
    # Cursor writes `globs: *.ts` and agents write `description: Fix: the port`, and neither is YAML.
    if not named or _is_left_open(value):
        return None
    if value.startswith("- "):
        return {
            named[1]: [
                _unquoted(line.strip().removeprefix("- ")) for line in _COMMENT.sub("", value).split("\n")
            ]
        }
    if value.startswith("[") and value.endswith("]"):
        return {named[1]: _items(value[1:-1])}
    return {named[1]: " ".join(value.split())}


def _is_left_open(value: str) -> bool:
    closer = {"[": "]", "{": "}", '"': '"', "'": "'"}.get(value[:1])
    return closer is not None and closer not in value[1:]


def _items(text: str) -> list[str]:
    return [_unquoted(item) for item in _LIST_ITEM.findall(_COMMENT.sub("", text))]


def _unquoted(item: str) -> str:
    return item.strip().strip("\"'")
