"""The cues by which two claims in one language are about different things, or disagree."""

import re
from collections.abc import Iterable
from itertools import chain, product

from vmem.text.comparison import lexicon
from vmem.text.comparison.claims import Claim, Word, weight
from vmem.text.comparison.order import roles_are_swapped, steps_are_reversed
from vmem.text.comparison.quantities import Quantity
from vmem.text.comparison.vocabulary import contradiction_groups, keys_of
from vmem.text.display import one_line

_DIGITS_AND_SPACES = re.compile(r"[\d ]+")
_COPULA = re.compile(r"(?:\b(?:is|are|defaults? to|set to|(?:sorted|ordered) by) |[是为] ?)\Z")
_ADJECTIVE = re.compile(r"(?:ed|ing|ble|ive|ous|ful|less|ent|ant|ly|的)\Z")


def overlap(a: set[str], b: set[str]) -> float:
    """The shared words' share of both."""
    return 2 * weight(a & b) / (weight(a) + weight(b) or 1)


def numbers_match(a: Claim, b: Claim) -> bool:
    return not _own_numbers(a, b) and not _own_numbers(b, a)


class Pair:
    def __init__(self, a: Claim, b: Claim) -> None:
        self.a, self.b = a, b
        self.shared = weight(a.keys & b.keys)
        self._own = [w for w in a.words if w.key not in b.keys], [w for w in b.words if w.key not in a.keys]
        """Each side's words that the other lacks."""
        self._nouns = [w for w in self._own[0] if not w.verb], [w for w in self._own[1] if not w.verb]

    def about_different_things(self) -> bool:
        a, b = self.a, self.b
        if (a.labels and b.labels and a.labels != b.labels) or (a.event and b.event and any(self._own)):
            return True
        mine, theirs = self._nouns
        if ({word.part for word in mine} & {word.part for word in theirs}) - {"value"}:
            return True
        return not _heads(a, mine).isdisjoint(_heads(b, theirs))  # "access token" and "refresh token"

    def frame_overlap(self) -> float:
        """How alike they are apart from the names and choices in which they may disagree."""
        rest = sum(_weight(_plain(nouns)) for nouns in self._nouns)
        return 2 * self.shared / (2 * self.shared + rest) if rest else 1.0

    def disagreement(self) -> str | None:
        """Why two claims about one thing cannot both hold."""
        a, b = self.a, self.b
        if a.event and b.event:
            return None
        if roles_are_swapped(a, b) or (bool(a.denials) == bool(b.denials) and steps_are_reversed(a, b)):
            return "the order differs"
        return self._negation() or self._numbers() or self._choice()

    def may_be_same(self) -> bool:
        """Nothing that could matter tells them apart."""
        a, b = self.a, self.b
        if a.labels != b.labels or not numbers_match(a, b) or self._one_phrase_replaced():
            return False
        if all(self._own) and any(
            word.name or word.key in contradiction_groups() for word in chain(*self._own)
        ):
            return False
        if [(w.key, w.denied) for w in a.words] == [(w.key, w.denied) for w in b.words]:
            return len(a.denials) == len(b.denials)
        return a.conditional or b.conditional or bool(_affirmed(a)) == bool(_affirmed(b))

    def _one_phrase_replaced(self) -> bool:
        """Whether they are one template, with a word or two filled in differently."""
        if not all(self._nouns) or max(map(_weight, self._nouns)) > 2:
            return False
        mine, theirs = (
            _DIGITS_AND_SPACES.sub("", f"{claim.text[: own[0].start]}…{claim.text[own[-1].end :]}").rstrip(
                ".。"
            )
            for claim, own in zip((self.a, self.b), self._nouns, strict=True)
        )
        return mine == theirs

    def _both_name_something(self) -> bool:
        return all(any(word.name and not word.denied for word in own) for own in self._own)

    def _negation(self) -> str | None:
        a, b = self.a, self.b
        if a.conditional or b.conditional or not numbers_match(a, b) or steps_are_reversed(a, b):
            return None  # "Never before" is "after".
        if self._both_name_something():
            return None
        return _denial(a, b) or _denial(b, a)

    def _numbers(self) -> str | None:
        a, b = self.a, self.b
        if bool(_affirmed(a)) != bool(_affirmed(b)) or self._both_name_something():
            return None
        pairs = product(_own_numbers(a, b), _own_numbers(b, a))
        conflicts = [(x, y) for x, y in pairs if x.dimension == y.dimension]
        # Several numbers that differ at once are rows of a table more often than a correction.
        if len(conflicts) != 1 or self._one_phrase_replaced() or min(map(_weight, self._nouns)) > 2:
            return None
        return f"the numbers differ: {conflicts[0][0].shown} and {conflicts[0][1].shown}"

    def _choice(self) -> str | None:
        a, b = self.a, self.b
        mine = [word for word in self._own[0] if word.clause not in a.denials]
        theirs = [word for word in self._own[1] if word.clause not in b.denials]
        changed = a.changed or b.changed
        if not (mine and theirs) or (not changed and {a.verb, b.verb} & keys_of(lexicon.ADDITIVE)):
            return None
        groups = contradiction_groups()
        for x, y in product(*([word for word in own if word.key in groups] for own in (mine, theirs))):
            if groups[x.key] == groups[y.key] and not self._both_name_something():
                return f"one says {x.shown} and the other {y.shown}"
        if not self.shared or (not changed and (self._uses_among_others(a) or self._uses_among_others(b))):
            return None
        names = [[w for w in own if w.name or w.key in groups] for own in (mine, theirs)]
        rest = sorted(_weight(_plain(own)) for own in (mine, theirs))
        if all(0 < len(own) <= 3 for own in names) and rest[0] <= (1 if changed else 0.5) and rest[1] <= 2:
            mine, theirs = names
        elif not (self._fills_one_role(mine, theirs) or (changed and self._restated(mine, theirs))):
            return None
        return f"the names differ: {_phrase(a, mine)} and {_phrase(b, theirs)}"

    def _uses_among_others(self, claim: Claim) -> bool:
        """A service that uses Redis may use Kafka too, unless both are for one purpose."""
        if claim.verb not in keys_of(lexicon.USING):
            return False
        shared = [word for word in claim.words if word.key in self.a.keys and word.key in self.b.keys]
        return all(word.part == "subject" for word in shared) and (self.shared <= 1 or _is_actor(claim))

    def _fills_one_role(self, mine: list[Word], theirs: list[Word]) -> bool:
        """`The default branch is main`, where the value does not look like a name."""
        if self.shared < 2 or _is_actor(self.a) or not self._one_phrase_replaced():
            return False
        if any(_ADJECTIVE.search(own[-1].shown) for own in (mine, theirs)):
            return False
        lead = self.a.text[: mine[0].start]
        return lead.endswith("按") or (mine[-1] == self.a.words[-1] and bool(_COPULA.search(lead)))

    def _restated(self, mine: list[Word], theirs: list[Word]) -> bool:
        """One says that something changed, and each has a short value of its own, one of them a name."""
        values = all(word.part != "subject" for word in (*mine, *theirs))
        return values and any(w.name for w in (*mine, *theirs)) and max(_weight(mine), _weight(theirs)) <= 2


