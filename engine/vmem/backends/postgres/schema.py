"""Readying a connection: the extension, the schema at its latest version, and whose session it is."""

from pathlib import Path

from pgvector.psycopg import register_vector
from psycopg.sql import SQL, Identifier

from vmem.backends.postgres.database import Connection
from vmem.backends.postgres.failures import Server
from vmem.errors import StoreError

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
_LOCK = int.from_bytes(b"vmem")
_ITERATIVE_SCANS_SINCE = (0, 8)
_SETTINGS = {
    "vmem.everyone": "off",
    "hnsw.iterative_scan": "relaxed_order",
    "hnsw.ef_search": "200",
    "jit": "off",
    "client_min_messages": "error",
    # A laptop that sleeps in the middle of a write must not keep everyone else from writing.
    "idle_in_transaction_session_timeout": "120s",
}


def set_up(server: Server, person: str, connection: Connection) -> None:
    path = SQL("{}, {}").format(Identifier(server.schema), Identifier(_extension_schema(server, connection)))
    settings = {**_SETTINGS, "vmem.person": person, "search_path": path.as_string(connection)}
    connection.execute(
        "SELECT set_config(name, value, false) FROM unnest(%s::text[], %s::text[]) given (name, value)",
        (list(settings), list(settings.values())),
    )
    register_vector(connection)
    if _version(server, connection) < len(MIGRATIONS):
        with connection.transaction():
            connection.execute("SELECT pg_advisory_xact_lock(%s)", (_LOCK,))
            _migrate(server, connection)
    if not connection.execute("SELECT 1 FROM scopes WHERE id = 'global'").fetchall():
        connection.execute(
            "INSERT INTO all_scopes (id, owner, name, identity_keys) VALUES ('global', %s, 'global', '[]')"
            " ON CONFLICT DO NOTHING",
            (person,),
        )


def _extension_schema(server: Server, connection: Connection) -> str:
    select = (
        "SELECT n.nspname, e.extversion FROM pg_extension e JOIN pg_namespace n ON n.oid = e.extnamespace"
        " WHERE e.extname = 'vector'"
    )
    if not (found := connection.execute(select).fetchall()):
        with connection.transaction():
            connection.execute("SELECT pg_advisory_xact_lock(%s)", (_LOCK,))
            connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
        found = connection.execute(select).fetchall()
    [(schema, version)] = found
    if tuple(map(int, version.split(".")[:2])) < _ITERATIVE_SCANS_SINCE:
        raise StoreError(
            f"{server} has pgvector {version}, and vmem needs 0.8 or later. "
            "Install that, then run as a superuser: ALTER EXTENSION vector UPDATE;"
        )
    return str(schema)


def _version(server: Server, connection: Connection) -> int:
    tables = connection.execute(
        "SELECT tablename FROM pg_tables WHERE schemaname = %s", (server.schema,)
    ).fetchall()
    if not tables:
        return 0
    if ("vmem_version",) not in tables:
        raise StoreError(
            f'The schema "{server.schema}" of {server} holds another program\'s tables, and has not been '
            "touched. Name an unused one in backend.options.schema."
        )
    [(version,)] = connection.execute(
        SQL("SELECT value FROM {}.vmem_version").format(Identifier(server.schema))
    )
    if version > len(MIGRATIONS):
        raise StoreError(
            f"{server} was written by a newer vmem (schema {version}; this one knows {len(MIGRATIONS)}) "
            "and has not been touched. Upgrade vmem."
        )
    return int(version)


def _migrate(server: Server, connection: Connection) -> None:
    if not (version := _version(server, connection)):
        if not connection.execute(
            "SELECT 1 FROM pg_namespace WHERE nspname = %s", (server.schema,)
        ).fetchall():
            connection.execute(SQL("CREATE SCHEMA {}").format(Identifier(server.schema)))
        connection.execute(
            SQL("CREATE TABLE {}.vmem_version AS SELECT 0 AS value").format(Identifier(server.schema))
        )
    for migration in MIGRATIONS[version:]:
        connection.execute(migration.read_bytes())
    connection.execute("UPDATE vmem_version SET value = %s", (len(MIGRATIONS),))
