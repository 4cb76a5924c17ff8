"""The table of memories and passages, with the keyword index's row for each term of each."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec import DecodeError, json
from msgspec.structs import replace

from vmem.backends.sql.database import (
    CURRENT_SEQUENCE,
    MILLIS_A_DAY,
    Database,
    Row,
    day_from,
    marks,
    prefix_range,
    query_in,
)
from vmem.backends.sql.selection import IS_OF, LINKED_MEMORIES, add_unreviewed_partition, partitions, where
from vmem.model.clock import to_millis
from vmem.model.memory import Memory
from vmem.model.query import Corpus, Order, Selection
from vmem.model.record import FROM_FILE
from vmem.model.scope import unreviewed_in
from vmem.ports.storage import Facet, MemoryEntry, Transaction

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


SELECT_MEMORIES = (
    "SELECT t.text, t.details,"
    " COALESCE(NULLIF(s.name, ''), (SELECT name FROM scopes WHERE id = s.merged_into), '') FROM memories m"
    " JOIN memory_texts t ON t.memory = m.num JOIN scopes s ON s.num = abs(m.scope)"
)
_ORDERS: dict[Order, str] = {
    "newest": "m.created DESC, m.num DESC",
    "oldest": "m.created, m.num",
    "updated": "m.updated DESC, m.num DESC",
    "importance": "m.pinned DESC, m.importance DESC, m.created DESC, m.num DESC",
    "used": "(SELECT COALESCE(SUM(u.times), 0) FROM uses u WHERE u.memory_id = m.id) DESC, m.num DESC",
    "text": "(SELECT lower(substr(c.text, 1, 80)) FROM memory_texts c WHERE c.memory = m.num), m.num",
}
_FACETS: dict[Facet, str] = {"kind": "m.kind", "origin": "m.origin", "day": f"m.created / {MILLIS_A_DAY}"}
_COLUMNS = (
    *(
        "scope",
        "home_scope_id",
        "document_id",
        "state",
        "sameness",
        "content_digest",
        "kind",
        "topic",
        "tags",
    ),
    *("origin", "created_by", "importance", "pinned", "expires", "created", "updated"),
)
_UPSERT = (
    f"INSERT INTO memories (id, changed, {', '.join(_COLUMNS)})"
    f" VALUES (?, {CURRENT_SEQUENCE}, {', '.join('?' * len(_COLUMNS))}) ON CONFLICT (id) DO UPDATE SET "
    + ", ".join(f"{column} = excluded.{column}" for column in ("changed", *_COLUMNS))
)
_details = json.Decoder(Memory)


class SqlMemoryTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, entries: Sequence[MemoryEntry]) -> None:
        ids = [entry.memory.id for entry in entries]
        select = "SELECT id, num, content_digest, scope, state FROM memories WHERE id IN ({})"
        known = {row[0]: row[1:] for row in query_in(self._database, select, ids)}
        self._drop_texts([row[0] for row in known.values()])
        rewritten = (
            e for e in entries if e.memory.id in known and known[e.memory.id][1] != e.memory.content_digest
        )
        self._drop_vectors([known[entry.memory.id][0] for entry in rewritten])

        partition = self._partitions([entry.memory for entry in entries])
        self._database.execute_many(_UPSERT, [_row(entry, partition[entry.memory.id]) for entry in entries])
        numbers = self.places(ids)
        self._database.execute_many(
            "INSERT INTO memory_texts (memory, text, details, terms) VALUES (?, ?, ?, ?)",
            [(numbers[entry.memory.id], *_text_row(entry)) for entry in entries],
        )
        add_postings(
            self._database,
            [(numbers[e.memory.id], partition[e.memory.id], e.terms) for e in entries if e.terms],
        )
        self._database.execute_many(
            "INSERT INTO file_anchors (anchor, memory) VALUES (?, ?)",
            [(anchor, numbers[e.memory.id]) for e in entries if e.terms for anchor in e.memory.anchors],
        )
        self._database.execute_many(
            "INSERT INTO unexamined (memory) VALUES (?) ON CONFLICT DO NOTHING",
            [
                (numbers[m.id],)
                for m in (entry.memory for entry in entries if entry.terms)
                if known.get(m.id, ())[1:] != (m.content_digest, partition[m.id], "live")
            ],
        )

    def remove(self, memory_ids: Collection[str]) -> None:
        numbers = list(self.places(memory_ids).values())
        self._drop_texts(numbers)
        self._drop_vectors(numbers)
        self._database.execute_many("DELETE FROM unexamined WHERE memory = ?", [(n,) for n in numbers])
        # The bare row stays, to tell other processes to drop their copy of its vectors.
        blanks = ", ".join(f"{column} = NULL" for column in _COLUMNS if column != "state")
        self._database.execute_many(
            f"UPDATE memories SET state = 'gone', changed = {CURRENT_SEQUENCE}, {blanks} WHERE num = ?",
            [(number,) for number in numbers],
        )

    def drop_damaged(self, transaction: Transaction) -> None:
        rows = self._database.query(
            "SELECT t.memory, t.details FROM memory_texts t JOIN memories m ON m.num = t.memory"
        )
        unreadable = [number for number, details in rows if not _is_readable(details)]
        stray = stray_postings(self._database)
        with transaction():
            self._drop_texts(unreadable)
            delete_postings(self._database, stray)

    def recount(self, transaction: Transaction) -> None:
        errors = errors_in_totals(self._database)
        with transaction():
            add_to_totals(self._database, errors)

    def get(self, memory_ids: Collection[str]) -> dict[str, Memory]:
        rows = query_in(self._database, f"{SELECT_MEMORIES} WHERE m.id IN ({{}})", memory_ids)
        return {memory.id: memory for memory in map(memory_in, rows)}

    def ids_starting(self, prefix: str, limit: int, corpus: Corpus = "memories") -> list[str]:
        select = (
            "SELECT id FROM memories m WHERE id BETWEEN ? AND ? AND state NOT IN ('gone', 'staged')"
            f" AND {IS_OF[corpus]} ORDER BY id LIMIT ?"
        )
        return [row[0] for row in self._database.query(select, (*prefix_range(prefix), limit))]

    def ids_with_text(self, scope_id: str, dedupe_keys: Collection[str]) -> dict[str, list[str]]:
        places = partitions(self._database, Selection((scope_id,)))
        select = f"SELECT sameness, id FROM memories WHERE scope IN ({marks(places)}) AND sameness IN ({{}})"
        found = defaultdict(list)
        for key, memory_id in sorted(query_in(self._database, select, set(dedupe_keys), *places)):
            found[key].append(memory_id)
        return dict(found)

    def ids_at_home_in(self, scope_ids: Collection[str]) -> list[str]:
        select = "SELECT DISTINCT COALESCE(document_id, id) FROM memories WHERE home_scope_id IN ({})"
        return [row[0] for row in query_in(self._database, select, scope_ids)]

    def passage_ids(self, document_ids: Collection[str]) -> list[str]:
        select = "SELECT id FROM memories WHERE document_id IN ({})"
        return [row[0] for row in query_in(self._database, select, document_ids)]

    def anchored_at(self, anchors: Collection[str], selection: Selection) -> list[Memory]:
        with self._database.snapshot():
            condition, values = where(self._database, selection)
            # CROSS JOIN makes SQLite start from the anchors.
            select = (
                "SELECT m.id FROM file_anchors a CROSS JOIN memories m"
                f" WHERE m.num = a.memory AND {condition} AND a.anchor IN ({{}})"
            )
            ids = {row[0] for row in query_in(self._database, select, anchors, *values)}
            return list(self.get(ids).values())

    def anchors_starting(self, prefix: str) -> list[str]:
        select = "SELECT DISTINCT anchor FROM file_anchors WHERE anchor BETWEEN ? AND ?"
        return [row[0] for row in self._database.query(select, prefix_range(prefix))]

    def last_change(self) -> int:
        return int(self._database.query("SELECT MAX(changed) FROM memories")[0][0] or 0)

    def page(self, selection: Selection, order: Order, offset: int, limit: int | None) -> list[Memory]:
        with self._database.snapshot():
            ids = self._ids(
                selection, order, f"LIMIT {2**62 if limit is None else limit:d} OFFSET {offset:d}"
            )
            found = self.get(ids)
        return [found[memory_id] for memory_id in ids]

    def ids(self, selection: Selection, order: Order) -> list[str]:
        return self._ids(selection, order, "")

    def count(self, selection: Selection) -> int:
        return int(self._select("COUNT(*)", selection)[0][0])

    def count_by(self, facet: Facet, selection: Selection) -> dict[Any, int]:
        if facet == "source":
            return self._count_by_source(selection)
        rows = self._select(f"{_FACETS[facet]}, COUNT(*)", selection, "GROUP BY 1 ORDER BY 2 DESC, 1")
        return {day_from(value) if facet == "day" else value: count for value, count in rows}

    def count_by_topic(self, selection: Selection) -> dict[tuple[str, str], int]:
        with self._database.snapshot():
            scope_ids: dict[int, str] = dict(self._database.query("SELECT num, id FROM scopes"))
            rows = self._select("m.scope, m.topic, COUNT(*)", selection, "GROUP BY 1, 2")
        return {(scope_ids[abs(scope)], topic): count for scope, topic, count in rows}

    def unexamined(
        self, limit: int, among: Collection[str] | None = None, corpus: Corpus = "memories"
    ) -> list[Memory]:
        # CROSS JOIN makes SQLite start from the queue, which is short.
        select = (
            "SELECT m.id FROM unexamined q CROSS JOIN memories m WHERE m.num = q.memory AND m.state = 'live'"
            f" AND {IS_OF[corpus]}"
        )
        if among is None:
            rows = self._database.query(f"{select} ORDER BY q.memory DESC LIMIT ?", (limit,))
        else:
            queued = (
                "SELECT m.id FROM memories m JOIN unexamined q ON q.memory = m.num"
                f" WHERE {IS_OF[corpus]} AND m.id IN ({{}})"
            )
            rows = list(query_in(self._database, queued, among))[:limit]
        return [memory for memory in self.get([row[0] for row in rows]).values() if not memory.forgotten]

    def mark_examined(self, memories: Sequence[Memory]) -> None:
        self._database.execute_many(
            "DELETE FROM unexamined"
            " WHERE memory IN (SELECT num FROM memories WHERE id = ? AND content_digest = ?)",
            [(memory.id, memory.content_digest) for memory in memories],
        )

    def _partitions(self, memories: Sequence[Memory]) -> dict[str, int]:
        for scope_id in {memory.scope_id for memory in memories if memory.unreviewed}:
            add_unreviewed_partition(self._database, scope_id)
        scopes: dict[str, int] = dict(self._database.query("SELECT id, num FROM scopes"))
        return {
            m.id: scopes[unreviewed_in(m.scope_id) if m.unreviewed else m.scope_id]
            * (-1 if m.citation else 1)
            for m in memories
        }

    def _count_by_source(self, selection: Selection) -> dict[str, int]:
        condition, values = where(self._database, selection)
        rows = self._database.query(
            f"SELECT l.link, COUNT(DISTINCT d.scope || ' ' || d.sameness) FROM {LINKED_MEMORIES}"
            " AND l.link BETWEEN ? AND ? AND EXISTS (SELECT 1 FROM memories m WHERE m.sameness = d.sameness"
            f" AND +m.scope = d.scope AND {condition}) GROUP BY 1 ORDER BY 2 DESC, 1",
            (*prefix_range(f"{FROM_FILE}:"), *values),
        )
        return {link.partition(":")[2]: count for link, count in rows}

    def _ids(self, selection: Selection, order: Order, window: str) -> list[str]:
        return [row[0] for row in self._select("m.id", selection, f"ORDER BY {_ORDERS[order]} {window}")]

    def _select(self, columns: str, selection: Selection, ending: str = "") -> list[Row]:
        condition, values = where(self._database, selection)
        return self._database.query(f"SELECT {columns} FROM memories m WHERE {condition} {ending}", values)

    def places(self, memory_ids: Collection[str]) -> dict[str, int]:
        return dict(query_in(self._database, "SELECT id, num FROM memories WHERE id IN ({})", memory_ids))

    def _drop_texts(self, numbers: Sequence[int]) -> None:
        remove_postings(self._database, numbers)
        self._database.execute_many("DELETE FROM file_anchors WHERE memory = ?", [(n,) for n in numbers])
        self._database.execute_many("DELETE FROM memory_texts WHERE memory = ?", [(n,) for n in numbers])

    def _drop_vectors(self, numbers: Sequence[int]) -> None:
        self._database.execute_many("DELETE FROM vectors WHERE memory = ?", [(n,) for n in numbers])


def memory_in(row: Row) -> Memory:
    text, details, scope_name = row
    return replace(_details.decode(details), text=text, scope=scope_name)


def _is_readable(details: str) -> bool:
    try:
        _details.decode(details)
    except DecodeError:
        return False
    return True


def _row(entry: MemoryEntry, scope: int) -> Row:
    memory = entry.memory
    hidden = "staged" if memory.citation else "twin"
    state = hidden if not entry.shown else "forgotten" if memory.forgotten else "live"
    return (
        *(memory.id, scope, entry.home_scope_id, memory.citation and memory.citation.document_id),
        *(state, entry.dedupe_key, memory.content_digest),
        *(memory.kind, memory.topic, "\n".join(("", *memory.tags, "")), memory.origin, memory.created_by),
        *(memory.importance, int(memory.pinned), memory.expires_at and to_millis(memory.expires_at)),
        *(to_millis(memory.created_at), to_millis(memory.updated_at)),
    )


def _text_row(entry: MemoryEntry) -> Row:
    details = json.encode(replace(entry.memory, text="", scope="")).decode()
    return entry.memory.text, details, "\n".join(entry.terms)
