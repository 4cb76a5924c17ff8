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
_NULLS = ("null", "Null", "NULL", "~")


class FrontMatter(Struct, frozen=True):
    fields: dict[str, Any]
    """Strings, lists and mappings only: `true` is the string "true"."""
    body: str
    lines: int = 0
    """How many lines of the file come before the body."""

    def value(self, name: str) -> str | None:
        """Return the field's text, or None if it is missing, empty or not text."""
        found = self.fields.get(name)
        return found if found and isinstance(found, str) and found not in _NULLS else None

    def items(self, name: str) -> tuple[str, ...]:
        """Return a list's items or a text, split at commas. A glob's `{ts,tsx}` stays whole."""
        found = self.fields.get(name)
        texts = (text for text in (found if isinstance(found, list) else [found]) if isinstance(text, str))
        return tuple(item for text in texts for item in _items(text) if item and item not in _NULLS)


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
    # YAML would drop `!generated/**` as a tag, and a list of `a.{b,c}` is not YAML.
    if not re.search(r"(?m)^\s*(?:- +)?!|\A\[[^\"']*\{", value):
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
    """Split at line ends, and at commas outside braces."""
    items, depth = [""], 0
    for piece in re.split(r"(\\.|[{},\n])", _COMMENT.sub("", text)):
        depth = max(depth + (piece == "{") - (piece == "}"), 0)
        if piece == "\n" or (piece == "," and not depth):
            items.append("")
        else:
            items[-1] += piece
    return list(map(_unquoted, items))


def _unquoted(item: str) -> str:
    return item.strip().strip("\"'")
