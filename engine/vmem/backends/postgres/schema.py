"""Prepares a connection, upgrades the schema, and sets who may do what with it."""

from pathlib import Path

from pgvector.psycopg import register_vector
from psycopg.sql import SQL, Composable, Composed, Identifier, Literal

from vmem.backends.postgres.database import Connection, Server
from vmem.errors import StoreError

_MAINTAIN_SINCE = 170_000
_KINDS = ("SCHEMA", "ALL TABLES IN SCHEMA", "ALL SEQUENCES IN SCHEMA", "ALL FUNCTIONS IN SCHEMA")
_OBJECTS = """
    SELECT 'TABLE ' || oid::regclass FROM pg_class
    WHERE relnamespace = quote_ident(current_schema())::regnamespace AND relkind IN ('r', 'v')
    UNION ALL SELECT 'FUNCTION ' || oid::regprocedure FROM pg_proc p
    WHERE pronamespace = quote_ident(current_schema())::regnamespace
    AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = p.oid AND deptype = 'e')"""
_GRANTEES = """
    SELECT DISTINCT rolname FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid,
    aclexplode(n.nspacl || c.relacl) JOIN pg_roles r ON r.oid = grantee
    WHERE nspname = current_schema() AND grantee <> n.nspowner"""


def column(connection: Connection, select: str, *parameters: object) -> list[str]:
    return [name for (name,) in connection.execute(select, parameters or None)]


def tables_owner(connection: Connection) -> str:
    select = "SELECT tableowner FROM pg_tables WHERE (schemaname, tablename) = (current_schema(), %s)"
    return column(connection, select, "vmem_version")[0]


def members(connection: Connection) -> list[str]:
    return column(connection, "SELECT role FROM members JOIN pg_roles ON rolname = role ORDER BY role")


def hand_over(connection: Connection, schema: str, owner: str) -> None:
    """Give everything in the schema to `owner`, and take every other role's rights to it away."""
    connection.execute(SQL("ALTER SCHEMA {} OWNER TO {}").format(Identifier(schema), Identifier(owner)))
    for name in column(connection, _OBJECTS):
        connection.execute(SQL("ALTER {} OWNER TO {}").format(SQL(name), Identifier(owner)))
    for grantee in (SQL("PUBLIC"), *map(Identifier, column(connection, _GRANTEES))):
        revoke(connection, schema, grantee)


def revoke(connection: Connection, schema: str, grantee: Composable) -> None:
    for kind in _KINDS:
        statement = SQL("REVOKE ALL ON {} {} FROM {} CASCADE")
        connection.execute(statement.format(SQL(kind), Identifier(schema), grantee))


def grant_to_members(connection: Connection, schema: str) -> None:
    """Let members read and write rows. TRUNCATE and TRIGGER would get round the policies."""
    if not (roles := members(connection)):
        return
    vacuum = ", MAINTAIN" if connection.info.server_version >= _MAINTAIN_SINCE else ""
    rights = ("USAGE", f"SELECT, INSERT, UPDATE, DELETE{vacuum}", "USAGE", "EXECUTE")
    grantees = SQL(", ").join(map(Identifier, roles))
    for right, kind in zip(rights, _KINDS, strict=True):
        statement = SQL("GRANT {} ON {} {} TO {}")
        connection.execute(statement.format(SQL(right), SQL(kind), Identifier(schema), grantees))
    statement = SQL(
        "REVOKE INSERT, UPDATE, DELETE ON vmem_version, members, unassigned_authors, purge_key FROM {}"
    )
    connection.execute(statement.format(grantees))


MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
_LOCK = int.from_bytes(b"vmem")
_ITERATIVE_SCANS_SINCE = (0, 8)
_INVOKER_VIEWS_SINCE = 150_000
_SETTINGS = {
    "hnsw.iterative_scan": "relaxed_order",
    "hnsw.ef_search": "200",
    "jit": "off",
    "client_min_messages": "error",
    # A laptop that sleeps in the middle of a write must not keep everyone else from writing.
    "idle_in_transaction_session_timeout": "120s",
}
# Until a team is set up, an author goes on with the rows that they had before roles were recorded.
_OWNER = """CASE WHEN EXISTS (SELECT FROM {schema}.unassigned_authors WHERE author = {author})
    AND NOT EXISTS (SELECT FROM {schema}.members) AND NOT row_security_active({claims})
    THEN '' ELSE quote_ident(session_user) END || '/' || {author}"""


