"""What is done without an open engine: diagnosis, comparing files, settings, backups and a team."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from vmem.config import sources
from vmem.config.adapters import build_adapter, load_adapter
from vmem.config.layers import load_config
from vmem.config.paths import Paths
from vmem.engine.engine import Engine, author_of
from vmem.errors import ConfigError, NotFoundError, VmemError
from vmem.files import failures_named, rewrite, write_private
from vmem.model.authorship import shell_caller
from vmem.model.health import Check
from vmem.model.progress import OnProgress
from vmem.model.revision import Caller
from vmem.policy import must_be_person
from vmem.ports.team import Administration
from vmem.problems import Problems
from vmem.text.cleaning import decode

if TYPE_CHECKING:
    from vmem.model.plan import Plan


def diagnose(
    home: str | Path | None = None, *, folder: str | Path | None = None, overrides: Sequence[str] = ()
) -> list[Check]:
    """The doctor's checks, even when the config or the database keeps an engine from opening."""
    from vmem.health.doctor import failed, problem_checks

    try:
        engine = Engine.open(home, folder=folder, overrides=overrides, download=False)
    except VmemError as error:
        name = "Config" if isinstance(error, ConfigError) else "Database"
        return [failed(name, error), *problem_checks(Problems(Paths.locate(home)))]
    with engine:
        return engine.doctor.checks()


def compare_files(
    first: str | Path, second: str | Path, scope: str | None, on_progress: OnProgress
) -> "Plan":
    """What importing `second` would do to a store that holds only `first`."""
    import tempfile

    overrides = ["backend=sqlite", "embedder=none", "sync.merger=lww"]
    with (
        tempfile.TemporaryDirectory(prefix="vmem-diff-") as home,
        Engine.open(home, overrides=overrides, caller=Caller("person")) as engine,
    ):
        before = engine.exchange.plan(first, scope, on_progress=on_progress)
        engine.exchange.apply(before, on_progress=on_progress)
        plan = engine.exchange.plan(second, scope, on_progress=on_progress)
        return replace(plan, skipped=before.skipped + plan.skipped)


def change_setting(key: str, value: str) -> Path:
    """Set it in the user's config file, keeping the comments, and return the file's path."""
    from vmem.config.editing import with_setting

    must_be_person(shell_caller(), "change a setting")
    path = Paths.locate().config_file
    edited = with_setting(decode(sources.read(path), str(path)), path, key, value)
    with failures_named(path, "written"):
        (rewrite if os.path.lexists(path) else write_private)(path, edited.encode())
    return path


def backups(overrides: Sequence[str] = ()) -> list[Path]:
    """Newest first. The store need not open."""
    config = load_config(overrides=overrides)
    backend = load_adapter("backend", config.settings.backend.name)
    if not hasattr(backend, "backups"):
        raise ConfigError(
            "vmem keeps backups of a SQLite store only. Use the database's own, or `vmem export FILE`."
        )
    return list(backend.backups(config.paths.data))


def restore_backup(name: str | None, overrides: Sequence[str] = ()) -> tuple[Path, Path | None]:
    """The one named, or the newest. Returns it, and where the store that it replaced is kept."""
    must_be_person(shell_caller(), "restore a backup")
    config = load_config(overrides=overrides)
    if not (found := [path for path in backups(overrides) if name in (None, path.name, str(path))]):
        raise NotFoundError("There is no such backup. `vmem backup list` shows them.")
    return found[0], load_adapter("backend", config.settings.backend.name).restore(
        config.paths.data, found[0]
    )


@contextmanager
def administration(overrides: Sequence[str] = (), *, changing: bool = False) -> Iterator[Administration]:
    if changing:
        must_be_person(shell_caller(), "change the team")
    config = load_config(overrides=overrides)
    settings = config.settings
    if not hasattr(load_adapter("backend", settings.backend.name), "administration"):
        raise ConfigError(
            "A team shares a PostgreSQL store. Set VMEM_DATABASE_URL to its address, as an administrator."
        )
    collaborators = {"data_folder": config.paths.data, "person": author_of(settings)}
    with closing(build_adapter("backend", settings.backend, **collaborators)) as backend:
        yield backend.administration
