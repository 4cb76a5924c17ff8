"""Reads a user's JSON and TOML settings, and adds and removes vmem's part while every other byte stays."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from vmem.config import jsonc
from vmem.errors import ConfigError
from vmem.learning.transcripts.rows import MalformedError, parse, shaped, text_at

_HEADER = re.compile(r"^[ \t]*\[.*\][ \t]*(?:#.*)?\r?$", re.MULTILINE)
_NOT_A_SETTING = re.compile(r"\s*(?:#.*)?\s*")


class JsonEntry(Struct, frozen=True):
    """A member of an object in a user's JSONC file or, with no key, an item of an array."""

    path: Path
    sections: tuple[str, ...]
    key: str | None
    value: Any

    def added_to(self, text: str) -> str:
        """Write the entry. What the user added to an earlier one stays."""
        earlier, value = (
            self.key and jsonc.entries_at(jsonc.parse(text), (*self.sections, self.key)),
            self.value,
        )
        if isinstance(earlier, dict):
            value = earlier | {
                key: earlier[key] | ours
                if isinstance(ours, dict) and isinstance(earlier.get(key), dict)
                else ours
                for key, ours in value.items()
            }
        return jsonc.with_entry(text, self.sections, self.key, value)

    def removed_from(self, text: str) -> str:
        return jsonc.without_entry(text, self.sections, self.key, self.value)


class TomlTable(Struct, frozen=True):
    path: Path
    names: tuple[str, ...]
    values: Mapping[str, Any] = {}

    def added_to(self, text: str) -> str:
        """Write the table at the end. What the user added to an earlier one stays."""
        import tomlkit.items

        if not isinstance(earlier := jsonc.entries_at(_toml(text).unwrap(), self.names) or {}, dict):
            raise ValueError(f"{'.'.join(self.names)} is not a table")
        if (values := {**earlier, **self.values}) == earlier:
            return text
        document = _toml(text := self.removed_from(text))
        if isinstance(holder := jsonc.entries_at(document, self.names[:-1]), tomlkit.items.InlineTable):
            holder[self.names[-1]] = values
            return self._checked(text, _mark_of(text) + document.as_string(), values)
        nested = values
        for name in reversed(self.names):
            nested = {name: nested}
        table = "\n" * bool(text) + tomlkit.dumps(nested)
        if text and not text.endswith(
            "\n"
        ):  # A file keeps that lack, so that removing the table restores it.
            table = table.removesuffix("\n")
        return self._checked(text, text + table.replace("\n", "\r\n" if "\r\n" in text else "\n"), values)

    def removed_from(self, text: str) -> str:
        if jsonc.entries_at(document := _toml(text), self.names) is None:
            return text
        if (edited := self._without_lines(text)) == text:  # It is inline, or made of dotted keys.
            del jsonc.entries_at(document, self.names[:-1])[self.names[-1]]
            edited = _mark_of(text) + document.as_string()
        return self._checked(text, edited, None)

    def _without_lines(self, text: str) -> str:
        """Cut the table out. tomlkit would drop the comments after it, and reorder arrays of tables."""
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
        return edited

    def _begins_at(self, header: re.Match[str]) -> bool:
        try:
            if jsonc.entries_at(_toml(header[0].strip()), self.names) is None:
                return False
            _toml(header.string[: header.start()])
        except ValueError:  # A line within an array or a string.
            return False
        return True

    def _checked(self, text: str, edited: str, values: Mapping[str, Any] | None) -> str:
        with suppress(ValueError):
            before, after = _toml(text).unwrap(), _toml(edited).unwrap()
            if jsonc.entries_at(after, self.names) == values and _rest(before, self.names) == _rest(
                after, self.names
            ):
                return edited
        raise ValueError("its layout cannot be edited safely")


def _toml(text: str) -> Any:
    import tomlkit.exceptions

    try:
        return tomlkit.parse(text.removeprefix("\ufeff"))
    except tomlkit.exceptions.TOMLKitError as error:
        raise ValueError(error) from None


def _mark_of(text: str) -> str:
    """Return the byte order mark that the text begins with, if it has one."""
    return "\ufeff" * text.startswith("\ufeff")


def _rest(table: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """Return all but the table at `names`, and but the tables that only hold it."""
    inner = table.get(names[0], {})
    rest = {name: value for name, value in table.items() if name != names[0]}
    if len(names) > 1 and isinstance(inner, dict) and (kept := _rest(inner, names[1:])):
        rest[names[0]] = kept
    return rest


def read(path: Path) -> str:
    """Read a file, and carry through any bytes that are not UTF-8, as in a comment saved in GBK."""
    with changing(path):
        return path.read_bytes().decode("utf-8", "surrogateescape") if path.exists() else ""


def read_json(path: Path) -> dict[str, Any]:
    with understanding(path):
        return jsonc.parse(read(path))


def read_toml(path: Path) -> dict[str, Any]:
    """Return a file's values, which the caller must not change."""
    with understanding(path):
        return _toml_values(read(path))


@lru_cache(maxsize=8)
def _toml_values(text: str) -> dict[str, Any]:
    return dict(_toml(text).unwrap())


def host_state(path: Path) -> dict[str, Any]:
    """Return a file of plain JSON that a host writes, which the caller must not change. It may be large."""
    try:
        return _state(path, (found := path.stat()).st_mtime_ns, found.st_size)
    except (OSError, MalformedError):
        return {}


@lru_cache(maxsize=8)
def _state(path: Path, *_version: int) -> dict[str, Any]:
    return shaped(parse(path.read_bytes()), dict[str, Any])


def setting(path: Path, name: str) -> str:
    """Return the text at a dotted name in a JSON file, or nothing if the host could not read it either."""
    with suppress(ConfigError):
        return text_at(read_json(path), name)
    return ""


@contextmanager
def changing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ConfigError("Cannot change {path}: {reason}.", path=path, reason=error.strerror) from error


@contextmanager
def understanding(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, RecursionError) as error:
        reason = str(error).replace("<string>:", "line ")
        raise ConfigError(
            "{path} was left as it is: {reason}. Fix it, and try again.", path=path, reason=reason
        ) from error