def prepare(server: Server, author: str, connection: Connection) -> bytes:
    """Bring the schema up to date, and return the statement that starts each transaction."""
    if connection.info.server_version < _INVOKER_VIEWS_SINCE:
        raise StoreError(
            "{server} is older than version 15, which vmem needs, and has not been touched.",
            server=str(server),
        )
    schema = Identifier(server.schema)
    path = (
        SQL("{}, {}").format(schema, Identifier(extension_schema(server, connection))).as_string(connection)
    )
    if _version(server, connection) < len(MIGRATIONS):
        with connection.transaction():
            connection.execute("SELECT pg_advisory_xact_lock(%s)", (_LOCK,))
            _migrate(server, connection, path)
    claims = Identifier(server.schema, "claims").as_string(connection)
    owner = SQL(_OWNER).format(schema=schema, author=author, claims=claims)
    settings = {name: Literal(value) for name, value in (_SETTINGS | {"search_path": path}).items()}
    statement = _set_locally({**settings, "vmem.owner": owner}).as_bytes(connection)
    with connection.transaction():
        connection.execute(statement)
        register_vector(connection)
        if not connection.execute("SELECT 1 FROM scopes WHERE id = 'global'").fetchall():
            connection.execute(
                "INSERT INTO all_scopes (id, owner, name, identity_keys)"
                " VALUES ('global', current_setting('vmem.owner'), 'global', '[]') ON CONFLICT DO NOTHING"
            )
    return statement


def extension_schema(server: Server, connection: Connection) -> str:
    """Return the schema that holds pgvector, which is installed if it is missing."""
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
            "{server} has pgvector {version}, and vmem needs 0.8 or later. "
            "Install that, then run as a superuser: ALTER EXTENSION vector UPDATE;",
            server=str(server),
            version=version,
        )
    return str(schema)


def _set_locally(settings: dict[str, Literal | Composed]) -> Composed:
    calls = (SQL("set_config({}, {}, true)").format(name, value) for name, value in settings.items())
    return SQL("SELECT {}").format(SQL(", ").join(calls))


def _version(server: Server, connection: Connection) -> int:
    tables = connection.execute(
        "SELECT tablename FROM pg_tables WHERE schemaname = %s", (server.schema,)
    ).fetchall()
    if not tables:
        return 0
    if ("vmem_version",) not in tables:
        raise StoreError(
            'The schema "{schema}" of {server} holds another program\'s tables, and has not been '
            "touched. Name an unused one in backend.options.schema.",
            schema=server.schema,
            server=str(server),
        )
    [(version,)] = connection.execute(
        SQL("SELECT value FROM {}.vmem_version").format(Identifier(server.schema))
    )
    if version > len(MIGRATIONS):
        raise StoreError(
            "{server} was written by a newer vmem (schema {version}; this one knows {known}) "
            "and has not been touched. Upgrade vmem.",
            server=str(server),
            version=version,
            known=len(MIGRATIONS),
        )
    return int(version)


def _migrate(server: Server, connection: Connection, path: str) -> None:
    schema, set_path = Identifier(server.schema), _set_locally({"search_path": Literal(path)})
    if (version := _version(server, connection)) == len(MIGRATIONS):
        return
    if not version:
        if not connection.execute("SELECT FROM pg_namespace WHERE nspname = %s", (server.schema,)).rowcount:
            connection.execute(SQL("CREATE SCHEMA {}").format(schema))
        connection.execute(SQL("CREATE TABLE {}.vmem_version AS SELECT 0 AS value").format(schema))
    connection.execute(set_path)
    owner = tables_owner(connection)
    if connection.execute("SELECT pg_has_role(%s, 'MEMBER')", (owner,)).fetchall() != [(True,)]:
        raise StoreError(
            "{server} holds the tables of an older vmem, which only their owner can upgrade. "
            "Ask an administrator to run `vmem team setup` with this version.",
            server=str(server),
        )
    # Whoever upgrades, what is made belongs to the role that has the rest.
    connection.execute(SQL("SET LOCAL ROLE {}").format(Identifier(owner)))
    for migration in MIGRATIONS[version:]:
        connection.execute(migration.read_bytes())
        connection.execute(set_path)
    connection.execute("UPDATE vmem_version SET value = %s", (len(MIGRATIONS),))
    grant_to_members(connection, server.schema)
