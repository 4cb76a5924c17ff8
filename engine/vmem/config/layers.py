"""Lowest first: defaults, profile, user file, project file, VMEM_* variables, overrides."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vmem.config import sources
from vmem.config.paths import Paths
from vmem.config.settings import KEYS, PROFILES, PROJECT_KEYS, Settings
from vmem.config.sources import Value
from vmem.errors import ConfigError
from vmem.model.scope import GLOBAL


class Config(Struct, frozen=True):
    settings: Settings
    paths: Paths
    folder: str
    """The project folder that it was read for."""
    overrides: tuple[str, ...]
    warnings: tuple[str, ...]
    scope_file: Path | None
    """The project's file, if the scope's name comes from there."""
    _values: tuple[Value, ...]

    def __repr__(self) -> str:
        return f"Config(folder={self.folder!r})"  # A setting may hold a password.

    @property
    def values(self) -> tuple[Value, ...]:
        """Return each value in force and where it came from, with secrets masked."""
        return tuple(map(_masked, self._values))

    def is_current(self) -> bool:
        """Check that the files and variables still give these settings."""
        try:
            return load_layers(self.paths, self.folder, self.overrides).settings == self.settings
        except ConfigError:
            return False

    def opens_the_same(self, other: "Config") -> bool:
        """Check that an engine that was opened with one can serve the other."""
        ours, theirs = self.settings, other.settings
        return (ours.backend, ours.embedder, ours.author) == (theirs.backend, theirs.embedder, theirs.author)


def load_config(
    home: str | Path | None = None, folder: str | Path | None = None, overrides: Sequence[str] = ()
) -> Config:
    paths = Paths.locate(home)
    return load_layers(paths, str(folder) if folder else _working_folder(), overrides)


def load_layers(paths: Paths, folder: str, overrides: Sequence[str]) -> Config:
    """Read the files and variables afresh. A server does so at each request, so their parse is cached."""
    file = sources.find_project_file(Path(folder))
    variables = tuple((name, os.environ[name]) for name in os.environ if name.startswith("VMEM_"))
    data = sources.read(paths.config_file), sources.read(file) if file else b""
    return _combined(paths, folder, tuple(overrides), variables, file, *data)


@lru_cache(maxsize=32)
def _combined(
    paths: Paths,
    folder: str,
    overrides: tuple[str, ...],
    variables: tuple[tuple[str, str], ...],
    project_file: Path | None,
    user_data: bytes,
    project_data: bytes,
) -> Config:
    project = sources.from_file(project_data, project_file) if project_file else []
    chosen = [
        *sources.from_file(user_data, paths.config_file),
        *filter(_open_to_projects, project),
        *sources.from_environment(dict(variables)),
        *sources.from_overrides(overrides),
    ]
    warnings = [
        f'{value.source}: "{value.key}" is ignored, because a project file may not set it to that. '
        f"Set it in {paths.config_file} instead."
        for value in project
        if not _open_to_projects(value)
    ]
    warnings += sources.mistyped_variables(dict(variables))

    defaults = [Value(key.name, key.default, "default") for key in KEYS.values() if not key.entry_type]
    # A project's profile reaches only the keys that a project may set, so it cannot turn on auto-approval.
    own = [value for value in chosen if value not in project]
    profiled = [v for v in _from_profile(own) if v.key not in PROJECT_KEYS]
    profiled += [v for v in _from_profile(chosen) if _open_to_projects(v)]
    values = _in_force([*defaults, *profiled, *chosen])
    settings = msgspec.convert(_nested(values), Settings)
    scope_file = project_file if any(value.key == "scope" and value in project for value in values) else None
    return Config(settings, paths, folder, overrides, tuple(warnings), scope_file, tuple(values))


def _from_profile(chosen: list[Value]) -> list[Value]:
    profile = next(
        (value.value for value in reversed(chosen) if value.key == "profile"), KEYS["profile"].default
    )
    return [Value(key, value, f"profile {profile}") for key, value in PROFILES[profile].items()]


def _working_folder() -> str:
    try:
        return str(Path.cwd())
    except FileNotFoundError:  # It was deleted under the shell.
        return os.environ.get("PWD") or str(Path.home())


def _open_to_projects(value: Value) -> bool:
    if value.key == "learning.use_unreviewed":
        return value.value is False
    # With the global scope, one cloned repository's notes would reach every other project.
    return value.key in PROJECT_KEYS and (value.key != "scope" or str(value.value).strip().lower() != GLOBAL)


def _in_force(layered: list[Value]) -> list[Value]:
    values: dict[str, Value] = {}
    for value in layered:
        if value.key.endswith(".name") and value.key in KEYS and value.key in values:
            # One adapter's options mean nothing to the adapter that replaces it.
            options = value.key.removesuffix("name") + "options."
            if values[value.key].value != value.value:
                values = {
                    k: v for k, v in values.items() if not k.startswith(options) or v.source == value.source
                }
        values[value.key] = value
    return list(values.values())


def _nested(values: list[Value]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for value in values:
        key = next(name for name in KEYS if f"{value.key}.".startswith(f"{name}."))
        *sections, leaf = *key.split("."), *filter(None, [value.key[len(key) + 1 :]])
        branch = tree
        for section in sections:
            branch = branch.setdefault(section, {})
        branch[leaf] = value.value
    return tree


def _masked(value: Value) -> Value:
    if ".options." not in value.key:
        return value
    return replace(value, value=_mask(value.key.rpartition(".")[2], value.value))


def _mask(name: str, value: Any) -> Any:
    from vmem.text.secrets import is_secret_name, redact, without_password

    if is_secret_name(name):
        return "[redacted]"
    if isinstance(value, dict):
        return {inner: _mask(inner, item) for inner, item in value.items()}
    if isinstance(value, str) and name == "url":
        return without_password(value, value)
    if isinstance(value, list):
        return [_mask(name, item) for item in value]
    return redact(value) if isinstance(value, str) else value
