"""Opens a shared store for its administrator, without starting an engine."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from vmem.config.adapters import build_adapter, load_adapter
from vmem.config.layers import load_config
from vmem.engine.core import author_of
from vmem.errors import ConfigError
from vmem.ports.team import Administration


@contextmanager
def administration(overrides: Sequence[str] = ()) -> Iterator[Administration]:
    config = load_config(overrides=overrides)
    settings = config.settings
    if not hasattr(load_adapter("backend", settings.backend.name), "administration"):
        raise ConfigError(
            "A team shares a PostgreSQL store. Set VMEM_DATABASE_URL to its address, as an administrator."
        )
    collaborators = {"data_folder": config.paths.data, "person": author_of(settings)}
    with closing(build_adapter("backend", settings.backend, **collaborators)) as backend:
        yield backend.administration
