"""The commented default file and the JSON Schema, both made from the settings."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec

from vmem.config.keys import bare
from vmem.config.paths import Paths
from vmem.config.settings import Adapter, Section, Settings
from vmem.errors import ConfigError
from vmem.files import make_private_folder, open_private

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


def _lines(section: Section, indent: str) -> Iterator[str]:
    for info in msgspec.structs.fields(section):
        value = getattr(section, info.name)
        yield ""
        if isinstance(value, Section) and not isinstance(value, Adapter):
            yield f'{indent}"{info.name}": {{'
            yield from list(_lines(value, f"{indent}  "))[1:]
            yield f"{indent}}},"
            continue
        yield f"{indent}// {get_args(info.type)[1].description}"
        if get_origin(bare(info.type)) is Literal:
            yield f"{indent}// One of: {', '.join(get_args(bare(info.type)))}."
        yield f'{indent}// "{info.name}": {json.dumps(msgspec.to_builtins(value))},'
