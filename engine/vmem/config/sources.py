"""Reading each layer of configuration into checked, dotted keys."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec
from msgspec import Struct

from vmem.config.settings import KEYS, Key, bare
from vmem.errors import ConfigError, InvalidInputError
from vmem.text.cleaning import decode

PROJECT_FILE = ".vmem.jsonc"
MAX_FILE_BYTES = 100_000
_DATABASE_URL = "VMEM_DATABASE_URL"
_OTHER_VARIABLES = ("VMEM_HOME",)
_STRING = r'("(?:[^"\\]|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//.*|/\*[\s\S]*?\*/")
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[}}\]])")


class Value(Struct, frozen=True):
    key: str
    value: Any
    source: str


def read(path: Path) -> bytes:
    """Return a config file's bytes, or none if it does not exist."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise ConfigError("{path} cannot be read: {reason}.", path=path, reason=error.strerror) from error
    if len(data) > MAX_FILE_BYTES:
        raise ConfigError(
            "{path} is larger than the {limit:,} bytes that a config file may be.",
            path=path,
            limit=MAX_FILE_BYTES,
        )
    return data


def from_file(data: bytes, path: Path) -> list[Value]:
    tree = _parse(data, path) if data else {}
    tree.pop("$schema", None)
    return [value for name, branch in tree.items() for value in flatten(name, branch, str(path))]


def find_project_file(folder: Path) -> Path | None:
    """Return the nearest at or above `folder`, without leaving its repository or reaching the home folder."""
    if not folder.is_dir():
        return None
    folder, home = folder.resolve(), Path.home().resolve()
    for place in (folder, *folder.parents):
        if place != folder and place == home:
            break
        if (place / PROJECT_FILE).is_file():
            return place / PROJECT_FILE
        git = place / ".git"
        if git.is_dir() or (git.is_file() and b"/modules/" not in git.read_bytes()):
            break
    return None


def from_environment(environment: Mapping[str, str]) -> list[Value]:
    given = ((key, environment.get(key.variable)) for key in KEYS.values())
    values = [value for key, text in given if text for value in _from_text(key.name, text, key.variable)]
    if url := environment.get(_DATABASE_URL):
        chosen = {"backend.name": "pgvector", "backend.options.url": url}
        return [*(Value(key, value, _DATABASE_URL) for key, value in chosen.items()), *values]
    return values


def mistyped_variables(names: Iterable[str]) -> Iterator[str]:
    known = [_DATABASE_URL, *(key.variable for key in KEYS.values())]
    for name in names:
        if name not in known and name not in _OTHER_VARIABLES:
            import difflib

            for meant in difflib.get_close_matches(name, known, n=1, cutoff=0.85):
                yield f"{name} is not a setting and is ignored. Did you mean {meant}?"


def from_overrides(overrides: Sequence[str]) -> list[Value]:
    values: list[Value] = []
    for override in overrides:
        name, equals, text = override.partition("=")
        if not equals:
            raise ConfigError(
                "--override takes KEY=VALUE, such as profile=aggressive, not {override!r}.", override=override
            )
        values += _from_text(name.strip(), text, "--override")
    return values


def nearest(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that was most likely meant."""
    import difflib

    choices = sorted(known)
    # A key in the wrong section is as likely as a misspelt one.
    by_ending = {choice.rpartition(".")[2]: choice for choice in choices}
    found = difflib.get_close_matches(name, choices, n=1, cutoff=0.85)
    found += [by_ending[end] for end in difflib.get_close_matches(name.rpartition(".")[2], by_ending, n=1)]
    return next(iter(found + difflib.get_close_matches(name, choices, n=1)), None)


def nearest_hint(name: str, known: Iterable[str]) -> str:
    return f' Did you mean "{meant}"?' if (meant := nearest(name, known)) else ""


def _parse(data: bytes, path: Path) -> dict[str, Any]:
    # Every hook reads this file, and json5 takes longer over it than all the rest of a hook.
    with suppress(ValueError, RecursionError):
        plain = _TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1 ", data.decode()))
        if isinstance(tree := json.loads(plain, object_pairs_hook=_without_duplicates), dict):
            return tree
    return _parse_any(data, path)


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return table


def _parse_any(data: bytes, path: Path) -> dict[str, Any]:
    """Parse JSON5 in any encoding, or say what is wrong with it."""
    import json5

    try:
        # Within brackets, a file that is empty or all comments parses too.
        documents = json5.loads(f"[{decode(data, str(path))}\n]", allow_duplicate_keys=False)
    except InvalidInputError as error:
        raise ConfigError(error.message) from error
    except (ValueError, RecursionError) as error:
        reason = (
            str(error).replace("<string>:", "line ").replace('Unexpected "]" at column 1', "Unexpected end")
        )
        raise ConfigError(
            "{path} is not valid JSONC: {reason}. Fix it, or move it aside.", path=path, reason=reason
        ) from error
    if len(documents) > 1 or not all(isinstance(document, dict) for document in documents):
        raise ConfigError('{path} must hold one object, such as {{"profile": "balanced"}}.', path=path)
    return dict(*documents)


def parsed(name: str, text: str) -> Any:
    """Return the value of a variable or an override: its JSON, or else the text itself."""
    if name not in KEYS or bare(KEYS[name].type) not in (str, str | None):
        with suppress(msgspec.DecodeError, UnicodeError):
            return msgspec.json.decode(text)
    return text


def _from_text(name: str, text: str, source: str) -> Iterator[Value]:
    return flatten(name, parsed(name, text), source)


def flatten(name: str, value: Any, source: str) -> Iterator[Value]:
    """Yield the checked value of each dotted key at or under `name`."""
    table = next((key for key in KEYS.values() if key.entry_type and name.startswith(f"{key.name}.")), None)
    if table:
        yield _checked(Key(name, table.entry_type, None), value, source)
    elif name in KEYS and not KEYS[name].entry_type:
        yield _checked(KEYS[name], value, source)
    elif not any(f"{known}.".startswith(f"{name}.") for known in KEYS):
        sections = {known.rpartition(".")[0] for known in KEYS} - {""}
        raise ConfigError(
            '{source}: "{name}" is not a setting.{hint}',
            source=source,
            name=name,
            hint=nearest_hint(name, sections | set(KEYS)),
        )
    elif isinstance(value, dict):
        for inner, branch in value.items():
            yield from flatten(f"{name}.{inner}", branch, source)
    elif f"{name}.name" in KEYS:
        yield from flatten(f"{name}.name", value, source)
    else:
        raise ConfigError(
            '{source}: "{name}" must be an object. `vmem config` lists its keys.', source=source, name=name
        )


def _checked(key: Key, value: Any, source: str) -> Value:
    try:
        return Value(key.name, msgspec.convert(value, key.type), source)
    except (msgspec.ValidationError, UnicodeError) as error:
        reason = str(error)
        if get_origin(bare(key.type)) is Literal:
            reason = f"{value!r} is not one of {', '.join(get_args(bare(key.type)))}"
        raise ConfigError(
            '{source}: "{name}" has a wrong value: {reason}.', source=source, name=key.name, reason=reason
        ) from error
