import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from vmem.text.comparison import lexicon
from vmem.text.comparison.claims import Claim, read_claim, weight
from vmem.text.comparison.differences import about_different_things, disagreement, numbers_match, overlap
from vmem.text.scripts import CJK

MIN_COSINE = 0.75
_SAME_COSINE = 0.84
_TRANSLATION_COSINE = 0.82
_LONGEST_SENTENCE = 400
_COMMON_WORD = 8
"""A word in more sentences than this does not help to pair them, which keeps long texts linear."""

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。!?])(?![\x21-\x7e])|(?<=。)|\n")
_CHINESE = re.compile(f"[{CJK}]")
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
    if about_different_things(left.claims[0], right.claims[0]) and len(left.claims) > 1 < len(right.claims):
        return None  # A title or first sentence says what the rest is about.
    alike = True
    for x, y in _matching_claims(left, right):
        if about_different_things(x, y):
            alike = False
        elif _one_claim(x, y, cosine) and (reason := disagreement(x, y)):
            return Verdict("disagree", reason)
        else:
            alike &= numbers_match(x, y) and x.labels == y.labels
    shared = overlap(left.keys, right.keys)
    if alike and (shared >= 0.85 or (cosine is not None and cosine >= _SAME_COSINE and shared >= 0.6)):
        return Verdict("same", "they say it in nearly the same words")
    return None


def _read(text: str) -> _Text:
    return _read_short(text) if len(text) <= _LONGEST_SENTENCE else _read_short.__wrapped__(text)


@lru_cache(maxsize=512)
def _read_short(text: str) -> _Text:
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    text = re.sub(r"(?i)\b(?:ca|wo)n't|n't\b|\bout of\b", " not", text)
    text = re.sub(r"'(?:s|re|ve|ll|d|m)\b", "", text)
    sentences = dict.fromkeys(sentence.strip() for sentence in _SENTENCE_END.split(text))
    pieces = (s[at : at + _LONGEST_SENTENCE] for s in sentences for at in range(0, len(s), _LONGEST_SENTENCE))
    claims = [claim for claim in map(read_claim, pieces) if claim.words]
    settings = defaultdict(set)
    for word in _SETTINGS.keys() & {*_LATIN_WORD.findall(text.lower()), *_CHINESE_SETTING.findall(text)}:
        group, choice = _SETTINGS[word]
        settings[group].add(choice)
    keys = {key for claim in claims for key in claim.keys}
    return _Text(claims, keys, settings, bool(_CHINESE.search(text)))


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


def _one_claim(a: Claim, b: Claim, cosine: float | None) -> bool:
    """Whether they share enough that a difference is a disagreement."""
    if a.text.endswith(("?", "!")) or b.text.endswith(("?", "!")):
        return False
    shared = weight(a.keys & b.keys)
    return shared >= 1 and overlap(a.keys, b.keys) >= (0.6 if cosine is None else 0.5)
