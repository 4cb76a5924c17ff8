"""Themes are TOML files of a few colours: the built-in ones, and those in the person's themes folder."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

from msgspec import Struct
from textual.color import Color, ColorParseError
from textual.theme import Theme

from vmem.config.sources import nearest_hint
from vmem.errors import ConfigError, VmemError
from vmem.text.cleaning import decode

_MAX_FILE_BYTES = 100_000


class Themes(Struct, frozen=True):
    by_name: dict[str, Theme]
    chosen: str
    warnings: tuple[str, ...]
    """What is wrong with files that were not chosen."""


def load_themes(folder: Path, chosen: str) -> Themes:
    built_in = {
        file.name.removesuffix(".toml"): tomllib.loads(file.read_text(encoding="utf-8"))
        for file in files("vmem_tui.themes").iterdir()
        if file.name.endswith(".toml")
    }
    found, warnings = dict(built_in), []
    chosen = chosen.removesuffix(".toml")
    for path in sorted(folder.glob("*.toml")):
        try:
            found[path.stem] = _completed(_read(path), built_in, path)
        except VmemError as error:
            if path.stem == chosen:
                raise
            warnings.append(str(error))
    if chosen not in found:
        raise ConfigError(
            f'ui.theme: there is no theme "{chosen}".{nearest_hint(chosen, found)} '
            f"Choose from {', '.join(sorted(found))}, or add a file to {folder}."
        )
    return Themes({name: _theme(name, found[name]) for name in sorted(found)}, chosen, tuple(warnings))


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise ConfigError(f"The theme {path} is larger than {_MAX_FILE_BYTES:,} bytes.")
        return tomllib.loads(decode(path.read_bytes(), f"The theme {path}"))
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise ConfigError(f"The theme {path} cannot be read: {error}.") from error


def _completed(given: dict[str, Any], built_in: dict[str, dict[str, Any]], path: Path) -> dict[str, Any]:
    """Fill in what a file leaves out from the dark theme, or the light one if it says `dark = false`."""
    if not isinstance(dark := given.pop("dark", True), bool):
        raise ConfigError(f'The theme {path}: "dark" must be true or false.')
    values = dict(built_in["dark" if dark else "light"])
    for name, value in given.items():
        if name not in values:
            raise ConfigError(f'The theme {path}: no colour is named "{name}".{nearest_hint(name, values)}')
        try:
            values[name] = Color.parse(str(value)).hex6
        except ColorParseError:
            raise ConfigError(f'The theme {path}: {name} must be a colour, like "#7aa2f7".') from None
    return values


def _theme(name: str, values: dict[str, Any]) -> Theme:
    own = ("muted", "frame", "cursor")
    return Theme(
        name,
        **{key: value for key, value in values.items() if key not in own},
        panel=values["surface"],
        text_alpha=1,
        variables={
            **{key: values[key] for key in own},
            "text-disabled": values["muted"],
            "input-selection-background": values["cursor"],
            "block-cursor-background": values["cursor"],
            "block-cursor-foreground": values["foreground"],
        },
    )
