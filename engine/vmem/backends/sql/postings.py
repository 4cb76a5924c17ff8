"""Maintains the keyword index: one row for each term of each memory, and totals for each partition."""

from collections.abc import Mapping, Sequence

from vmem.backends.sql.database import Database, Row, query_in

MAX_TIMES = 2**8 - 1
MAX_LENGTH = 2**20 - 1
_ONE = "FROM postings WHERE term = ? AND scope = ? AND memory = ?"
# On a shared server, other people's global scopes are not among these.
_OWN = "(SELECT num FROM scopes)"


def add_postings(database: Database, memories: Sequence[tuple[int, int, Mapping[str, int]]]) -> None:
    """Index each (memory number, partition, terms)."""
    postings, totals = [], []
    for memory, scope, terms in memories:
        length = min(sum(terms.values()), MAX_LENGTH)
        postings += [(term, scope, memory, min(times, MAX_TIMES), length) for term, times in terms.items()]
        totals.append((1, length, scope))
    insert = "INSERT INTO postings (term, scope, memory, times, length) VALUES (?, ?, ?, ?, ?)"
    database.execute_many(insert, sorted(postings))
    add_to_totals(database, totals)


def remove_postings(database: Database, memories: Sequence[int]) -> None:
    select = (
        "SELECT m.num, m.scope, t.terms FROM memories m JOIN memory_texts t ON t.memory = m.num"
        " WHERE t.terms <> '' AND m.num IN ({})"
    )
    postings, totals = [], []
    for memory, scope, terms in list(query_in(database, select, memories)):
        keys = [(term, scope, memory) for term in terms.split("\n")]
        totals += [(-1, -length, scope) for (length,) in database.query(f"SELECT length {_ONE}", keys[0])]
        postings += keys
    delete_postings(database, postings)
    add_to_totals(database, totals)


def delete_postings(database: Database, keys: Sequence[Row]) -> None:
    database.execute_many(f"DELETE {_ONE}", sorted(keys))


def stray_postings(database: Database) -> list[Row]:
    """Return the keys of the postings that their memory's list of terms does not name."""
    terms = "(? || t.terms || ?)"
    return database.query(
        f"SELECT term, scope, memory FROM postings p WHERE abs(p.scope) IN {_OWN} AND NOT EXISTS ("
        "SELECT 1 FROM memories m JOIN memory_texts t ON t.memory = m.num WHERE m.num = p.memory"
        f" AND m.scope = p.scope AND replace({terms}, ? || p.term || ?, '') <> {terms})",
        ("\n",) * 6,
    )


def errors_in_totals(database: Database) -> list[Row]:
    """Return what must be added to each partition's totals. It stays true through later writes."""
    rows = database.query(
        "SELECT SUM(memories), SUM(terms), num FROM ("
        "SELECT 1 AS memories, MAX(length) AS terms, scope AS num FROM postings GROUP BY scope, memory"
        " UNION ALL SELECT -indexed_memories, -indexed_terms, num FROM partitions"
        f") parts WHERE abs(num) IN {_OWN} GROUP BY num"
    )
    return [tuple(map(int, row)) for row in rows]


def add_to_totals(database: Database, totals: Sequence[Row]) -> None:
    database.execute_many(
        "INSERT INTO partitions (indexed_memories, indexed_terms, num) VALUES (?, ?, ?)"
        " ON CONFLICT (num) DO UPDATE"
        " SET indexed_memories = partitions.indexed_memories + excluded.indexed_memories,"
        " indexed_terms = partitions.indexed_terms + excluded.indexed_terms",
        totals,
    )
