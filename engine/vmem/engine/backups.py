"""Lists and restores backups, without opening the store."""

from collections.abc import Sequence
from pathlib import Path

from vmem.config.adapters import load_adapter
from vmem.config.layers import load_config
from vmem.errors import ConfigError, NotFoundError


def backups(overrides: Sequence[str] = ()) -> list[Path]:
    """Newest first. The store need not open."""
    config = load_config(overrides=overrides)
    backend = load_adapter("backend", config.settings.backend.name)
    if not hasattr(backend, "backups"):
        raise ConfigError(
            "vmem keeps backups of a SQLite store only. Use the database's own, or `vmem export`."
        )
    return list(backend.backups(config.paths.data))


def restore_backup(name: str | None, overrides: Sequence[str] = ()) -> tuple[Path, Path | None]:
    """The one named, or the newest. Returns it, and where the store that it replaced is kept."""
    config = load_config(overrides=overrides)
    if not (found := [path for path in backups(overrides) if name in (None, path.name, str(path))]):
        raise NotFoundError("There is no such backup. `vmem backup list` shows them.")
    return found[0], load_adapter("backend", config.settings.backend.name).restore(
        config.paths.data, found[0]
    )
