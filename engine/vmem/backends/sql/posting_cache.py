"""The long posting lists, kept between searches and updated row by row after any process's write."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from vmem.backends.sql.database import CURRENT_SEQUENCE, Database, marks
from vmem.backends.sql.postings import MAX_LENGTH, MAX_TIMES
from vmem.backends.sql.ranking import Numbers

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
