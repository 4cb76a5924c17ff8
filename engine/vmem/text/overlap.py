"""Compares texts by the terms that they share: one measure, and an index that finds what to measure."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from collections.abc import Set as AbstractSet
from functools import lru_cache
from typing import Generic, TypeVar

from vmem.text.terms import query_terms

Key = TypeVar("Key", bound=Hashable)
Terms = AbstractSet[str]

_LONGEST_COMPARED = 2000
_MOST_HOLDERS = 500
"""A term that more texts have tells little about which one is meant."""


def terms_of(text: str) -> frozenset[str]:
    """Return the terms of a text's opening."""
    return _terms_of(text[:_LONGEST_COMPARED])


def held(terms: Terms, by: Terms) -> float:
    """Return the share of these terms that the other text has too."""
    return len(terms & by) / (len(terms) or 1)


def overlap(a: Terms, b: Terms) -> float:
    """Return the share of the shorter text's terms that both have."""
    return max(held(a, b), held(b, a))


class TermIndex(Generic[Key]):
    """Finds texts in memory by their terms, without a comparison with each."""

    def __init__(self) -> None:
        self._terms: dict[Key, Collection[str]] = {}
        self._holders: dict[str, list[Key]] = defaultdict(list)

    def add(self, key: Key, terms: Collection[str]) -> None:
        self._terms[key] = terms
        for term in terms:
            self._holders[term].append(key)

    def nearest(self, terms: Terms, limit: int) -> list[Key]:
        """Return those that share most uncommon terms with these."""
        scores: dict[Key, float] = defaultdict(float)
        for term in sorted(terms):
            holders = self._holders.get(term, [])
            for key in holders[-_MOST_HOLDERS:]:
                scores[key] += len(holders) ** -0.5
        return sorted(scores, key=lambda key: -scores[key])[:limit]

    def sharing(self, terms: Terms, count: int, *, skip_common: bool = True) -> Iterator[Key]:
        """Yield those that have `count` of these terms. `skip_common` leaves out any with no rare one."""
        # Whatever shares that many must hold one of the rarest terms that are left over.
        rarest = sorted((self._holders.get(term, ()) for term in sorted(terms)), key=len)
        lists = rarest[: max(len(terms) - count + 1, 0)]
        wanted = frozenset(terms)
        keys = dict.fromkeys(k for own in lists if len(own) <= _MOST_HOLDERS or not skip_common for k in own)
        return (key for key in keys if len(wanted.intersection(self._terms[key])) >= count)


@lru_cache(maxsize=4096)
def _terms_of(text: str) -> frozenset[str]:
    return frozenset(query_terms(text))
