"""Sets who owns vmem's tables, and what members may do with them."""

from psycopg.sql import SQL, Composable, Identifier

from vmem.backends.postgres.database import Connection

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
