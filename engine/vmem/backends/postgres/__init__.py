"""PostgreSQL with pgvector: one store for several machines and people."""

from importlib import import_module

from vmem.errors import ConfigError

try:
    import_module("psycopg")
except ImportError as error:
    raise ConfigError(
        "PostgreSQL needs its client library, libpq, which vmem does not bring on Windows on ARM. "
        "Install PostgreSQL's client for this Python's processor and put its bin folder on PATH, "
        "or use SQLite. The driver said: {reason}",
        reason=str(error).partition("\n")[0],
    ) from error
