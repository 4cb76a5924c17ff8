"""Sets up a team and admits its members, as `vmem team` asks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from psycopg.sql import SQL, Identifier

from vmem.backends.postgres.database import Connection, PostgresDatabase, Server
from vmem.backends.postgres.schema import (
    column,
    extension_schema,
    grant_to_members,
    hand_over,
    members,
    revoke,
    tables_owner,
)
from vmem.errors import NotAllowedError, NotFoundError
from vmem.model.ids import digest, short_id
from vmem.ports.team import Roster

_TABLES = ("all_scopes", "claims", "all_actions", "all_receipts", "all_local_state", "withheld_fields")
# The person may have used vmem meanwhile, and so have a second `global` and a second set of local state.
_MERGE_GLOBAL = (
    "UPDATE all_memories SET scope = scope / %(second)s * %(first)s,"
    " changed = (SELECT value FROM change_sequence) WHERE abs(scope) = %(second)s",
    "UPDATE postings SET scope = scope / %(second)s * %(first)s WHERE abs(scope) = %(second)s",
    "INSERT INTO partitions AS p SELECT num / %(second)s * %(first)s, indexed_memories, indexed_terms"
    " FROM partitions WHERE abs(num) = %(second)s ON CONFLICT (num) DO UPDATE"
    " SET indexed_memories = p.indexed_memories + excluded.indexed_memories,"
    " indexed_terms = p.indexed_terms + excluded.indexed_terms",
    "DELETE FROM partitions WHERE abs(num) = %(second)s",
    "DELETE FROM all_scopes WHERE num = %(second)s",
)
_MERGE_LOCAL_STATE = (
    "DELETE FROM all_local_state WHERE owner = %(old)s"
    " AND (area, name) IN (SELECT area, name FROM all_local_state WHERE owner = %(new)s)",
    # Without its version the index is derived again, which takes in the old rows and joins duplicates.
    "DELETE FROM all_local_state WHERE owner IN (%(old)s, %(new)s) AND area = 'index'",
)


def unassigned_authors(connection: Connection) -> list[str]:
    return column(connection, "SELECT author FROM unassigned_authors ORDER BY 1")


def assign(connection: Connection, author: str, role: str) -> None:
    [new] = column(connection, "SELECT quote_ident(%s) || '/' || %s", role, author)
    owners = {"old": f"/{author}", "new": new}
    select = "SELECT num FROM all_scopes WHERE id = 'global' AND owner IN (%(old)s, %(new)s) ORDER BY num"
    if len(scopes := connection.execute(select, owners).fetchall()) > 1:
        for statement in _MERGE_GLOBAL:
            connection.execute(statement, {"first": scopes[0][0], "second": scopes[1][0]})
    for statement in _MERGE_LOCAL_STATE:
        connection.execute(statement, owners)
    for table in _TABLES:
        connection.execute(f"UPDATE {table} SET owner = %(new)s WHERE owner = %(old)s", owners)
    connection.execute("DELETE FROM unassigned_authors WHERE author = %s", (author,))


_LONGEST_NAME = 63
_USERS = """
    SELECT rolname FROM pg_roles r WHERE rolcanlogin AND (has_table_privilege(r.oid, 'claims', 'INSERT')
    OR pg_has_role(r.oid, (SELECT nspowner FROM pg_namespace WHERE nspname = current_schema()), 'USAGE'))
    ORDER BY 1"""
_UNBOUND = """
    SELECT rolname FROM pg_roles r WHERE rolname = ANY(%s) AND (
        rolcreaterole AND current_setting('server_version_num')::int < 160000 OR EXISTS (
            SELECT FROM pg_roles o WHERE pg_has_role(r.oid, o.oid, 'MEMBER') AND (o.rolsuper OR o.rolbypassrls
            OR o.rolname IN (%s, 'pg_read_server_files', 'pg_execute_server_program'))))
    ORDER BY 1"""


class PostgresAdministration:
    def __init__(self, database: PostgresDatabase, server: Server) -> None:
        self._database = database
        self._server = server

    def roster(self) -> Roster:
        with self._database.snapshot(), self._database.connection() as connection:
            roles = members(connection)
            users = roles or _ordinary(connection, column(connection, _USERS))
            return Roster(
                is_set_up=bool(roles),
                role=_login(connection),
                members=tuple(users),
                unrestricted=tuple(column(connection, _UNBOUND, users, tables_owner(connection))),
                unassigned_authors=tuple(unassigned_authors(connection)),
            )

    def set_up(self) -> None:
        with self._administering() as connection:
            login, users = _login(connection), members(connection) or column(connection, _USERS)
            known = {} if members(connection) else _evident_roles(connection, users)
            roles = sorted({login, *known.values(), *(members(connection) or _ordinary(connection, users))})
            owner = self._make_owner(connection)
            hand_over(connection, self._server.schema, owner)
            self._admit(connection, roles)
            for author, role in known.items():
                assign(connection, author, role)

    def add(self, role: str, authors: Sequence[str] = ()) -> None:
        with self._administering() as connection:
            if not members(connection):
                raise NotFoundError("There is no team yet. Run `vmem team setup` first.")
            if not column(
                connection, "SELECT 1 FROM pg_roles WHERE rolname::text = %s AND rolcanlogin", role
            ):
                raise NotFoundError(
                    'No role named "{role}" can log in. '
                    "Make one with: CREATE ROLE {quoted} LOGIN PASSWORD '…';",
                    role=role,
                    quoted=Identifier(role).as_string(),
                )
            waiting = unassigned_authors(connection)
            for author in sorted(set(authors) - set(waiting)):
                raise NotFoundError(
                    'No rows of the author "{author}" wait for a role. See `vmem team`.', author=author
                )
            self._admit(connection, [role])
            for author in {*authors, role} & set(waiting):
                assign(connection, author, role)

    def remove(self, role: str) -> None:
        with self._administering() as connection:
            if role not in members(connection):
                raise NotFoundError('"{role}" is not a member. See `vmem team`.', role=role)
            if role == _login(connection):
                raise NotAllowedError("You cannot remove your own role.")
            connection.execute("DELETE FROM members WHERE role = %s", (role,))
            revoke(connection, self._server.schema, Identifier(role))

    @contextmanager
    def _administering(self) -> Iterator[Connection]:
        with self._database.transaction(), self._database.connection() as connection:
            owner = tables_owner(connection)
            if not column(connection, "SELECT 1 WHERE pg_has_role(%s, 'USAGE')", owner):
                raise NotAllowedError(
                    'Only an administrator can change the team: a superuser, or a member of "{owner}".',
                    owner=owner,
                )
            yield connection

    def _make_owner(self, connection: Connection) -> str:
        """Return the role that is to own the tables. It cannot log in, and has no other rights."""
        [database] = column(connection, "SELECT current_database()")
        name = f"{database}_{self._server.schema}_owner"
        if len(name.encode()) > _LONGEST_NAME:
            name = f"vmem_{short_id(digest(name))}_owner"
        if not column(connection, "SELECT 1 FROM pg_roles WHERE rolname = %s", name):
            connection.execute(SQL("CREATE ROLE {}").format(Identifier(name)))
        if not column(connection, "SELECT 1 WHERE pg_has_role(%s, 'USAGE')", name):
            connection.execute(SQL("GRANT {} TO CURRENT_USER").format(Identifier(name)))
        return name

    def _admit(self, connection: Connection, roles: Sequence[str]) -> None:
        owner, extension = tables_owner(connection), extension_schema(self._server, connection)
        [database] = column(connection, "SELECT current_database()")
        for role in (owner, *roles):
            for right, kind, name in (("CONNECT", "database", database), ("USAGE", "schema", extension)):
                if not column(
                    connection, f"SELECT 1 WHERE has_{kind}_privilege(%s, %s, %s)", role, name, right
                ):
                    grant = SQL(f"GRANT {right} ON {kind} {{}} TO {{}}")
                    connection.execute(grant.format(Identifier(name), Identifier(role)))
        for role in roles:
            connection.execute("INSERT INTO members VALUES (%s) ON CONFLICT DO NOTHING", (role,))
            # A member of the owning role is not bound by the policies, and could drop them.
            if role != _login(connection):
                connection.execute(SQL("REVOKE {} FROM {}").format(Identifier(owner), Identifier(role)))
        grant_to_members(connection, self._server.schema)


def _login(connection: Connection) -> str:
    return column(connection, "SELECT session_user")[0]


def _ordinary(connection: Connection, roles: Sequence[str]) -> list[str]:
    select = "SELECT rolname FROM pg_roles WHERE rolname = ANY(%s) AND NOT rolsuper ORDER BY 1"
    return column(connection, select, list(roles))


def _evident_roles(connection: Connection, users: Sequence[str]) -> dict[str, str]:
    """Return the role of each unassigned author who has a role's name, or who had the store alone."""
    authors, owner = unassigned_authors(connection), tables_owner(connection)
    if len(authors) == 1 and owner in users and set(_ordinary(connection, users)) <= {owner}:
        return {authors[0]: owner}
    return {author: author for author in authors if author in users}
