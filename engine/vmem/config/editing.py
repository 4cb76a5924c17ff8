"""Writes a config file: the commented default, its JSON Schema, and one changed setting."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec

from vmem.config import jsonc, sources
from vmem.config.adapters import load_adapter
from vmem.config.paths import Paths
from vmem.config.settings import KEYS, Adapter, SettingGroup, Settings, bare
from vmem.errors import ConfigError
from vmem.files import make_private_folder, open_private

_BUILT_INTO_THE_ENGINE = {"embedder.name": ("none",), "chat.name": ("none", "host")}


def with_setting(text: str, path: Path, key: str, written: str) -> str:
    """Return the text with `key` set to a value that is written as for `--override`."""
    value = sources.parsed(key, written)
    for each in sources.flatten(key, value, "vmem config set"):
        is_adapter = each.key in KEYS and each.key.endswith(".name")
        if is_adapter and each.value not in _BUILT_INTO_THE_ENGINE.get(each.key, ()):
            load_adapter(each.key.split(".")[-2], each.value)
    if f"{key}.name" in KEYS and not isinstance(value, dict):
        key = f"{key}.name"
    if key in KEYS and key.endswith(".name"):
        _check_options_still_fit(text, path, key, value)
    try:
        edited = _set(text, [], key, value)
    except (ValueError, RecursionError) as error:
        raise ConfigError(
            "{path} cannot be edited ({reason}). Change it by hand.", path=path, reason=error
        ) from error
    stored = {each.key: each.value for each in sources.from_file(edited.encode(), path)}
    if any(stored.get(each.key) != each.value for each in sources.flatten(key, value, "")):
        raise ConfigError(
            '{path} sets "{key}" in more than one place. Change it by hand.', path=path, key=key
        )
    return edited


def _set(text: str, sections: list[str], rest: str, value: Any) -> str:
    """Set the key that goes on as `rest` inside `sections`, following the file's own spelling of it."""
    table = jsonc.entries_at(jsonc.parse(text), sections) or {}
    name = next((name for name in reversed(table) if f"{rest}.".startswith(f"{name}.")), None)
    if name is None:
        # Within a table of options or keys, a name may hold dots.
        name = rest if ".".join(sections) in KEYS else rest.partition(".")[0]
    if name == rest:
        return jsonc.with_entry(text, sections, name, value)
    if isinstance(table.get(name), str):  # An adapter that is given by its name alone.
        text = jsonc.with_entry(text, sections, name, {"name": table[name]})
    return _set(text, [*sections, name], rest[len(name) + 1 :], value)


def _check_options_still_fit(text: str, path: Path, key: str, name: str) -> None:
    adapter = key.removesuffix(".name")
    stored = {each.key: each.value for each in sources.from_file(text.encode(), path)}
    former = stored.get(key, KEYS[key].default)
    if former != name and any(known.startswith(f"{adapter}.options.") for known in stored):
        raise ConfigError(
            '{path} has options for "{former}". '
            'To replace them too, give the whole setting: vmem config set {adapter} \'{{"name": "{name}"}}\'',
            path=path,
            former=former,
            adapter=adapter,
            name=name,
        )


SCHEMA_FILE = "config.schema.json"


def json_schema() -> dict[str, Any]:
    definitions = msgspec.json.schema(Settings)["$defs"]
    root = definitions.pop("Settings")
    root["properties"]["$schema"] = {"type": "string"}
    # A layer may name an adapter alone, or give options to the one already chosen.
    definitions["Adapter"] = {"anyOf": [{"type": "string"}, {**definitions["Adapter"], "required": []}]}
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **root, "title": "vmem configuration", "$defs": definitions}


def default_file() -> str:
    """Return a file with every setting commented out, so that profiles and later defaults still apply."""
    heading = "// vmem's settings. Uncomment a line to change it; `vmem config` shows what is in force."
    return "\n".join([heading, "{", f'  "$schema": "./{SCHEMA_FILE}",', *_lines(Settings(), "  "), "}", ""])


def write_default_file(paths: Paths) -> Path:
    """Create the user's file unless it exists, and refresh the schema beside it."""
    try:
        make_private_folder(paths.config)
        (paths.config / SCHEMA_FILE).write_text(json.dumps(json_schema(), indent=2), encoding="utf-8")
        if not paths.config_file.exists():
            with open(paths.config_file, "x", encoding="utf-8", opener=open_private) as file:
                file.write(default_file())
    except OSError as error:
        raise ConfigError(
            "Cannot write in {folder}: {reason}.", folder=paths.config, reason=error.strerror
        ) from error
    return paths.config_file


def _lines(section: SettingGroup, indent: str) -> Iterator[str]:
    for info in msgspec.structs.fields(section):
        value = getattr(section, info.name)
        yield ""
        if isinstance(value, SettingGroup) and not isinstance(value, Adapter):
            yield f'{indent}"{info.name}": {{'
            yield from list(_lines(value, f"{indent}  "))[1:]
            yield f"{indent}}},"
            continue
        yield f"{indent}// {get_args(info.type)[1].description}"
        if get_origin(bare(info.type)) is Literal:
            yield f"{indent}// One of: {', '.join(get_args(bare(info.type)))}."
        yield f'{indent}// "{info.name}": {json.dumps(msgspec.to_builtins(value))},'
