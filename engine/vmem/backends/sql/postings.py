"""Upkeep of the keyword index: one row for each term of each memory, and totals for each partition."""

from collections.abc import Mapping, Sequence

from vmem.backends.sql.database import Database, query_in

MAX_TIMES = 2**8 - 1
MAX_LENGTH = 2**20 - 1


def add_postings(database: Database, memories: Sequence[tuple[int, int, Mapping[str, int]]]) -> None:
    """Index each (memory number, partition, terms)."""
    postings, totals = [], []
    for memory, scope, terms in memories:
        length = min(sum(terms.values()), MAX_LENGTH)
        postings += [(term, scope, memory, min(times, MAX_TIMES), length) for term, times in terms.items()]
        totals.append((1, length, scope))
    insert = "INSERT INTO postings (term, scope, memory, times, length) VALUES (?, ?, ?, ?, ?)"
    database.execute_many(insert, sorted(postings))
    _add_to_totals(database, totals)


def remove_postings(database: Database, memories: Sequence[int]) -> None:
    select = (
        "SELECT m.num, m.scope, t.terms FROM memories m JOIN memory_texts t ON t.memory = m.num"
        " WHERE t.terms <> '' AND m.num IN ({})"
    )
    one = "FROM postings WHERE term = ? AND scope = ? AND memory = ?"
    postings, totals = [], []
    for memory, scope, terms in list(query_in(database, select, memories)):
        keys = [(term, scope, memory) for term in terms.split("\n")]
        totals += [(-1, -length, scope) for (length,) in database.query(f"SELECT length {one}", keys[0])]
        postings += keys
    database.execute_many(f"DELETE {one}", sorted(postings))
    _add_to_totals(database, totals)


def _add_to_totals(database: Database, totals: Sequence[tuple[int, int, int]]) -> None:
    database.execute_many(
        "INSERT INTO partitions (indexed_memories, indexed_terms, num) VALUES (?, ?, ?)"
        " ON CONFLICT (num) DO UPDATE"
        " SET indexed_memories = partitions.indexed_memories + excluded.indexed_memories,"
        " indexed_terms = partitions.indexed_terms + excluded.indexed_terms",
        totals,
    )
