"""One sentence, read just far enough to tell what it is about from what it says of that."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from vmem.text.comparison import lexicon
from vmem.text.comparison.quantities import Quantity, read_quantity
from vmem.text.comparison.vocabulary import CHINESE, contradiction_groups, keys_of, look_up, token_pattern

Part = Literal["subject", "value", "circumstance"]

_IDENTIFIER = re.compile(r".+[A-Z]|.*[\d_./@]|--")
_PIECE = re.compile("[^-]+")


class Word(NamedTuple):
    key: str
    shown: str
    start: int
    part: Part
    clause: int
    denied: bool
    name: bool
    verb: bool

    @property
    def end(self) -> int:
        return self.start + len(self.shown)


@dataclass(slots=True)
class Claim:
    text: str
    tokens: list[str] = field(default_factory=list)
    """The key of every word, number and pause."""
    words: list[Word] = field(default_factory=list)
    """Those that carry subject matter."""
    keys: set[str] = field(default_factory=set)
    numbers: list[Quantity] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    """Numbers that name a thing, as in `step 3`."""
    denials: dict[int, str] = field(default_factory=dict)
    """For each negative clause, the word that makes it so."""
    order: tuple[set[str], set[str]] | None = None
    """What comes first, and what second."""
    verb: str = ""
    """The key of the first verb that was recognised."""
    conditional: bool = False
    changed: bool = False
    event: bool = False
    """It tells what once happened, not what holds."""


def weight(keys: set[str]) -> float:
    """About how many words these are: a Chinese word has two characters."""
    return sum(0.5 if len(key) == 1 else 1 for key in keys)


def read_claim(sentence: str) -> Claim:
    return _Reader(sentence).read()


class _Reader:
    def __init__(self, sentence: str) -> None:
        self._claim = Claim(sentence)
        self._chinese = bool(CHINESE.search(sentence))
        self._part: Part = "subject"
        self._clause = 0
        self._denying = False
        self._replacing = False
        self._previous = ""
        """The class of the last token."""
        self._turn: tuple[int, bool] | None = None
        """Where the words part into two steps, and whether the first is said first."""

    def read(self) -> Claim:
        claim = self._claim
        for token in token_pattern().finditer(claim.text):
            if token["pause"]:
                self._start_clause()
                key, kind = ",", "pause"
            elif token["amount"]:
                key, kind = self._number(token), "number"
            else:
                key, kind = look_up(token[0])
                kind = self._word(token[0], token.start(), key, kind)
            claim.tokens.append(key)
            self._previous = kind
        claim.keys = {word.key for word in claim.words}
        if self._turn:
            self._set_order(*self._turn)
        return claim

    def _start_clause(self) -> None:
        self._clause += 1
        self._denying = False

    def _deny(self, cue: str) -> None:
        if self._clause in self._claim.denials:
            self._claim.conditional = True  # Two denials make a requirement.
        self._claim.denials[self._clause] = cue
        self._denying = True

    def _number(self, token: re.Match[str]) -> str:
        claim = self._claim
        quantity = read_quantity(token["amount"], token["unit"], token[0])
        if self._is_label(token, quantity):
            claim.labels.append(quantity.digits)
            return quantity.digits
        superseded = self._denying and (claim.changed or claim.numbers)
        if not superseded:
            claim.numbers.append(quantity)
        if claim.words and self._part == "subject":
            self._part = "value"
            last = claim.words[-1]
            if len(claim.words) > 1 and last.shown.endswith("s") and not last.name:
                claim.words[-1] = last._replace(part="value", verb=True)  # "The job repeats 3 times"
        return quantity.digits

    def _is_label(self, token: re.Match[str], quantity: Quantity) -> bool:
        before = self._claim.text[: token.start()].rstrip()
        if before.endswith(("#", "第")):
            return True
        if token["unit"] or not token[0][-1].isdigit():
            return False
        if not self._claim.words:
            return self._part == "subject" and self._previous in ("", "circumstance")
        last = self._claim.words[-1]
        if self._previous != "word" or last.key in keys_of(lexicon.VERSIONED):
            return False
        if last.key in keys_of(lexicon.LABELS):
            return True
        if self._part == "subject":
            return not before.endswith(("端口", "版本", "端口号", "版本号", "默认"))
        return not (self._chinese or last.name or last.verb) and quantity.digits.isdigit()

    def _word(self, shown: str, start: int, key: str, kind: str) -> str:
        claim, lower = self._claim, shown.casefold()
        if kind == "word" and self._previous == "link" and lower.endswith("ed"):
            kind = "verb"
        if lower in lexicon.EVENTS and not claim.verb:
            claim.event = True
        elif kind in ("link", "verb", "change") and not claim.verb:
            claim.verb = key
            claim.event &= kind != "link"  # "Failed jobs are retried"
        if kind in ("link", "verb", "change", "negation", "preposition") and self._part == "subject":
            self._part = "value"
        if kind in ("word", "verb"):
            self._add(key, shown, start, verb=kind == "verb")
        elif kind in ("stop", "filler"):
            return self._previous if self._previous in ("verb", "link") else "filler"
        else:
            self._grammar(lower, kind)
        return kind

    def _grammar(self, word: str, kind: str) -> None:
        claim = self._claim
        if kind == "negation":
            self._deny(word)
        elif kind == "contrast" or (word == "over" and claim.verb == "prefer"):
            claim.conditional |= self._clause in claim.denials
            self._start_clause()
            self._deny(word)
        elif kind == "condition":
            claim.conditional = True
        elif kind == "break":
            self._start_clause()
        elif kind == "change":
            claim.changed = True
            if word.startswith("replace"):
                self._start_replacing()
        elif kind in ("earlier", "later"):
            self._turn = self._turn or (len(claim.words), kind == "earlier")
            self._part = "circumstance" if word.isascii() else self._part
        elif kind == "circumstance":
            if self._replacing:
                self._start_clause()
            if self._part == "value" and self._previous in ("word", "number"):
                self._part = "circumstance"
        elif kind == "preposition":
            self._preposition(word)

    def _start_replacing(self) -> None:
        """In "X replaced Y" and "replaced Y with X", Y is denied."""
        claim = self._claim
        claim.words = [
            word._replace(part="value", name=True) if word.start == 0 else word for word in claim.words
        ]
        self._replacing = True
        self._start_clause()
        self._deny("")

    def _preposition(self, word: str) -> None:
        self._part = "value"
        if self._replacing or (self._claim.changed and word in ("from", "to")):
            self._start_clause()
            if word == "from":
                self._deny("")

    def _add(self, key: str, shown: str, start: int, *, verb: bool) -> None:
        name = False
        pieces = [(key, shown, start)]
        listed = key in contradiction_groups()
        if not listed and CHINESE.match(shown):
            pieces = [(character, shown[at : at + 1], start + at) for at, character in enumerate(key)]
        elif not listed:
            # Tools are often in lower case: "formatted with ruff".
            name = self._is_name(shown, start) or (
                self._claim.tokens[-1:] in (["with"], ["via"]) and not verb
            )
            if "-" in shown and not name:
                pieces = [
                    (look_up(piece[0])[0], piece[0], start + piece.start())
                    for piece in _PIECE.finditer(shown)
                ]
        for piece in pieces:
            self._claim.words.append(
                Word(*piece, self._part, self._clause, self._denying, name, verb and not name)
            )

    def _is_name(self, shown: str, start: int) -> bool:
        lead = self._claim.text[max(0, start - 2) : start]
        if self._chinese or lead.endswith("`"):
            return True
        if shown.isalpha() and shown[1:].islower():
            return shown[0].isupper() and lead not in ("", ": ", "- ", "* ")
        return bool(_IDENTIFIER.match(shown))

    def _set_order(self, place: int, in_order: bool) -> None:
        words = self._claim.words
        if place == 0 and words:  # "Before X, do Y" says the steps the other way round.
            place, in_order = sum(word.clause == words[0].clause for word in words), not in_order
        left, right = {word.key for word in words[:place]}, {word.key for word in words[place:]}
        left, right = left - right, right - left
        self._claim.order = (left, right) if in_order else (right, left)
