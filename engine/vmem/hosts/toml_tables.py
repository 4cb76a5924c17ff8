"""Adds and removes one table in a user's TOML text, and leaves every other character as it was."""

import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from vmem.config.jsonc import entries_at

_HEADER = re.compile(r"^[ \t]*\[.*\][ \t]*(?:#.*)?\r?$", re.MULTILINE)
_NOT_A_SETTING = re.compile(r"\s*(?:#.*)?\s*")


class Table(Struct, frozen=True):
    path: Path
    names: tuple[str, ...]
    values: Mapping[str, Any] = field(default_factory=dict)

    def added_to(self, text: str) -> str:
        """Write the table at the end. What the user added to an earlier one stays."""
        earlier = entries_at(parse(text), self.names) or {}
        if not isinstance(earlier, dict):
            raise ValueError(f"{'.'.join(self.names)} is not a table")
        if (values := {**earlier, **self.values}) == earlier:
            return text
        text, newline = self.removed_from(text), "\r\n" if "\r\n" in text else "\n"
        lines = [f"[{'.'.join(map(_key, self.names))}]", *map(_setting, values.items())]
        # A file keeps its lack of a last line break, so that removing the table restores it.
        ending = newline if text.endswith("\n") or not text else ""
        return self._checked(text, text + (text and newline) + newline.join(lines) + ending, values)

    def removed_from(self, text: str) -> str:
        if entries_at(parse(text), self.names) is None:
            return text
        edited, headers = text, list(_HEADER.finditer(text))
        ends = [*(header.start() for header in headers), len(text)][1:]
        for header, end in reversed(list(zip(headers, ends, strict=True))):
            if self._begins_at(header):
                lines = text[header.start() : end].splitlines(keepends=True)
                while _NOT_A_SETTING.fullmatch(lines[-1]):  # These lead in to the next table.
                    end -= len(lines.pop())
                before = edited[: header.start()]
                if re.search(r"\n\r?\n\Z", before[-3:]) or not lines[-1].endswith("\n"):
                    before = before.removesuffix("\n").removesuffix("\r")
                edited = before + edited[end:]
        return self._checked(text, edited, None)

    def _begins_at(self, header: re.Match[str]) -> bool:
        try:
            if entries_at(parse(header[0].strip()), self.names) is None:
                return False
            parse(header.string[: header.start()])
        except ValueError:  # A line within an array or a string.
            return False
        return True

    def _checked(self, text: str, edited: str, values: Mapping[str, Any] | None) -> str:
        before, after = parse(text), parse(edited)
        if entries_at(after, self.names) != values or _rest(before, self.names) != _rest(after, self.names):
            raise ValueError("its layout cannot be edited safely")
        return edited


def parse(text: str) -> dict[str, Any]:
    return tomllib.loads(text.lstrip("\ufeff"))


def _rest(table: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """Return all but the table at `names`, and but the tables that only hold it."""
    inner = table.get(names[0], {})
    rest = {name: value for name, value in table.items() if name != names[0]}
    if len(names) > 1 and isinstance(inner, dict) and (kept := _rest(inner, names[1:])):
        rest[names[0]] = kept
    return rest


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _setting(item: tuple[str, Any]) -> str:
    return f"{_key(item[0])} = {_value(item[1])}"


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(map(_setting, value.items()))} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)
