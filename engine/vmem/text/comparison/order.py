"""Claims with the same words in another order."""

from itertools import groupby

from vmem.text.comparison.claims import Claim, weight

_SYMMETRIC = {",", "and", "or", "is", "are", "equal", "match", "和", "与", "或", "及", "跟", "是"}
_LONGEST_PARTY = 6


def steps_are_reversed(a: Claim, b: Claim) -> bool:
    """`X before Y` against `X after Y`."""
    if not (a.order and b.order):
        return False
    kept = weight(a.order[0] & b.order[0]) + weight(a.order[1] & b.order[1])
    crossed = weight(a.order[0] & b.order[1]), weight(a.order[1] & b.order[0])
    return all(crossed) and sum(crossed) > 2 * kept


def roles_are_swapped(a: Claim, b: Claim) -> bool:
    """`X calls Y` against `Y calls X`, in the whole sentence or in one clause."""
    if a.keys != b.keys:
        return False
    clauses = zip(_clauses(a), _clauses(b), strict=False)
    return any(_swapped(x, y, a.keys) for x, y in ((a.tokens, b.tokens), *clauses))


def _clauses(claim: Claim) -> list[list[str]]:
    return [list(tokens) for pause, tokens in groupby(claim.tokens, ",".__eq__) if not pause]


def _swapped(a: list[str], b: list[str], content: set[str]) -> bool:
    if a == b or sorted(a) != sorted(b):
        return False
    places = [place for place, (x, y) in enumerate(zip(a, b, strict=True)) if x != y]
    a, b = a[places[0] : places[-1] + 1], b[places[0] : places[-1] + 1]
    # A phrase that only moved, as from the end to the start, changes nothing.
    if any(a[place:] + a[:place] == b for place in range(len(a))):
        return False
    for first in range(1, _LONGEST_PARTY + 1):
        for last in range(1, min(_LONGEST_PARTY + 1, len(a) - first)):
            x, between, y = a[:first], a[first:-last], a[-last:]
            if y + between + x == b:
                listed = between[0] == "," or (between[0] in _SYMMETRIC and between[-1] in _SYMMETRIC)
                return not listed and not content.isdisjoint(x) and not content.isdisjoint(y)
    return False
