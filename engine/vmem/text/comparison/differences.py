"""The cues by which two claims in one language are about different things, or disagree."""

from collections.abc import Iterable
from functools import cache
from itertools import product

from vmem.text.comparison import lexicon
from vmem.text.comparison.claims import Claim, Word, key_of, weight
from vmem.text.display import one_line


def overlap(a: set[str], b: set[str]) -> float:
    """The shared words' share of both texts."""
    return 2 * weight(a & b) / (weight(a) + weight(b) or 1)


def about_different_things(a: Claim, b: Claim) -> bool:
    if a.labels != b.labels and a.labels and b.labels:
        return True
    mine, theirs = _own_words(a, b), _own_words(b, a)
    if any(word.part != "value" for word in mine) and any(word.part != "value" for word in theirs):
        return True
    # "access token" and "refresh token"
    return bool(_heads(a, mine) & _heads(b, theirs))


def disagreement(a: Claim, b: Claim) -> str | None:
    """Why two claims about one thing cannot both hold."""
    return _negation(a, b) or _negation(b, a) or _numbers(a, b) or _order(a, b) or _choice(a, b)


def numbers_match(a: Claim, b: Claim) -> bool:
    return not _own_numbers(a, b) and not _own_numbers(b, a)


def _own_words(claim: Claim, other: Claim) -> list[Word]:
    return [word for word in claim.words if word.key not in other.keys and not word.verb]


def _heads(claim: Claim, own: list[Word]) -> set[str]:
    """The shared nouns that the claim's own words stand straight before."""
    ends = {word.start + len(word.shown) + 1 for word in own if word.key not in _rival_groups()}
    keys = {word.key for word in own}
    return {
        w.key for w in claim.words if w.start in ends and w.key not in keys and w.key.isascii() and not w.verb
    }


def _own_numbers(claim: Claim, other: Claim) -> list[int]:
    return [at for at, mine in enumerate(claim.numbers) if not any(map(mine.equals, other.numbers))]


def _affirmed(claim: Claim) -> set[str]:
    return {word.key for word in claim.words if word.clause not in claim.denials}


def _negation(denier: Claim, other: Claim) -> str | None:
    if denier.conditional or other.conditional or not numbers_match(denier, other):
        return None
    if denier.order and other.order and _order_is_reversed(denier, other):
        return None  # "Never before" is "after".
    affirmed = _affirmed(other)
    for clause, cue in denier.denials.items():
        words = [word for word in denier.words if word.clause == clause]
        denied = {word.key for word in words if word.denied} or {word.key for word in words}
        denied -= _affirmed(denier)
        if denied and weight(denied & affirmed) >= 0.75 * weight(denied):
            what = _phrase(denier, [word for word in words if word.key in denied])
            return f"one drops {what}" if cue == "from" else f'only one says "{cue.lower()}" of: {what}'
    return None


def _numbers(a: Claim, b: Claim) -> str | None:
    if bool(a.denials) != bool(b.denials) and not (_affirmed(a) and _affirmed(b)):
        return None
    mine, theirs = [a.numbers[at] for at in _own_numbers(a, b)], [b.numbers[at] for at in _own_numbers(b, a)]
    clashes = [(x, y) for x, y in product(mine, theirs) if x.dimension == y.dimension]
    # Several numbers that differ at once are rows of a table more often than a correction.
    if len(clashes) != 1:
        return None
    return f"the numbers differ: {clashes[0][0].shown} and {clashes[0][1].shown}"


def _order_is_reversed(a: Claim, b: Claim) -> bool:
    if not (a.order and b.order):
        return False
    kept = weight(a.order[0] & b.order[0]) + weight(a.order[1] & b.order[1])
    crossed = weight(a.order[0] & b.order[1]), weight(a.order[1] & b.order[0])
    return all(crossed) and sum(crossed) > 2 * kept


def _order(a: Claim, b: Claim) -> str | None:
    return "the order differs" if bool(a.denials) == bool(b.denials) and _order_is_reversed(a, b) else None


def _choice(a: Claim, b: Claim) -> str | None:
    mine = [word for word in _own_words(a, b) if word.clause not in a.denials]
    theirs = [word for word in _own_words(b, a) if word.clause not in b.denials]
    if not (mine and theirs):
        return None
    shared = weight(a.keys & b.keys)
    changed = a.changed or b.changed
    if (a.open_ended or b.open_ended) and shared < 2 and not changed:
        return None
    groups = _rival_groups()
    for x, y in product(mine, theirs):
        if x.key in groups and groups[x.key] == groups.get(y.key):
            return f"one says {x.shown} and the other {y.shown}"
    if max(weight({word.key for word in own}) for own in (mine, theirs)) > 2:
        return None
    if any(all(word.part != "value" for word in own) for own in (mine, theirs)) and not changed:
        return None
    named = [any(word.name for word in own) for own in (mine, theirs)]
    in_place = _before(a, mine[0]) == _before(b, theirs[0]) and mine[-1] == a.words[-1]
    if all(named) or (changed and any(named)) or (in_place and len(mine) == len(theirs) == 1 and shared >= 2):
        return f"the names differ: {_phrase(a, mine)} and {_phrase(b, theirs)}"
    return None


def _before(claim: Claim, word: Word) -> str:
    return "".join(claim.text[: word.start].split()[-1:])


def _phrase(claim: Claim, words: Iterable[Word]) -> str:
    first, *_, last = [*words] * 2
    return one_line(claim.text[first.start : last.start + len(last.shown)], 40)


@cache
def _rival_groups() -> dict[str, int]:
    return {key_of(choice[0]): number for number, group in enumerate(lexicon.RIVALS) for choice in group}
