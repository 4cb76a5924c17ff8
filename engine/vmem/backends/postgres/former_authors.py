"""Gives a role the private rows of an author from before roles were recorded."""

from vmem.backends.postgres.database import Connection
from vmem.backends.postgres.privileges import column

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