def _weight(words: Iterable[Word]) -> float:
    return weight({word.key for word in words})


def _plain(words: list[Word]) -> list[Word]:
    return [word for word in words if not word.name and word.key not in contradiction_groups()]


def _is_actor(claim: Claim) -> bool:
    subject = [word for word in claim.words if word.part == "subject"]
    if not subject:
        return False
    return (
        subject[-1].key in keys_of(lexicon.ACTORS) or "".join(w.key for w in subject[-2:]) in lexicon.ACTORS
    )


def _heads(claim: Claim, own: list[Word]) -> set[str]:
    """The shared English nouns that the claim's own words stand straight before."""
    places = {word.end + 1 for word in own if word.key not in contradiction_groups()}
    nouns = {
        word.key for word in claim.words if word.start in places and not word.verb and word.key.isascii()
    }
    return nouns - {word.key for word in own}


def _own_numbers(claim: Claim, other: Claim) -> list[Quantity]:
    return [mine for mine in claim.numbers if not any(map(mine.equals, other.numbers))]


def _affirmed(claim: Claim) -> set[str]:
    return {word.key for word in claim.words if word.clause not in claim.denials}


def _denial(denier: Claim, other: Claim) -> str | None:
    for clause, cue in denier.denials.items():
        words = [word for word in denier.words if word.clause == clause]
        # "X is forbidden" denies what came before it.
        denied = {word.key for word in words if word.denied} or {word.key for word in words if cue}
        denied -= _affirmed(denier)
        if denied and weight(denied & _affirmed(other)) >= 0.75 * weight(denied):
            what = _phrase(denier, [word for word in words if word.key in denied])
            return f'only one says "{cue}" about: {what}' if cue else f"one gives up {what}"
    return None


def _phrase(claim: Claim, words: list[Word]) -> str:
    return one_line(claim.text[words[0].start : words[-1].end], 40)
