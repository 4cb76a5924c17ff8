"""BM25 over the postings table.

Term statistics come from the searched scopes alone, so one project's vocabulary cannot skew another's.
"""

import math
import threading
from collections import OrderedDict
from collections.abc import Collection, Sequence

import numpy as np
from msgspec import Struct

from vmem.backends.sql.database import CURRENT_SEQUENCE, Database, marks, prefix_range, query_in
from vmem.backends.sql.memories import MAX_LENGTH, MAX_TIMES
from vmem.backends.sql.ranking import Numbers, Scores, admitted, best, ids_of
from vmem.backends.sql.selection import partitions
from vmem.model.query import Corpus, KeywordMatch, Selection

LENGTH_BITS = MAX_LENGTH.bit_length()
MEMORY_SHIFT = LENGTH_BITS + MAX_TIMES.bit_length()
# Three columns travel as one integer, which is several times faster than fetching rows.
_SELECT = f"SELECT memory * {1 << MEMORY_SHIFT} + times * {1 << LENGTH_BITS} + length AS n FROM postings"
_WORTH_KEEPING = 200
_MOST_KEPT = 2_000_000
_MOST_UPDATED = 200


class PostingCache:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lists: OrderedDict[tuple[str, tuple[int, ...]], tuple[int, Numbers]] = OrderedDict()
        self._kept = 0
        self._lock = threading.Lock()

    def lists(self, terms: Sequence[str], scopes: Sequence[int]) -> list[Numbers]:
        """Return each term's postings, inside a snapshot. What a write sees may roll back, so is not kept."""
        [(sequence,)] = self._database.query(f"SELECT {CURRENT_SEQUENCE}")
        select = f"{_SELECT} WHERE term = ? AND scope IN ({marks(scopes)})"
        changes: dict[int, list[int]] = {sequence: []}
        found = []
        for term in terms:
            key = term, tuple(scopes)
            since, postings = (-1, None) if self._database.is_writing else self._lists.get(key, (-1, None))
            if postings is not None and since not in changes:
                changes[since] = self._changed_since(since)
            if postings is None or since > sequence or len(changed := changes[since]) > _MOST_UPDATED:
                postings = self._database.integers(select, (term, *scopes))
            elif changed:
                fresh = self._database.integers(
                    f"{select} AND memory IN ({marks(changed)})", (term, *scopes, *changed)
                )
                postings = np.concatenate(
                    [postings[np.isin(postings >> MEMORY_SHIFT, changed, invert=True)], fresh]
                )
            if (len(postings) >= _WORTH_KEEPING or since >= 0) and not self._database.is_writing:
                self._keep(key, sequence, postings)
            found.append(postings)
        return found

    def _changed_since(self, sequence: int) -> list[int]:
        select = "SELECT num FROM memories WHERE changed > ? LIMIT ?"
        return [number for (number,) in self._database.query(select, (sequence, _MOST_UPDATED + 1))]

    def _keep(self, key: tuple[str, tuple[int, ...]], sequence: int, postings: Numbers) -> None:
        with self._lock:
            self._kept += len(postings) - len(self._lists.pop(key, (0, ()))[1])
            self._lists[key] = sequence, postings
            while self._kept > _MOST_KEPT:
                self._kept -= len(self._lists.popitem(last=False)[1][1])


_K1 = 1.2
_B = 0.75


class _Term(Struct, frozen=True):
    text: str
    weight: float
    memories: Numbers
    scores: Scores


class SqlKeywordIndex:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._postings = PostingCache(database)

    def search(
        self, terms: Collection[str], selection: Selection, limit: int, also: Collection[str] = ()
    ) -> dict[str, KeywordMatch]:
        with self._database.snapshot():
            scored = self._score_terms(terms, partitions(self._database, selection))
            if not scored:
                return {}
            memories = np.concatenate([term.memories for term in scored])
            totals = np.bincount(memories, np.concatenate([term.scores for term in scored])).astype(
                np.float32
            )
            numbers = np.flatnonzero(totals > 0)
            numbers = numbers[admitted(self._database, selection, numbers)]
            chosen = best(numbers, totals[numbers], limit)
            for (number,) in query_in(self._database, "SELECT num FROM memories WHERE id IN ({})", also):
                if number < len(totals) and totals[number]:
                    chosen.setdefault(number, float(totals[number]))
            ids = ids_of(self._database, list(chosen))

        held = _terms_held(scored, list(chosen), len(totals))
        full_weight = sum(term.weight for term in scored)
        return {
            ids[number]: KeywordMatch(
                score,
                tuple(term.text for term in held[number]),
                sum(term.weight for term in held[number]) / full_weight,
            )
            for number, score in chosen.items()
            if number in ids
        }

    def population(self, scope_ids: Collection[str] | None, corpus: Corpus = "memories") -> int:
        selection = Selection(None if scope_ids is None else tuple(scope_ids), corpus=corpus)
        return self._totals(partitions(self._database, selection))[0]

    def completions(self, prefix: str, selection: Selection, limit: int) -> list[str]:
        scopes = partitions(self._database, selection)
        rows = self._database.query(
            f"SELECT DISTINCT term FROM postings WHERE term BETWEEN ? AND ? AND scope IN ({marks(scopes)})"
            " ORDER BY term LIMIT ?",
            (*prefix_range(prefix), *scopes, limit),
        )
        return [row[0] for row in rows]

    def _totals(self, scopes: list[int]) -> tuple[int, int]:
        select = (
            f"SELECT SUM(indexed_memories), SUM(indexed_terms) FROM partitions WHERE num IN ({marks(scopes)})"
        )
        [(memories, terms)] = self._database.query(select, scopes)
        return int(memories or 0), int(terms or 0)

    def _score_terms(self, terms: Collection[str], scopes: list[int]) -> list[_Term]:
        documents, total_length = self._totals(scopes)
        if not documents:
            return []
        scored = []
        for term, postings in zip(terms, self._postings.lists(list(terms), scopes), strict=True):
            memories, lengths = postings >> MEMORY_SHIFT, postings & MAX_LENGTH
            times = postings >> LENGTH_BITS & MAX_TIMES
            # A term that no memory holds weighs as the rarest do, or it would dominate the coverage.
            holders = max(len(memories), 1)
            weight = math.log(1 + (documents - holders + 0.5) / (holders + 0.5))
            damping = lengths * (_K1 * _B * documents / total_length) + _K1 * (1 - _B)
            scores = (times * (weight * (_K1 + 1)) / (times + damping)).astype(np.float32)
            scored.append(_Term(term, weight, memories, scores))
        return sorted(scored, key=lambda term: -term.weight)


def _terms_held(terms: list[_Term], chosen: list[int], size: int) -> dict[int, list[_Term]]:
    is_chosen = np.zeros(size, dtype=bool)
    is_chosen[chosen] = True
    held: dict[int, list[_Term]] = {number: [] for number in chosen}
    for term in terms:
        for number in term.memories[is_chosen[term.memories]].tolist():
            held[number].append(term)
    return held
