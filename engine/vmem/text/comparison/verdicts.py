import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from vmem.text.comparison import lexicon
from vmem.text.comparison.claims import Claim, read_claim, weight
from vmem.text.comparison.differences import Pair, numbers_match, overlap
from vmem.text.comparison.vocabulary import CHINESE, plainly

MIN_COSINE = 0.70
_CLOSE_COSINE = 0.82
_SAME_COSINE = 0.86
_TRANSLATION_COSINE = 0.82
_LONGEST_SENTENCE = 400
_COMMON_WORD = 8
"""A word in more sentences than this does not help to pair them, which keeps long texts linear."""

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。!?])(?![\x21-\x7e])|(?<=。)|\n")
_LATIN_WORD = re.compile("[a-z0-9]+")
_SETTINGS = {
    word: (number, choice[0])
    for number, group in enumerate(lexicon.SETTINGS)
    for choice in group
    for word in choice
}
_CHINESE_SETTING = re.compile("|".join(word for word in _SETTINGS if not word.isascii()))


@dataclass(frozen=True, slots=True)
class Verdict:
    kind: Literal["same", "disagree"]
    reason: str
    """A few plain words for a person."""


@dataclass(frozen=True, slots=True)
class _Text:
    claims: list[Claim]
    keys: set[str]
    settings: dict[int, set[str]]
    chinese: bool


def compare(a: str, b: str, cosine: float | None) -> Verdict | None:
    """None means merely related. `cosine` is the default model's; without one, the words alone decide."""
    if cosine is not None and not cosine >= MIN_COSINE:
        return None
    left, right = _read(a), _read(b)
    if not (left.claims and right.claims) or _settings_differ(left, right):
        return None
    if left.chinese != right.chinese:
        return _translation(left, right, cosine)
    return _by_wording(left, right, cosine)


def _by_wording(left: _Text, right: _Text, cosine: float | None) -> Verdict | None:
    several = min(len(left.claims), len(right.claims)) > 1
    if several and Pair(left.claims[0], right.claims[0]).about_different_things():
        return None  # A title or first sentence says what the rest is about.
    alone = len(left.claims) == len(right.claims) == 1
    shared = weight(left.keys & right.keys)
    surroundings = shared >= max(2, 0.6 * min(weight(left.keys), weight(right.keys)))
    alike = True
    for x, y in _matching_claims(left, right):
        pair = Pair(x, y)
        if pair.about_different_things():
            alike = False
        elif _one_claim(pair, cosine, alone=alone, surroundings=surroundings) and (
            reason := pair.disagreement()
        ):
            return Verdict("disagree", reason)
        else:
            alike = alike and pair.may_be_same()
    needed = 0.5 if cosine is not None and cosine >= _SAME_COSINE else 0.85
    if alike and overlap(left.keys, right.keys) >= needed:
        return Verdict("same", "they say it in much the same words")
    return None


def _read(text: str) -> _Text:
    return _read_short(text) if len(text) <= _LONGEST_SENTENCE else _read_short.__wrapped__(text)


@lru_cache(maxsize=512)
def _read_short(text: str) -> _Text:
    text = plainly(text)
    sentences = dict.fromkeys(sentence.strip() for sentence in _SENTENCE_END.split(text))
    pieces = (s[at : at + _LONGEST_SENTENCE] for s in sentences for at in range(0, len(s), _LONGEST_SENTENCE))
    claims = [claim for claim in map(read_claim, pieces) if claim.words]
    settings = defaultdict(set)
    for word in _SETTINGS.keys() & {*_LATIN_WORD.findall(text.lower()), *_CHINESE_SETTING.findall(text)}:
        group, choice = _SETTINGS[word]
        settings[group].add(choice)
    keys = {key for claim in claims for key in claim.keys}
    return _Text(claims, keys, settings, bool(CHINESE.search(text)))


def _settings_differ(a: _Text, b: _Text) -> bool:
    return any(
        a.settings[group].isdisjoint(b.settings[group]) for group in a.settings.keys() & b.settings.keys()
    )


def _translation(a: _Text, b: _Text, cosine: float | None) -> Verdict | None:
    if cosine is None or cosine < _TRANSLATION_COSINE or len(a.claims) != len(b.claims):
        return None
    for x, y in zip(a.claims, b.claims, strict=True):
        if not numbers_match(x, y) or bool(x.denials) != bool(y.denials):
            return None
    return Verdict("same", "one reads like a translation of the other")


def _matching_claims(a: _Text, b: _Text) -> Iterator[tuple[Claim, Claim]]:
    """Sentences that are each other's best match."""
    if len(a.claims) == len(b.claims) == 1:
        yield a.claims[0], b.claims[0]
        return
    forward, backward = _best_matches(a.claims, b.claims), _best_matches(b.claims, a.claims)
    yield from ((a.claims[x], b.claims[y]) for x, y in forward.items() if backward.get(y) == x)


def _best_matches(claims: list[Claim], others: list[Claim]) -> dict[int, int]:
    holders = defaultdict(list)
    for place, other in enumerate(others):
        for key in other.keys:
            holders[key].append(place)
    best = {}
    for place, claim in enumerate(claims):
        votes = Counter(at for key in claim.keys if len(holders[key]) <= _COMMON_WORD for at in holders[key])
        fits = [(others[at].text == claim.text, overlap(claim.keys, others[at].keys), -at) for at in votes]
        if fits:
            best[place] = -max(fits)[2]
    return best


def _one_claim(pair: Pair, cosine: float | None, *, alone: bool, surroundings: bool) -> bool:
    """Whether two sentences share enough that a difference is a disagreement."""
    if pair.a.text.endswith("?") or pair.b.text.endswith("?"):
        return False
    frame = pair.frame_overlap()
    if alone:
        # The model vouches for wording that differs.
        return frame >= (0.6 if cosine is None else 0.3 if cosine >= _CLOSE_COSINE else 0.5)
    if pair.a.text.endswith("!") and pair.b.text.endswith("!"):
        return False  # Greetings and cheers.
    # Among many sentences some match by chance, so either the match or its surroundings must be strong.
    if pair.shared >= 3 and frame >= 0.7:
        return True
    return pair.shared >= 1 and frame >= 0.6 and surroundings
