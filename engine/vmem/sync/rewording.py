"""Recognises old text in an edited file: reworded, or among new lines."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from vmem.sync.formats.fences import Fences
from vmem.text.cleaning import dedupe_key
from vmem.text.terms import index_terms

_LEAST_SHARED = 0.5
_SHORTEST_LINE_BYTES = 12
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


def forgotten_lines(forgotten: Iterable[str], live: Iterable[str]) -> set[str]:
    """Return the keys of the lines of prose that only forgotten texts have."""
    keys = {key for text in forgotten for _, key in _lines(text) if key}
    return keys and keys - {key for text in live for _, key in _lines(text)}


def without_lines(text: str, keys: Collection[str]) -> str:
    """Return the text without these lines, or whole if it has no others."""
    return ("\n".join(line for line, key in _lines(text) if key not in keys).strip() if keys else "") or text


def _lines(text: str) -> Iterator[tuple[str, str]]:
    fences = Fences()
    for line in text.split("\n"):
        is_telling = not fences.is_code(line) and len(line.strip().encode()) >= _SHORTEST_LINE_BYTES
        # A lead-in or a table's row means nothing without the lines around it.
        stands_alone = not line.startswith("|") and not line.rstrip("*_ ").endswith((":", "："))
        yield line, dedupe_key(line) if is_telling and stands_alone else ""
