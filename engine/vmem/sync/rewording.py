"""Works out which new text is a rewording of which old one."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from vmem.text.terms import index_terms

_LEAST_SHARED = 0.5
_COMMON_TERM = 100
"""A term of more texts than this tells none of them apart."""


def rewordings(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Return the place of the old text for each new one that shares half its terms, the closest first."""
    if not (old and new):
        return {}
    old_terms = [set(index_terms(text)) for text in old]
    holders = defaultdict(list)
    for place, terms in enumerate(old_terms):
        for term in terms:
            holders[term].append(place)
    scored = []
    for place, text in enumerate(new):
        terms = set(index_terms(text))
        shared = Counter(i for term in terms if len(holders[term]) <= _COMMON_TERM for i in holders[term])
        for other, _ in sorted(shared.items(), key=lambda pair: (-pair[1], pair[0]))[:10]:
            score = 2 * len(terms & old_terms[other]) / (len(terms) + len(old_terms[other]))
            scored += [(-score, place, other)] if score >= _LEAST_SHARED else []
    pairs: dict[int, int] = {}
    taken = set()
    for _, place, other in sorted(scored):
        if place not in pairs and other not in taken:
            pairs[place] = other
            taken.add(other)
    return pairs
