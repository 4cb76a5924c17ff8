"""One sentence, read just far enough to tell what it is about from what it says of that."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from vmem.text.comparison import lexicon, quantities
from vmem.text.comparison.quantities import Quantity, read_quantity
from vmem.text.scripts import CJK
from vmem.text.stop_words import CHINESE_STOP_CHARACTERS, STOP_WORDS
from vmem.text.terms import query_terms

Part = Literal["subject", "value", "circumstance"]

_IS_CJK = re.compile(f"[{CJK}]").match
_IS_NAME = re.compile(r".+[A-Z]|.*[\d_./@]|--").match
_CLASSES = {
    "filler": lexicon.FILLERS,
    "verb": lexicon.VERBS,
    "change": lexicon.CHANGES,
    "link": lexicon.LINKS,
    "preposition": lexicon.PREPOSITIONS,
    "circumstance": lexicon.CIRCUMSTANCES,
    "negation": lexicon.NEGATIONS,
    "contrast": lexicon.CONTRASTS,
    "condition": lexicon.CONDITIONS,
    "break": lexicon.CLAUSE_BREAKS,
    "earlier": lexicon.EARLIER,
    "later": lexicon.LATER,
}


class Word(NamedTuple):
    key: str
    shown: str
    start: int
    part: Part
    clause: int
    denied: bool
    name: bool
    verb: bool


@dataclass(slots=True)
class Claim:
    text: str
    words: list[Word] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)
    numbers: list[Quantity] = field(default_factory=list)
    labels: set[str] = field(default_factory=set)
    """Numbers that name a thing, as in `step 3`."""
    denials: dict[int, str] = field(default_factory=dict)
    """For each negative clause, the word that makes it so."""
    order: tuple[set[str], set[str]] | None = None
    """What comes first, and what second."""
    conditional: bool = False
    changed: bool = False
    open_ended: bool = False


def weight(keys: set[str]) -> float:
    """About how many words these are: a Chinese word has two characters."""
    return sum(0.5 if len(key) == 1 else 1 for key in keys)


@lru_cache(maxsize=2048)
def read_claim(sentence: str) -> Claim:
    return _Reader(sentence).read()


@lru_cache(maxsize=16_384)
def key_of(word: str) -> str:
    """The form in which words are compared: inflections and listed synonyms fall together."""
    stem = _stem(word)
    return _synonyms().get(stem, stem)


def _stem(word: str) -> str:
    lower = word.casefold()
    return next(iter(query_terms(lower))) if lower.isascii() and lower.isalpha() else lower


@cache
def _synonyms() -> dict[str, str]:
    choices = (choice for group in lexicon.RIVALS for choice in group)
    return {_stem(word): _stem(choice[0]) for choice in choices for word in choice}


@cache
def _classes() -> dict[str, str]:
    return {_stem(word): name for name, words in _CLASSES.items() for word in words}


@cache
def _keys(words: frozenset[str]) -> frozenset[str]:
    return frozenset(map(key_of, words))


@cache
def _token_pattern() -> re.Pattern[str]:
    listed = {*_classes(), *_synonyms(), *lexicon.CHINESE_WORDS}
    chinese = sorted((word for word in listed if len(word) > 1 and _IS_CJK(word)), key=len, reverse=True)
    letter = rf"[^\W{CJK}]"
    return re.compile(
        rf"(?=[{CJK}])(?P<chinese>{'|'.join(chinese)})|{quantities.PATTERN}"
        rf"|(?P<word>[{CJK}]|(?:--|[/.@])?{letter}++(?:[-./:]{letter}++)*+[+#]*)|(?P<pause>[,;:()—]| - )"
    )


class _Reader:
    def __init__(self, sentence: str) -> None:
        self._claim = Claim(sentence)
        self._part: Part = "subject"
        self._clause = 0
        self._denying = False
        self._previous = ""
        """The class of the last token."""
        self._turn: tuple[int, bool] | None = None
        """Where the words part into two steps, and whether the first is said first."""

    def read(self) -> Claim:
        claim = self._claim
        for token in _token_pattern().finditer(claim.text):
            if token["pause"]:
                self._start_clause()
                self._previous = "pause"
            elif token["amount"]:
                self._number(token)
                self._previous = "number"
            else:
                self._previous = self._word(token[0], token.start())
        claim.keys = {word.key for word in claim.words}
        if self._turn:
            self._set_order(*self._turn)
        return claim

    def _start_clause(self) -> None:
        self._clause += 1
        self._denying = False

    def _number(self, token: re.Match[str]) -> None:
        claim = self._claim
        quantity = read_quantity(token["amount"], token["unit"], token[0])
        if self._is_label(token, quantity):
            claim.labels.add(quantity.digits)
            return
        if self._previous != "from" and not (self._denying and claim.numbers):
            claim.numbers.append(quantity)
        if claim.words and self._part == "subject":
            self._part = "value"

    def _is_label(self, token: re.Match[str], quantity: Quantity) -> bool:
        text = self._claim.text
        if text[: token.start()].endswith(("#", "第", "第 ")) or text[token.end() :].lstrip().startswith(
            "号"
        ):
            return True
        if token["unit"] or not token[0][-1].isdigit():
            return False
        if not self._claim.words:
            return self._part == "subject" and self._previous in ("", "circumstance")
        last = self._claim.words[-1]
        if self._previous != "word" or last.key in _keys(lexicon.VERSIONED):
            return False
        if last.key in _keys(lexicon.LABELS):
            return True
        if _IS_CJK(last.key):
            return self._part == "subject" and not text[: token.start()].rstrip().endswith(("端口", "版本"))
        return quantity.digits.isdigit() and not (last.name and self._part != "subject")

    def _word(self, shown: str, start: int) -> str:
        claim, key = self._claim, key_of(shown)
        kind = _classes().get(key, "word")
        if kind in ("link", "verb", "change", "negation") and self._part == "subject":
            # A listed verb that opens the sentence is an order. Later in a first noun phrase it ends the subject.
            self._part = "value"
            claim.open_ended = key in _keys(lexicon.OPEN_LINKS)
        if kind in ("word", "verb"):
            if shown.casefold() in STOP_WORDS or shown in CHINESE_STOP_CHARACTERS:
                return self._previous if self._previous in ("verb", "link", "from") else "filler"
            self._add(key, shown, start, verb=kind == "verb")
        elif kind == "negation":
            self._deny(shown)
        elif kind == "contrast" or (key == "over" and "prefer" in claim.text.casefold()):
            claim.conditional |= self._clause in claim.denials
            self._start_clause()
            self._deny(shown)
        elif kind == "condition":
            claim.conditional = True
        elif kind == "break":
            self._start_clause()
        elif kind == "change":
            claim.changed = True
        elif kind in ("earlier", "later"):
            self._turn = self._turn or (len(claim.words), kind == "earlier")
            self._part = "circumstance" if shown.isascii() else self._part
        elif kind == "circumstance" and self._part == "value" and self._previous in ("word", "number"):
            last = claim.words[-1].shown if claim.words else ""
            self._part = "value" if last.endswith("ed") else "circumstance"
        elif kind == "preposition":
            return self._preposition(shown)
        return kind

    def _preposition(self, shown: str) -> str:
        self._part = "value"
        if self._claim.changed and shown in ("from", "to"):
            self._start_clause()
            if shown == "from":
                self._deny(shown)
                return "from"
        return "preposition"

    def _deny(self, shown: str) -> None:
        if self._clause in self._claim.denials:
            self._claim.conditional = True  # Two denials make a requirement.
        self._claim.denials[self._clause] = shown
        self._denying = True

    def _add(self, key: str, shown: str, start: int, *, verb: bool) -> None:
        text = self._claim.text
        if _IS_CJK(key):
            pieces, name = [(character, character, start + at) for at, character in enumerate(key)], False
        else:
            beside_chinese = not text.isascii() and shown.isascii() and bool(re.search(f"[{CJK}]", text))
            name = beside_chinese or bool(_IS_NAME(shown)) or (start > 0 and shown[0].isupper())
            name = name or text[start - 1 : start] == "`"
            pieces = [(key, shown, start)]
            if "-" in shown and not name and key not in _synonyms():
                pieces = [
                    (key_of(piece[0]), piece[0], start + piece.start())
                    for piece in re.finditer("[^-]+", shown)
                ]
        self._claim.words += (
            Word(*piece, self._part, self._clause, self._denying, name, verb) for piece in pieces
        )

    def _set_order(self, place: int, in_order: bool) -> None:
        words = self._claim.words
        if place == 0 and words:  # "Before X, do Y" says the steps the other way round.
            place, in_order = sum(word.clause == words[0].clause for word in words), not in_order
        left, right = {word.key for word in words[:place]}, {word.key for word in words[place:]}
        left, right = left - right, right - left
        self._claim.order = (left, right) if in_order else (right, left)
